// The first pass of a link, and the answers that it makes possible.
#include "analyzer/formats/objects/link.h"
#include "support/hash.h"

// A definition gives way to a stronger one, and otherwise to none.
enum { UNDEFINED, FALLBACK, WEAK, STRONG };

static guint hash_name(const void *key) {
    const sp_link_name *name = key;
    return (guint)sp_hash_bytes(name->text, name->length);
}

static gboolean equal_names(const void *left, const void *right) {
    const sp_link_name *a = left, *b = right;
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

GHashTable *sp_link_name_set_new(void) {
    return g_hash_table_new_full(hash_name, equal_names, g_free, NULL);
}

static sp_link_name *look_up(GHashTable *set, const char *text, uint64_t length) {
    sp_link_name key = {.text = text, .length = length, .keeper = SP_NONE};
    sp_link_name *name = g_hash_table_lookup(set, &key);
    if (!name) {
        name = g_memdup2(&key, sizeof key);
        g_hash_table_add(set, name);
    }
    return name;
}

// ---- Copies

static bool holds_winning_copy(const sp_linker *link, sp_id id) {
    const sp_atom *atom = sp_atoms_get(&link->atoms, id);
    const sp_link_name *name = link->member->atom_names[id];
    if (!name)
        return true;
    // The sections of a COMDAT group share one key, whereas one object may hold a string twice.
    return atom->comdat ? name->keeper == link->member_id : name->copy_address == atom->address;
}

bool sp_link_keeps(const sp_linker *link, sp_id id) {
    sp_id owner = sp_atoms_get(&link->atoms, id)->owner;
    return holds_winning_copy(link, id) && (owner == SP_NONE || holds_winning_copy(link, owner));
}

static sp_link_name *offer_copy(const sp_linker *link, const sp_atom *atom) {
    const sp_object_section *section = sp_link_section_of(link, atom);
    const char *bytes = (const char *)link->file->bytes.data + section->offset + atom->offset;
    sp_link_name *name = NULL;
    if (atom->comdat)
        name = look_up(link->names, atom->comdat, strlen(atom->comdat));
    else if (atom->merged)
        name = look_up(link->contents, bytes, atom->size);
    if (name && (name->keeper == SP_NONE || (section->largest && atom->size > name->copy_size))) {
        name->keeper = link->member_id;
        name->copy_address = atom->address;
        name->copy_size = atom->size;
    }
    return name;
}

uint64_t sp_link_place_address(const sp_linker *link, sp_place place) {
    if (place.atom == SP_NONE)
        return 0;
    const sp_atom *atom = sp_atoms_get(&link->atoms, place.atom);
    if (atom->owner != SP_NONE && (atom->satellite || !sp_link_keeps(link, place.atom))) {
        place = (sp_place){.atom = atom->owner,
                           .offset = atom->owner_address - sp_atoms_get(&link->atoms, atom->owner)->address};
        atom = sp_atoms_get(&link->atoms, place.atom);
    }
    if (holds_winning_copy(link, place.atom))
        return atom->address + place.offset;
    const sp_link_name *name = link->member->atom_names[place.atom];
    if (!atom->comdat)
        return name->copy_address + place.offset;
    // Copies of a COMDAT may be compiled differently, so an offset in one says nothing about another.
    return name->address ? name->address : name->copy_address;
}

// ---- Symbols

static void define(const sp_linker *link, sp_link_name *name, sp_id id) {
    const sp_object_symbol *symbol = sp_object_file_symbol(link->file, id);
    bool is_alias = symbol->section == SP_SECTION_ALIAS;
    sp_place place = sp_atoms_symbol_place(&link->atoms, link->file, is_alias ? (sp_id)symbol->value : id, 0);
    if (place.atom == SP_NONE)
        return;
    const sp_atom *atom = sp_atoms_get(&link->atoms, place.atom);
    if (atom->comdat && !sp_link_keeps(link, place.atom))
        return;
    uint8_t strength = symbol->binding == SP_BINDING_WEAK ? WEAK : STRONG;
    if (is_alias)
        strength = FALLBACK;
    bool outgrew = sp_link_section_of(link, atom)->largest && strength == name->strength;
    if (strength <= name->strength && !outgrew)
        return;
    name->strength = strength;
    name->address = sp_link_place_address(link, place);
}

// A common or weak symbol with a place of its own loses that place to an ordinary definition.
static void displace_copy(const sp_linker *link, sp_link_name *name, sp_id id) {
    sp_place place = sp_atoms_symbol_place(&link->atoms, link->file, id, 0);
    if (place.atom != SP_NONE && name->strength == STRONG &&
        !sp_atoms_get(&link->atoms, place.atom)->comdat &&
        name->address == sp_link_place_address(link, place)) {
        name->keeper = link->member_id;
        name->copy_address = name->address;
        name->copy_size = UINT64_MAX;
    }
}

// Most symbols are the keys of their COMDATs, which have just been looked up.
static sp_link_name *name_of_symbol(const sp_linker *link, const sp_object_symbol *symbol) {
    if (symbol->section < link->file->sections->len) {
        sp_id atom = sp_atoms_first(&link->atoms, symbol->section);
        if (sp_atoms_get(&link->atoms, atom)->comdat == symbol->name)
            return link->member->atom_names[atom];
    }
    return look_up(link->names, symbol->name, strlen(symbol->name));
}

void sp_link_resolve(sp_linker *link) {
    sp_link_member *member = link->member;
    member->atom_names = g_new0(sp_link_name *, link->atoms.list->len);
    for (sp_id i = 0; i < link->atoms.list->len; i++)
        member->atom_names[i] = offer_copy(link, sp_atoms_get(&link->atoms, i));
    member->symbol_names = g_new0(sp_link_name *, link->file->symbols->len);
    for (sp_id i = 0; i < link->file->symbols->len; i++) {
        const sp_object_symbol *symbol = sp_object_file_symbol(link->file, i);
        if (symbol->binding < SP_BINDING_WEAK || symbol->section == SP_SECTION_ABSOLUTE)
            continue;
        member->symbol_names[i] = name_of_symbol(link, symbol);
        define(link, member->symbol_names[i], i);
        displace_copy(link, member->symbol_names[i], i);
    }
}

uint64_t sp_link_symbol_address(const sp_linker *link, sp_id id, int64_t addend) {
    const sp_link_name *name = id == SP_NONE ? NULL : link->member->symbol_names[id];
    if (name && name->address)
        return name->address;
    const sp_object_symbol *symbol = name ? sp_object_file_symbol(link->file, id) : NULL;
    if (symbol && symbol->section == SP_SECTION_ALIAS && link->member->symbol_names[symbol->value])
        return link->member->symbol_names[symbol->value]->address;
    return sp_link_place_address(link, sp_atoms_symbol_place(&link->atoms, link->file, id, addend));
}
