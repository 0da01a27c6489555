// The last pass of a link. The image has claimed the atoms that became items; this claims the rest of a
// member for the items that it exists for. A discarded copy is charged to the copy that was kept.
#include "analyzer/formats/objects/link.h"

typedef struct {
    sp_linker *link;
    sp_id *atom_items;    // For each atom: the item at its start, or the one that it serves.
    sp_id *section_items; // For each section: the item of all its bytes, or SP_NONE if they have several.
} charger;

static sp_id item_at(const sp_linker *link, uint64_t address) {
    return address ? sp_image_item_at(link->image, address) : SP_NONE;
}

static sp_id item_at_place(const charger *c, sp_place place) {
    const sp_atom *atom = sp_atoms_get(&c->link->atoms, place.atom);
    if (place.offset == 0 || atom->satellite || !sp_link_keeps(c->link, place.atom))
        return c->atom_items[place.atom];
    return item_at(c->link, atom->address + place.offset);
}

static sp_id last_item(const charger *c, sp_id atom) {
    return item_at_place(
        c, (sp_place){.atom = atom, .offset = MAX(sp_atoms_get(&c->link->atoms, atom)->size, 1) - 1});
}

static void find_items(charger *c) {
    const sp_linker *link = c->link;
    for (sp_id i = 0; i < link->atoms.list->len; i++)
        c->atom_items[i] = item_at(link, sp_link_place_address(link, (sp_place){.atom = i}));
    for (sp_id i = 0; i < link->file->sections->len; i++) {
        sp_id first = sp_atoms_first(&link->atoms, i), last = sp_atoms_first(&link->atoms, i + 1) - 1;
        c->section_items[i] = c->atom_items[first] == last_item(c, last) ? c->atom_items[first] : SP_NONE;
    }
}

static sp_piece piece_for(const sp_linker *link, sp_id item, const char *section, sp_kind kind,
                          unsigned measures) {
    sp_piece piece =
        sp_piece_of(item, sp_link_section_named(link, section)->id, kind, sp_link_measures(link, measures));
    if (item == SP_NONE || sp_facts_item(link->input->facts, item)->object != link->member->object)
        piece.origin = link->member->origin;
    return piece;
}

// `offset` counts from the member's start. A damaged table claims nothing of the next member.
static uint64_t claim(const sp_linker *link, sp_piece piece, uint64_t offset, uint64_t size) {
    if (piece.measures & SP_IN_FILE)
        size = offset < link->member->size ? MIN(size, link->member->size - offset) : 0;
    return sp_ledger_claim(link->input->ledger, piece, link->member->offset + offset, size);
}

// ---- Atoms

// Appends a kept atom to its output section. The gap before it is the trailing alignment of the one before.
static void add_alignment(const charger *c, sp_id id) {
    const sp_atom *atom = sp_atoms_get(&c->link->atoms, id);
    const sp_object_section *section = sp_link_section_of(c->link, atom);
    sp_link_section *output = sp_link_section_named(c->link, section->name);
    uint64_t gap = (atom->alignment - output->size % atom->alignment) % atom->alignment;
    claim(c->link, output->last, 0, gap);
    output->size += gap + atom->size;
    output->last = piece_for(c->link, last_item(c, id), section->name, SP_KIND_PADDING,
                             section->measures & ~(unsigned)SP_IN_FILE);
}

static void charge_atom(const charger *c, sp_id id) {
    const sp_linker *link = c->link;
    const sp_atom *atom = sp_atoms_get(&link->atoms, id);
    const sp_object_section *section = sp_link_section_of(link, atom);
    bool loaded = section->measures & SP_IN_VM, discarded = loaded && !sp_link_keeps(link, id);
    if (atom->size == 0)
        return;
    if (loaded && !discarded)
        add_alignment(c, id);
    if (!atom->satellite && !discarded)
        return;
    sp_kind kind = discarded ? SP_KIND_DUPLICATES : section->kind;
    unsigned measures = discarded ? section->measures & SP_IN_FILE : section->measures;
    c->link->bytes_for_kind[kind] +=
        claim(link, piece_for(link, c->atom_items[id], section->name, kind, measures),
              section->offset + atom->offset, atom->size);
}

// ---- Tables

static void charge_relocation(const charger *c, const sp_object_relocation *relocation) {
    const sp_linker *link = c->link;
    const sp_object_section *section = sp_object_file_section(link->file, relocation->section);
    sp_place place = sp_atoms_place(&link->atoms, relocation->section, relocation->offset);
    sp_id item = item_at_place(c, place);
    bool kept = sp_link_keeps(link, place.atom);
    if (section->initializers && kept) {
        uint64_t target = sp_link_symbol_address(link, relocation->symbol, relocation->addend);
        item = item_at(link, target);
        sp_image_add_root(link->image, target, SP_ROOT_INITIALIZER, NULL);
        // Only the ledger keeps the rest of the table from claiming these bytes again.
        if (section->measures & SP_IN_FILE && !link->member->external)
            claim(link, piece_for(link, item, section->name, section->kind, section->measures),
                  section->offset + relocation->offset,
                  MIN(relocation->width, section->size - relocation->offset));
    }
    const char *table = section->relocation_table ? section->relocation_table : "[relocations]";
    claim(link, piece_for(link, item, table, SP_KIND_RELOCATIONS, SP_IN_FILE), relocation->entry,
          relocation->entry_size);
    if (kept && relocation->linked_size > 0)
        claim(link, piece_for(link, item, ".reloc", SP_KIND_RELOCATIONS, SP_IN_SHIP | SP_IN_VM), 0,
              relocation->linked_size);
}

static sp_id symbol_item(const charger *c, sp_id id) {
    const sp_linker *link = c->link;
    const sp_object_symbol *symbol = sp_object_file_symbol(link->file, id);
    sp_place place = sp_atoms_symbol_place(&link->atoms, link->file, id, 0);
    if (place.atom == SP_NONE)
        return item_at(link, sp_link_symbol_address(link, id, 0));
    bool whole_section = symbol->binding == SP_BINDING_ANCHOR && symbol->value == 0;
    return whole_section ? c->section_items[symbol->section] : item_at_place(c, place);
}

static sp_kind kind_served(const sp_object_file *file, const sp_object_overhead *overhead) {
    sp_id section = overhead->symbol == SP_NONE ? overhead->section
                                                : sp_object_file_symbol(file, overhead->symbol)->section;
    return section < file->sections->len ? sp_object_file_section(file, section)->kind : SP_KIND_OTHER;
}

static void charge_overhead(const charger *c, const sp_object_overhead *overhead) {
    sp_id item = SP_NONE;
    if (overhead->symbol != SP_NONE)
        item = symbol_item(c, overhead->symbol);
    else if (overhead->section != SP_NONE)
        item = c->section_items[overhead->section];
    uint64_t bytes = claim(c->link, piece_for(c->link, item, overhead->name, overhead->kind, SP_IN_FILE),
                           overhead->offset, overhead->size);
    c->link->bytes_for_kind[kind_served(c->link->file, overhead)] += bytes;
}

// ---- Roots

// Whoever links the objects may use any global symbol. But an inline function or template that the objects
// use themselves is there for them: their users would bring a copy of their own.
static void add_export(const sp_linker *link, sp_id id) {
    const sp_object_symbol *symbol = sp_object_file_symbol(link->file, id);
    const sp_link_name *name = link->member->symbol_names[id];
    sp_place place = sp_atoms_symbol_place(&link->atoms, link->file, id, 0);
    if (!name || place.atom == SP_NONE || !sp_link_keeps(link, place.atom))
        return;
    bool is_the_definition = name->address == sp_link_place_address(link, place);
    bool is_common = !(sp_object_file_section(link->file, symbol->section)->measures & SP_IN_SHIP);
    if (is_the_definition && (symbol->binding == SP_BINDING_GLOBAL || is_common || !name->referenced))
        sp_image_add_root(link->image, name->address, SP_ROOT_EXPORT, symbol->name);
}

static void add_roots(const sp_linker *link) {
    for (sp_id i = 0; i < link->file->symbols->len; i++)
        add_export(link, i);
    for (sp_id i = 0; i < link->atoms.list->len; i++) {
        const sp_atom *atom = sp_atoms_get(&link->atoms, i);
        if (sp_link_section_of(link, atom)->retained && sp_link_keeps(link, i))
            sp_image_add_root(link->image, atom->address, SP_ROOT_ENTRY, NULL);
    }
}

static void count_shared_sections(const charger *c) {
    for (sp_id i = 0; i < c->link->file->sections->len; i++) {
        const sp_object_section *section = sp_object_file_section(c->link->file, i);
        sp_id first = sp_atoms_first(&c->link->atoms, i);
        if (section->kind != SP_KIND_CODE || !sp_link_keeps(c->link, first))
            continue;
        c->link->code_bytes += section->size;
        if (!section->comdat && c->atom_items[first] != last_item(c, first))
            c->link->shared_code_bytes += section->size;
    }
}

void sp_link_charge(sp_linker *link) {
    const sp_object_file *file = link->file;
    g_autofree sp_id *atom_items = g_new(sp_id, link->atoms.list->len);
    g_autofree sp_id *section_items = g_new(sp_id, file->sections->len);
    charger c = {.link = link, .atom_items = atom_items, .section_items = section_items};
    find_items(&c);
    for (sp_id i = 0; i < file->relocations->len; i++)
        charge_relocation(&c, sp_object_file_relocation(file, i));
    for (sp_id i = 0; i < link->atoms.list->len; i++)
        charge_atom(&c, i);
    for (sp_id i = 0; i < file->overheads->len; i++)
        charge_overhead(&c, sp_object_file_overhead(file, i));
    claim(link, piece_for(link, SP_NONE, "[padding]", SP_KIND_PADDING, SP_IN_FILE), 0, link->member->size);
    add_roots(link);
    count_shared_sections(&c);
}
