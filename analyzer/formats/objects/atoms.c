#include "analyzer/formats/objects/atoms.h"

enum {
    FDE_START_FIELD = 8, // After the length and the pointer to the CIE.
    MAX_OWNER_DEPTH = 8, // COFF's associative sections may form chains, and in a damaged file loops.
    ADDRESS_STEP = 16,
};

// A place where a section is to be cut.
typedef struct {
    sp_id section;
    uint64_t offset;
    const char *comdat;
} cut;

sp_atoms sp_atoms_new(void) {
    return (sp_atoms){.list = g_array_new(false, false, sizeof(sp_atom)),
                      .first = g_array_new(false, false, sizeof(sp_id))};
}

void sp_atoms_clear(sp_atoms *atoms) {
    g_array_unref(atoms->list);
    g_array_unref(atoms->first);
}

static sp_id find_atom(const sp_atoms *atoms, sp_id low, sp_id high, uint64_t offset) {
    while (high - low > 1) {
        sp_id middle = low + (high - low) / 2;
        if (sp_atoms_get(atoms, middle)->offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

sp_place sp_atoms_place(const sp_atoms *atoms, sp_id section, uint64_t offset) {
    sp_id id = find_atom(atoms, sp_atoms_first(atoms, section), sp_atoms_first(atoms, section + 1), offset);
    const sp_atom *atom = sp_atoms_get(atoms, id);
    return (sp_place){.atom = id, .offset = MIN(offset - atom->offset, MAX(atom->size, 1) - 1)};
}

static uint64_t offset_meant(const sp_object_symbol *symbol, int64_t addend) {
    uint64_t offset = symbol->value + (symbol->binding == SP_BINDING_ANCHOR ? (uint64_t)addend : 0);
    return (int64_t)offset < 0 ? 0 : offset;
}

sp_place sp_atoms_symbol_place(const sp_atoms *atoms, const sp_object_file *file, sp_id id, int64_t addend) {
    const sp_object_symbol *symbol = id == SP_NONE ? NULL : sp_object_file_symbol(file, id);
    if (!symbol || symbol->section >= file->sections->len)
        return (sp_place){.atom = SP_NONE};
    return sp_atoms_place(atoms, symbol->section, offset_meant(symbol, addend));
}

// ---- Cutting

static bool holds_records(const sp_object_section *section) {
    return section->split == SP_CUT_RECORDS || section->split == SP_CUT_EH_FRAME;
}

static int compare_cuts(const void *left, const void *right) {
    const cut *a = left, *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    return a->offset < b->offset ? -1 : a->offset > b->offset;
}

static void add_cut(GArray *cuts, const sp_object_file *file, const sp_object_symbol *at, int64_t addend,
                    sp_atom_cut split) {
    if (at->section >= file->sections->len || sp_object_file_section(file, at->section)->split != split)
        return;
    bool coalesced = split == SP_CUT_SYMBOLS && at->binding == SP_BINDING_WEAK;
    cut found = {
        .section = at->section, .offset = offset_meant(at, addend), .comdat = coalesced ? at->name : NULL};
    if (found.offset < sp_object_file_section(file, at->section)->size)
        g_array_append_val(cuts, found);
}

// The cuts that a section's own bytes do not tell of, in order.
static GArray *find_cuts(const sp_object_file *file) {
    GArray *cuts = g_array_new(false, false, sizeof(cut));
    for (sp_id i = 0; i < file->symbols->len; i++)
        if (sp_object_file_symbol(file, i)->binding != SP_BINDING_ANCHOR)
            add_cut(cuts, file, sp_object_file_symbol(file, i), 0, SP_CUT_SYMBOLS);
    for (sp_id i = 0; i < file->relocations->len; i++) {
        const sp_object_relocation *relocation = sp_object_file_relocation(file, i);
        if (relocation->symbol != SP_NONE && holds_records(sp_object_file_section(file, relocation->section)))
            add_cut(cuts, file, sp_object_file_symbol(file, relocation->symbol), relocation->addend,
                    SP_CUT_TABLES);
    }
    g_array_sort(cuts, compare_cuts);
    return cuts;
}

// Each of these measures the atom that starts at the cursor, and leaves the cursor where the next starts.

static void measure_string(sp_atom *atom, const sp_object_section *section, sp_cursor *bytes) {
    unsigned width = MIN(section->entry_size, 8);
    while (sp_cursor_uint(bytes, width) != 0) {
    }
    atom->size = (bytes->failed ? bytes->size : bytes->position) - atom->offset;
    while (sp_cursor_left(bytes) > 0 && bytes->position % section->alignment != 0 &&
           bytes->data[bytes->position] == 0)
        bytes->position++;
}

static void measure_entry(sp_atom *atom, const sp_object_section *section, sp_cursor *bytes) {
    atom->size = MIN(section->entry_size, sp_cursor_left(bytes));
    sp_cursor_bytes(bytes, atom->size);
}

static void measure_frame(sp_atom *atom, const sp_atoms *atoms, sp_cursor *bytes) {
    uint64_t length = sp_cursor_u32(bytes), back = length >= 4 ? sp_cursor_u32(bytes) : 0;
    atom->size = MIN(length + 4, bytes->size - atom->offset);
    sp_cursor_seek(bytes, atom->offset + atom->size);
    atom->merged = back == 0;
    if (back > 4 && back - 4 <= atom->offset)
        atom->cie =
            find_atom(atoms, sp_atoms_first(atoms, atom->section), atoms->list->len, atom->offset + 4 - back);
}

static void measure_to_cut(sp_atom *atom, const GArray *cuts, guint *next, sp_cursor *bytes) {
    uint64_t end = bytes->size;
    for (; *next < cuts->len && g_array_index(cuts, cut, *next).section == atom->section; ++*next) {
        const cut *at = &g_array_index(cuts, cut, *next);
        if (at->offset > atom->offset) {
            end = at->offset;
            break;
        }
        atom->comdat = atom->comdat ? atom->comdat : at->comdat;
    }
    atom->size = end - atom->offset;
    sp_cursor_seek(bytes, end);
}

static sp_atom atom_at(const sp_object_section *section, sp_id id, uint64_t offset) {
    uint64_t natural = offset & -offset; // A part can need no more alignment than it has.
    return (sp_atom){
        .offset = offset,
        .comdat = section->comdat,
        .section = id,
        .owner = SP_NONE,
        .cie = SP_NONE,
        .alignment = offset ? (uint32_t)MIN(natural, section->alignment) : section->alignment,
        .merged = section->split == SP_CUT_STRINGS || section->split == SP_CUT_CONSTANTS,
        .satellite = holds_records(section) || section->split == SP_CUT_TABLES || section->initializers ||
                     !(section->measures & SP_IN_VM),
    };
}

static void split_section(sp_atoms *atoms, const sp_object_file *file, sp_id id, const GArray *cuts,
                          guint *next_cut) {
    const sp_object_section *section = sp_object_file_section(file, id);
    sp_cursor bytes = {.data = file->bytes.data + section->offset,
                       .size = section->size,
                       .big_endian = file->bytes.big_endian};
    do {
        sp_atom atom = atom_at(section, id, bytes.position);
        if (section->split == SP_CUT_STRINGS)
            measure_string(&atom, section, &bytes);
        else if (section->split == SP_CUT_CONSTANTS || section->split == SP_CUT_RECORDS)
            measure_entry(&atom, section, &bytes);
        else if (section->split == SP_CUT_EH_FRAME)
            measure_frame(&atom, atoms, &bytes);
        else
            measure_to_cut(&atom, cuts, next_cut, &bytes);
        // A gap follows each atom, so that no address belongs to two.
        atom.address = atoms->end;
        atoms->end += (atom.size / ADDRESS_STEP + 1) * ADDRESS_STEP;
        g_array_append_val(atoms->list, atom);
    } while (sp_cursor_left(&bytes) > 0);
}

// ---- Owners

static void set_owner(const sp_atoms *atoms, sp_atom *atom, sp_place owner) {
    if (atom->owner != SP_NONE || owner.atom == SP_NONE)
        return;
    atom->owner = owner.atom;
    atom->owner_address = sp_atoms_get(atoms, owner.atom)->address + owner.offset;
}

// A record belongs to the function that it starts with, and a table to the record that points at it.
static void follow_record(const sp_atoms *atoms, const sp_object_file *file,
                          const sp_object_relocation *relocation) {
    const sp_object_section *section = sp_object_file_section(file, relocation->section);
    if (!holds_records(section) || relocation->width == 0)
        return;
    sp_place from = sp_atoms_place(atoms, relocation->section, relocation->offset);
    sp_place to = sp_atoms_symbol_place(atoms, file, relocation->symbol, relocation->addend);
    sp_atom *record = sp_atoms_get(atoms, from.atom);
    if (to.atom == SP_NONE || record->merged)
        return;
    sp_atom *target = sp_atoms_get(atoms, to.atom);
    if (from.offset == (section->split == SP_CUT_EH_FRAME ? FDE_START_FIELD : 0))
        set_owner(atoms, record, to);
    else if (sp_object_file_section(file, target->section)->split == SP_CUT_TABLES)
        set_owner(atoms, target, from);
}

static void find_owners(const sp_atoms *atoms, const sp_object_file *file) {
    for (sp_id i = 0; i < file->relocations->len; i++)
        follow_record(atoms, file, sp_object_file_relocation(file, i));
    for (sp_id i = 0; i < atoms->list->len; i++) {
        sp_atom *atom = sp_atoms_get(atoms, i);
        sp_id parent = sp_object_file_section(file, atom->section)->parent;
        if (parent != SP_NONE)
            set_owner(atoms, atom, sp_atoms_place(atoms, parent, 0));
    }
    for (sp_id i = 0; i < atoms->list->len; i++) {
        sp_atom *atom = sp_atoms_get(atoms, i);
        for (int depth = 0; atom->owner != SP_NONE; depth++) {
            const sp_atom *owner = sp_atoms_get(atoms, atom->owner);
            if (owner->owner == SP_NONE)
                break;
            atom->owner_address = owner->owner_address;
            atom->owner = depth < MAX_OWNER_DEPTH ? owner->owner : SP_NONE;
        }
    }
}

void sp_atoms_split(sp_atoms *atoms, const sp_object_file *file, uint64_t base) {
    g_array_set_size(atoms->list, 0);
    g_array_set_size(atoms->first, file->sections->len + 1);
    atoms->end = base;
    g_autoptr(GArray) cuts = find_cuts(file);
    guint next_cut = 0;
    for (sp_id i = 0; i < file->sections->len; i++) {
        g_array_index(atoms->first, sp_id, i) = atoms->list->len;
        split_section(atoms, file, i, cuts, &next_cut);
    }
    g_array_index(atoms->first, sp_id, file->sections->len) = atoms->list->len;
    find_owners(atoms, file);
}

void sp_atoms_move(sp_atoms *atoms, uint64_t distance) {
    for (sp_id i = 0; i < atoms->list->len; i++) {
        sp_atom *atom = sp_atoms_get(atoms, i);
        atom->address += distance;
        atom->owner_address += atom->owner == SP_NONE ? 0 : distance;
    }
    atoms->end += distance;
}
