// Which source each part of a member was compiled from. DWARF gives whole paths. Where there is none, the
// symbol table may still name the source.
#include "analyzer/facts/adjacency.h"
#include "analyzer/formats/objects/debug_relocations.h"
#include "analyzer/formats/objects/link.h"

typedef struct {
    const sp_linker *link;
    GPtrArray *members;     // The sp_link_member of each sp_dwarf_object.
    sp_debug_file separate; // Of a loose object.
} dwarf_members;

static bool has_debug_sections(const sp_object_file *file) {
    for (sp_id i = 0; i < file->sections->len; i++)
        if (sp_object_file_section(file, i)->kind == SP_KIND_DEBUG)
            return true;
    return false;
}

static bool is_loose(const sp_linker *link, const sp_link_member *member) {
    return !sp_facts_object(link->input->facts, member->object)->archive;
}

void sp_link_note_layout(sp_linker *link) {
    sp_link_member *member = link->member;
    if (link->file->format != SP_BINARY_ELF ||
        !(is_loose(link, member) || (sp_dwarf_is_wanted(link->input) && has_debug_sections(link->file))))
        return;
    member->section_count = link->file->sections->len;
    member->section_addresses = g_new0(uint64_t, member->section_count);
    for (sp_id i = 0; i < member->section_count; i++) {
        sp_id first = sp_atoms_first(&link->atoms, i);
        const sp_atom *atom = sp_atoms_get(&link->atoms, first);
        if (!atom->satellite && !atom->merged && sp_link_keeps(link, first))
            member->section_addresses[i] = atom->address;
    }
}

// The addresses of the sections of `described`, which is the member itself or its debug file. Stripping
// renumbers the sections, but keeps the loaded ones in order.
static uint64_t *list_addresses(const sp_link_member *member, const sp_elf_file *own,
                                const sp_elf_file *described) {
    uint64_t *addresses = g_new0(uint64_t, described->section_count);
    size_t count = MIN(own->section_count, member->section_count);
    for (size_t i = 1, j = 1; i < described->section_count; i++) {
        if (!(described->sections[i].header.sh_flags & SHF_ALLOC))
            continue;
        while (j < count && !(own->sections[j].header.sh_flags & SHF_ALLOC))
            j++;
        if (j < count && g_str_equal(own->sections[j].name, described->sections[i].name))
            addresses[i] = member->section_addresses[j++];
    }
    return addresses;
}

static void place_sections(const sp_linker *link, const sp_link_member *member, const sp_elf_file *file,
                           sp_debug_sections *sections) {
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++) {
        sp_debug_section *section = &sections->of[id];
        const sp_elf_section *own = &file->sections[section->index];
        if (section->file_size > 0)
            sp_debug_section_place(section, sp_link_section_named(link, own->name)->id, SP_IN_FILE,
                                   member->offset + own->header.sh_offset);
    }
}

static void place_relocations(const sp_linker *link, const sp_link_member *member, const sp_elf_file *file,
                              sp_debug_sections *sections) {
    for (size_t i = 1; i < file->section_count; i++) {
        const sp_elf_section *table = &file->sections[i];
        if (table->header.sh_type != SHT_REL && table->header.sh_type != SHT_RELA)
            continue;
        for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
            if (sections->of[id].file_size > 0 && sections->of[id].index == table->header.sh_info)
                sections->of[id].relocations = (sp_debug_relocations){
                    .entries = table->bytes,
                    .entry_size = file->word * (table->header.sh_type == SHT_RELA ? 3 : 2),
                    .word = file->word,
                    .claim = sp_piece_of(SP_NONE, sp_link_section_named(link, table->name)->id,
                                         SP_KIND_RELOCATIONS, SP_IN_FILE),
                    .offset = member->offset + table->header.sh_offset,
                };
    }
}

static bool open_member(void *context, size_t index, sp_dwarf_file *dwarf) {
    const dwarf_members *self = context;
    const sp_input *input = self->link->input;
    const sp_link_member *member = self->members->pdata[index];
    g_autoptr(sp_elf_file) own = sp_elf_file_open(member->data, member->size, NULL);
    if (!own)
        return false;
    const sp_elf_file *described = own;
    const char *path = is_loose(self->link, member) ? input->path : NULL;
    if (self->separate.file && !sp_elf_has_dwarf(own)) {
        described = self->separate.file;
        path = self->separate.path;
    }
    *dwarf = sp_elf_open_dwarf(input, described, path);
    if (described == own && !member->external) {
        place_sections(self->link, member, own, dwarf->sections);
        place_relocations(self->link, member, own, dwarf->sections);
    }
    g_autofree uint64_t *addresses = list_addresses(member, own, described);
    return sp_relocate_debug_sections(dwarf->sections, described, addresses);
}

// A loose ELF object, such as a kernel module, may have had its DWARF stripped into a file of its own.
static bool find_debug_file(dwarf_members *self, GError **error) {
    const sp_input *input = self->link->input;
    const sp_link_member *member = self->members->len == 1 ? self->members->pdata[0] : NULL;
    g_autoptr(sp_elf_file) file =
        member && is_loose(self->link, member) ? sp_elf_file_open(member->data, member->size, NULL) : NULL;
    if (file)
        return sp_debug_file_find(input, file, &self->separate, error);
    return !input->request->debug_file ||
           sp_fail(error, "--debug-file does not apply to it: a static library, and an object that is not "
                          "ELF, holds its own debug info");
}

// What DWARF finds replaces what the symbol tables said.
static bool read_dwarf(const sp_linker *link, GArray *members, GError **error) {
    g_autoptr(GPtrArray) with_dwarf = g_ptr_array_new();
    g_autoptr(GArray) objects = g_array_new(false, false, sizeof(sp_dwarf_object));
    for (sp_id i = 0; i < members->len; i++) {
        sp_link_member *member = sp_link_member_at(members, i);
        if (!member->section_addresses)
            continue;
        sp_dwarf_object object = {.object = member->object,
                                  .size = member->size,
                                  .has_several_sources = member->has_several_sources};
        g_ptr_array_add(with_dwarf, member);
        g_array_append_val(objects, object);
    }
    dwarf_members self = {.link = link, .members = with_dwarf};
    if (!find_debug_file(&self, error))
        return false;
    g_autoptr(sp_elf_file) separate = self.separate.file;
    if (!sp_dwarf_is_wanted(link->input))
        return true;
    if (separate)
        g_array_index(objects, sp_dwarf_object, 0).size += separate->bytes.size;
    sp_dwarf_read_objects(link->input, (sp_dwarf_object *)objects->data, objects->len, open_member, &self);
    for (guint i = 0; i < objects->len; i++) {
        const sp_dwarf_object *object = &g_array_index(objects, sp_dwarf_object, i);
        sp_link_member *member = with_dwarf->pdata[i];
        if (object->source != SP_NONE || object->has_several_sources)
            member->source = object->source;
    }
    return true;
}

bool sp_link_find_sources(sp_linker *link, GArray *members, GError **error) {
    sp_facts *facts = link->input->facts;
    uint64_t unclaimed = sp_ledger_unclaimed(link->input->ledger);
    if (!read_dwarf(link, members, error))
        return false;
    link->bytes_for_kind[SP_KIND_DEBUG] += unclaimed - sp_ledger_unclaimed(link->input->ledger);
    g_autofree sp_id *source_of_object = sp_ids_new(facts->objects->len);
    for (sp_id i = 0; i < members->len; i++) {
        const sp_link_member *member = sp_link_member_at(members, i);
        sp_facts_edit_origin(facts, member->origin)->source = member->source;
        source_of_object[member->object] = member->source;
    }
    for (sp_id i = 0; i < facts->items->len; i++) {
        sp_item *item = sp_facts_edit_item(facts, i);
        if (item->object != SP_NONE && source_of_object[item->object] != SP_NONE)
            item->source = source_of_object[item->object];
    }
    return true;
}
