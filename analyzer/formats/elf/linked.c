// The reader of linked ELF files, as a list of passes.
#include "analyzer/formats/elf/linked.h"

#include "analyzer/debug/maps/passes.h"
#include "analyzer/formats/elf/debug_info.h"
#include "analyzer/image/unwind/arm_exidx.h"
#include "analyzer/image/unwind/eh_frame.h"
#include "support/progress.h"

static bool recognize(const uint8_t *data, uint64_t size) {
    if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0)
        return false;
    sp_cursor header = sp_cursor_new(data, size);
    header.big_endian = size > EI_DATA && data[EI_DATA] == ELFDATA2MSB;
    sp_cursor_seek(&header, EI_NIDENT);
    return sp_cursor_u16(&header) != ET_REL;
}

// GOT-relative addressing counts from the slots of the PLT on x86-64, and on ARM from the start of the GOT,
// except with lld and gold, which put those slots in a section of their own and count from there.
static uint64_t got_base(const sp_elf_file *file) {
    const sp_elf_section *got = sp_elf_section_by_name(file, ".got.plt");
    if (!got)
        got = sp_elf_section_by_name(file, ".got");
    uint64_t stated = sp_elf_dynamic_value(file, DT_PLTGOT);
    return stated || !got ? stated : got->header.sh_addr;
}

// Only a program has one, which its start-up code sets. The symbol for it does not survive stripping.
static uint64_t riscv_global_pointer(const sp_elf_file *file) {
    uint64_t pointer = 0, budget = file->bytes.size; // Sections may overlap.
    for (const sp_elf_section *section = file->sections;
         !pointer && section < file->sections + file->section_count; section++)
        if (section->kind == SP_KIND_CODE && section->bytes.size <= budget) {
            budget -= section->bytes.size;
            pointer =
                sp_riscv_global_pointer(section->bytes.data, section->header.sh_addr, section->bytes.size);
        }
    return pointer;
}

static sp_machine machine_of(const sp_elf_file *file, const char *arch) {
    return (sp_machine){
        .decoder = sp_decoder_for(g_str_equal(arch, "x32") ? "x86-64" : arch),
        .pointer_size = file->word,
        .big_endian = file->bytes.big_endian,
        .thumb = file->header.e_machine == EM_ARM,
        .fixed = file->header.e_type == ET_EXEC,
        .got = file->header.e_machine == EM_RISCV ? riscv_global_pointer(file) : got_base(file),
    };
}

static sp_unwind_table unwind_table(const sp_elf_section *section) {
    if (!section || !(section->measures & SP_IN_FILE))
        return (sp_unwind_table){0};
    return (sp_unwind_table){.bytes = section->bytes,
                             .address = section->header.sh_addr,
                             .offset = section->header.sh_offset,
                             .section = section->id,
                             .measures = section->measures};
}

static sp_unwind unwind_of(const sp_elf_reader *reader, const sp_elf_section *entries,
                           const char *exceptions) {
    return (sp_unwind){
        .image = reader->image,
        .deferred = reader->deferred,
        .pointer_size = reader->file->word,
        .thumb = reader->machine.thumb,
        .entries = unwind_table(entries),
        .index = unwind_table(sp_elf_section_by_name(reader->file, ".eh_frame_hdr")),
        .exceptions = unwind_table(sp_elf_section_by_name(reader->file, exceptions)),
    };
}

static bool is_initializer_list(const sp_elf_section *section) {
    uint32_t type = section->header.sh_type;
    return type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY ||
           g_str_equal(section->name, ".ctors") || g_str_equal(section->name, ".dtors");
}

// Sections that the loader or the hardware uses, though nothing in the file refers to them.
static bool is_used_from_outside(const sp_elf_section *section) {
    return section->header.sh_flags & SHF_TLS || strstr(section->name, "vector");
}

static void add_roots(const sp_elf_reader *reader) {
    const sp_elf_file *file = reader->file;
    if (file->header.e_entry != 0 || reader->machine.fixed)
        sp_defer_root(reader->deferred, file->header.e_entry, SP_ROOT_ENTRY, NULL);
    const uint64_t hooks[] = {sp_elf_dynamic_value(file, DT_INIT), sp_elf_dynamic_value(file, DT_FINI)};
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        if (hooks[i] != 0)
            sp_defer_root(reader->deferred, hooks[i], SP_ROOT_ENTRY, NULL);
    uint64_t budget = file->bytes.size; // Lists that overlap could otherwise take quadratic time.
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (section->measures != SP_IN_ALL)
            continue;
        if (is_used_from_outside(section))
            sp_defer_root(reader->deferred, section->header.sh_addr, SP_ROOT_ENTRY, NULL);
        if (!is_initializer_list(section) || section->bytes.size > budget)
            continue;
        budget -= section->bytes.size;
        for (uint64_t at = 0; at < section->bytes.size; at += file->word)
            sp_defer_root(reader->deferred, section->header.sh_addr + at, SP_ROOT_INITIALIZER, NULL);
    }
}

// Where no symbol marks them, the entry point and the loader's hooks still start functions.
static void describe_entry_points(const sp_elf_reader *reader) {
    const sp_elf_file *file = reader->file;
    const uint64_t entries[] = {file->header.e_entry, sp_elf_dynamic_value(file, DT_INIT),
                                sp_elf_dynamic_value(file, DT_FINI)};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (entries[i] != 0)
            sp_image_add_pointer(reader->image, SP_ELF_NOWHERE, entries[i], 0);
}

static void read_items(const sp_input *input, const sp_elf_file *file, const sp_elf_file *names,
                       sp_machine machine) {
    g_autoptr(sp_image) image = sp_image_new(input, machine);
    g_autoptr(GHashTable) imports = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) dynamic_addresses = g_array_new(false, false, sizeof(uint64_t));
    sp_deferred deferred = sp_deferred_new(input->size);
    sp_elf_reader reader = {.input = input,
                            .file = file,
                            .image = image,
                            .deferred = &deferred,
                            .machine = machine,
                            .imports = imports,
                            .dynamic_addresses = dynamic_addresses};
    sp_unwind frames = unwind_of(&reader, sp_elf_section_by_name(file, ".eh_frame"), ".gcc_except_table");
    sp_unwind exidx =
        unwind_of(&reader, machine.thumb ? sp_elf_section_by_type(file, SHT_ARM_EXIDX) : NULL, ".ARM.extab");

    sp_progress("reading symbols");
    sp_elf_add_regions(&reader);
    add_roots(&reader);
    sp_elf_read_symbols(&reader, names); // Before relocations, which refer to its imports.
    sp_elf_read_versions(&reader);
    sp_elf_read_relocations(&reader);
    describe_entry_points(&reader);
    sp_eh_frame_read(&frames);
    sp_arm_exidx_read(&exidx);
    sp_map_describe(input, image);

    sp_image_cut(image, &deferred);
    sp_deferred_clear(&deferred);
}

static bool read_linked(const sp_input *input, GError **error) {
    g_autoptr(sp_elf_file) file = sp_elf_file_open(input->data, input->size, error);
    if (!file)
        return false;
    if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN)
        return sp_fail(error, "is an ELF %s, not a program, library or object",
                       file->header.e_type == ET_CORE ? "core dump" : "file of an unknown type");
    sp_facts *facts = input->facts;
    const char *arch = sp_elf_arch(facts, file->header.e_machine, file->word == 8, file->bytes.big_endian);
    sp_elf_identify(&facts->binary, file);
    sp_binary_set_once(&facts->binary.cpu, arch);

    sp_debug_file separate = {0};
    if (!sp_debug_file_find(input, file, &separate, error))
        return false;
    g_autoptr(sp_elf_file) debug = separate.file;
    if (debug && file->is_bare)
        sp_elf_invent_sections(file, debug);
    sp_elf_add_sections(input, file, arch);
    const sp_elf_file *names = debug && sp_elf_section_by_type(debug, SHT_SYMTAB) ? debug : file;
    facts->binary.stripped = !sp_elf_section_by_type(names, SHT_SYMTAB);
    sp_machine machine = machine_of(file, arch);
    facts->binary.traced = machine.decoder ? SP_TRACED_FULLY : SP_TRACED_RELOCATIONS;

    if (input->request->needs & SP_NEED_ITEMS) {
        // It names only functions, so the file still counts as stripped.
        g_autoptr(sp_elf_file) mini = facts->binary.stripped ? sp_elf_open_mini_debug(facts, file) : NULL;
        read_items(input, file, mini ? mini : names, machine);
    }
    sp_elf_read_dwarf(input, file, &separate);
    sp_elf_claim_rest(input, file, arch);
    return true;
}

const sp_format sp_format_elf = {.recognize = recognize, .read = read_linked};
