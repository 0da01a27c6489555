// The second pass of a link: tells the image what is kept, and what refers to what.
#include "analyzer/formats/objects/link.h"

static bool gets_items(const sp_linker *link, sp_id id) {
    const sp_atom *atom = sp_atoms_get(&link->atoms, id);
    return !atom->satellite && atom->size > 0 && sp_link_keeps(link, id);
}

static void add_region(const sp_linker *link, const sp_atom *atom) {
    const sp_object_section *section = sp_link_section_of(link, atom);
    uint64_t offset = section->offset + atom->offset;
    sp_region region = {
        .address = atom->address,
        .size = atom->size,
        .offset = link->member->offset + offset,
        .data = section->measures & SP_IN_FILE ? link->member->data + offset : NULL,
        .section = sp_link_section_named(link, section->name)->id,
        .object = link->member->object,
        .kind = section->kind,
        .measures = sp_link_measures(link, section->measures),
        .indivisible = true,
    };
    sp_image_add_region(link->image, region);
    if (atom->owner != SP_NONE)
        sp_image_add_pointer(link->image, atom->owner_address, atom->address, 0);
}

static void add_hint(const sp_linker *link, uint64_t address) {
    sp_image_add_symbol(link->image,
                        (sp_symbol){.address = address, .source = SP_NONE, .rank = SP_SYMBOL_HINT});
}

static void add_symbol(const sp_linker *link, sp_id id) {
    const sp_object_symbol *symbol = sp_object_file_symbol(link->file, id);
    sp_link_name *name = link->member->symbol_names[id];
    if (name && !name->address && symbol->section == SP_SECTION_UNDEFINED)
        name->address = sp_image_add_import(link->image, symbol->name);
    sp_place place = sp_atoms_symbol_place(&link->atoms, link->file, id, 0);
    if (symbol->binding == SP_BINDING_ANCHOR || place.atom == SP_NONE || !gets_items(link, place.atom))
        return;
    const sp_atom *atom = sp_atoms_get(&link->atoms, place.atom);
    if (symbol->value != atom->offset + place.offset)
        return; // It marks the end of its section.
    // The names that are kept lie thinly spread over the archive, and would bring much of it into memory.
    sp_symbol described = {
        .name = sp_facts_copy(link->input->facts, symbol->name, -1),
        .address = atom->address + place.offset,
        .size = MIN(symbol->size, atom->size - place.offset),
        .source = SP_NONE,
        .rank = symbol->untyped ? SP_SYMBOL_LABEL : SP_SYMBOL_LOCAL,
        .flags = symbol->binding == SP_BINDING_WEAK ? SP_ITEM_WEAK : 0,
    };
    if (name)
        described.rank = SP_SYMBOL_GLOBAL;
    else if (link->file->has_several_sources && symbol->source)
        described.source = sp_facts_source(link->input->facts, symbol->source);
    sp_image_add_symbol(link->image, described);
}

// What unwind data refers to, such as a handler or the type that it catches, is kept by the function.
static void add_satellite_reference(const sp_linker *link, const sp_atom *satellite, uint64_t to) {
    if (satellite->owner == SP_NONE || !to)
        return;
    const sp_atom *owner = sp_atoms_get(&link->atoms, satellite->owner);
    if (to - owner->address >= owner->size)
        sp_image_add_pointer(link->image, satellite->owner_address, to, 0);
}

// `personalities` has an entry for each atom. That of a CIE is set to the routine which it names.
static void add_reference(const sp_linker *link, const sp_object_relocation *relocation,
                          uint64_t *personalities) {
    sp_place from = sp_atoms_place(&link->atoms, relocation->section, relocation->offset);
    const sp_atom *atom = sp_atoms_get(&link->atoms, from.atom);
    bool is_cie = atom->satellite && atom->merged;
    if (!is_cie && !sp_link_keeps(link, from.atom))
        return;
    uint64_t to = sp_link_symbol_address(link, relocation->symbol, relocation->addend);
    if (!to)
        return;
    sp_link_name *name = link->member->symbol_names[relocation->symbol];
    if (name && to != atom->address && (atom->owner == SP_NONE || to != atom->owner_address))
        name->referenced = true;
    bool is_anchored = sp_object_file_symbol(link->file, relocation->symbol)->binding == SP_BINDING_ANCHOR;
    if (is_cie)
        personalities[from.atom] = to;
    else if (sp_link_section_of(link, atom)->initializers)
        add_hint(link, to);
    else if (atom->satellite)
        add_satellite_reference(link, atom, to);
    else
        sp_image_add_relocation(link->image, atom->address + from.offset, to,
                                (unsigned)MIN(relocation->width, atom->size - from.offset),
                                is_anchored ? 0 : relocation->addend, relocation->use);
}

static void add_references(const sp_linker *link) {
    g_autofree uint64_t *personalities = g_new0(uint64_t, link->atoms.list->len);
    for (sp_id i = 0; i < link->file->relocations->len; i++)
        add_reference(link, sp_object_file_relocation(link->file, i), personalities);
    for (sp_id i = 0; i < link->atoms.list->len; i++) {
        const sp_atom *fde = sp_atoms_get(&link->atoms, i);
        if (fde->cie == SP_NONE || fde->owner == SP_NONE || !sp_link_keeps(link, i))
            continue;
        add_hint(link, fde->owner_address); // Packaged archives often lack their local symbols.
        add_satellite_reference(link, fde, personalities[fde->cie]);
    }
}

void sp_link_describe(sp_linker *link) {
    sp_link_note_layout(link);
    for (sp_id i = 0; i < link->atoms.list->len; i++)
        if (gets_items(link, i))
            add_region(link, sp_atoms_get(&link->atoms, i));
    if (!(link->input->request->needs & SP_NEED_ITEMS))
        return;
    for (sp_id i = 0; i < link->file->symbols->len; i++)
        add_symbol(link, i);
    add_references(link);
}
