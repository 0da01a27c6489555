// What an ELF file says about itself as a whole.
#include "analyzer/formats/elf/file.h"

enum { MOST_STRINGS = 1000, LONGEST_STRING = 4096, NT_ANDROID_IDENT = 1 };

// The contents of the first note with this owner and type, or a failed cursor.
static sp_cursor note_in(const sp_elf_section *section, const char *owner, uint32_t wanted) {
    uint64_t alignment = section->header.sh_addralign == 8 ? 8 : 4;
    for (sp_cursor notes = section->bytes; sp_cursor_left(&notes) > 0;) {
        uint32_t name_size = sp_cursor_u32(&notes);
        uint32_t size = sp_cursor_u32(&notes);
        uint32_t type = sp_cursor_u32(&notes);
        const uint8_t *name = sp_cursor_bytes(&notes, name_size);
        sp_cursor_bytes(&notes, (0 - notes.position) % alignment);
        if (name && type == wanted && name_size == strlen(owner) + 1 && memcmp(name, owner, name_size) == 0)
            return sp_cursor_slice(&notes, notes.position, size);
        sp_cursor_bytes(&notes, size);
        sp_cursor_bytes(&notes, (0 - notes.position) % alignment);
    }
    return (sp_cursor){.failed = true};
}

static sp_cursor find_note(const sp_elf_file *file, const char *owner, uint32_t type) {
    sp_cursor note = {.failed = true};
    for (size_t i = 0; i < file->section_count && note.failed; i++)
        if (file->sections[i].header.sh_type == SHT_NOTE)
            note = note_in(&file->sections[i], owner, type);
    return note;
}

char *sp_elf_build_id_text(const uint8_t *id, uint64_t size) {
    GString *hex = g_string_new(NULL);
    for (uint32_t i = 0; i < MIN(size, 64); i++)
        g_string_append_printf(hex, "%02x", id[i]);
    return g_string_free(hex, false);
}

char *sp_elf_build_id(const sp_elf_file *file) {
    sp_cursor note = find_note(file, "GNU", NT_GNU_BUILD_ID);
    return note.failed ? NULL : sp_elf_build_id_text(note.data, note.size);
}

static void add_text(sp_text_set *set, const char *text) {
    g_autofree char *bounded = g_strndup(text, strnlen(text, LONGEST_STRING));
    sp_text_set_add(set, bounded);
}

void sp_elf_read_producers(sp_binary *binary, sp_cursor strings) {
    for (int count = 0; count < MOST_STRINGS && sp_cursor_left(&strings) > 0; count++) {
        const char *producer = sp_cursor_string(&strings);
        if (*producer)
            add_text(&binary->producers, producer);
        if (g_str_has_prefix(producer, "Android (")) // The NDK's Clang.
            sp_binary_require(binary, SP_PLATFORM_ANDROID, 0, 0);
    }
}

static void read_producers(sp_binary *binary, const sp_elf_section *section) {
    if (section)
        sp_elf_read_producers(binary, section->bytes);
}

// After a version, a length and the vendor "aeabi" come the attributes of the whole file: a tag, a length,
// and pairs of tag and value. A tag's number tells whether its value is a string or a number.
void sp_elf_read_arm_attributes(sp_binary *binary, sp_cursor attributes) {
    enum { CPU_RAW_NAME = 4, CPU_NAME = 5, VFP_ARGS = 28, COMPATIBILITY = 32, IN_VFP_REGISTERS = 1 };
    sp_cursor_bytes(&attributes, 1 + 4);
    if (!g_str_equal(sp_cursor_string(&attributes), "aeabi"))
        return;
    uint64_t start = attributes.position;
    sp_cursor_bytes(&attributes, 1);
    uint64_t end = start + sp_cursor_u32(&attributes);
    bool is_hard = false;
    while (attributes.position < end && !attributes.failed) {
        uint64_t tag = sp_cursor_uleb(&attributes);
        bool is_string = tag == CPU_RAW_NAME || tag == CPU_NAME || (tag > COMPATIBILITY && tag % 2 == 1);
        uint64_t value = is_string ? 0 : sp_cursor_uleb(&attributes);
        if (is_string || tag == COMPATIBILITY)
            sp_cursor_string(&attributes);
        is_hard |= tag == VFP_ARGS && value == IN_VFP_REGISTERS;
    }
    sp_binary_set_once(&binary->float_abi, is_hard ? "hard" : "soft");
}

static void read_needed_libraries(sp_binary *binary, const sp_elf_file *file) {
    const sp_elf_section *dynamic = sp_elf_section_by_type(file, SHT_DYNAMIC);
    const sp_elf_section *strings = dynamic ? sp_elf_section_by_index(file, dynamic->header.sh_link) : NULL;
    sp_cursor entries = sp_elf_dynamic(file);
    uint64_t tag, value;
    for (int count = 0; strings && count < MOST_STRINGS && sp_elf_next_dynamic(file, &entries, &tag, &value);
         count++)
        if (tag == DT_NEEDED)
            add_text(&binary->needs, sp_elf_string(strings, value));
}

// The highest N among the versions GLIBC_2.N that it needs.
static unsigned needed_glibc_release(const sp_elf_file *file) {
    const sp_elf_section *needs = sp_elf_section_by_type(file, SHT_GNU_verneed);
    if (!needs)
        return 0;
    const sp_elf_section *strings = sp_elf_section_by_index(file, needs->header.sh_link);
    unsigned newest = 0;
    // A library's record and a version's are of one size, and only the latter has a name at this offset.
    for (sp_cursor records = needs->bytes; sp_cursor_left(&records) >= sizeof(GElf_Vernaux);) {
        sp_cursor_bytes(&records, offsetof(GElf_Vernaux, vna_name));
        const char *name = sp_elf_string(strings, sp_cursor_u32(&records));
        sp_cursor_u32(&records);
        if (strncmp(name, "GLIBC_2.", strlen("GLIBC_2.")) == 0)
            newest = MAX(newest, (unsigned)g_ascii_strtoull(name + strlen("GLIBC_2."), NULL, 10));
    }
    return newest;
}

// An operating system maps a program from the file's first byte, leaves each segment where it is
// loaded, and is told what kind of stack to give. Firmware for a Cortex-M has its code at 0x08000000
// without the headers, and its .data stored in flash but addressed in RAM.
static bool is_firmware(const sp_elf_file *file) {
    if (file->header.e_type != ET_EXEC || sp_elf_segment_by_type(file, PT_DYNAMIC))
        return false;
    bool maps_headers = false, is_copied = false;
    for (size_t i = 0; i < file->segment_count; i++) {
        const GElf_Phdr *segment = &file->segments[i];
        if (segment->p_type != PT_LOAD || segment->p_filesz == 0)
            continue;
        maps_headers |= segment->p_offset == 0;
        is_copied |= segment->p_paddr != 0 && segment->p_paddr != segment->p_vaddr;
    }
    return !maps_headers || is_copied || !sp_elf_segment_by_type(file, PT_GNU_STACK);
}

static void read_platform_notes(sp_binary *binary, const sp_elf_file *file) {
    sp_cursor android = find_note(file, "Android", NT_ANDROID_IDENT);
    if (!android.failed)
        sp_binary_require(binary, SP_PLATFORM_ANDROID, sp_cursor_u32(&android), 0);
    sp_cursor gnu = find_note(file, "GNU", NT_GNU_ABI_TAG);
    if (!gnu.failed && sp_cursor_u32(&gnu) == ELF_NOTE_OS_LINUX) {
        uint32_t major = sp_cursor_u32(&gnu);
        sp_binary_require(binary, SP_PLATFORM_LINUX, major, sp_cursor_u32(&gnu));
    }
}

static sp_platform likely_platform(const sp_binary *binary, const sp_elf_file *file) {
    if (sp_text_set_has(&binary->needs, "liblog.so") || sp_text_set_has(&binary->needs, "libandroid.so") ||
        sp_text_set_has(&binary->needs, "libdl.so")) // Elsewhere that has a version, or is part of libc.
        return SP_PLATFORM_ANDROID;
    if (is_firmware(file))
        return SP_PLATFORM_BARE_METAL;
    unsigned abi = file->header.e_ident[EI_OSABI];
    return abi == ELFOSABI_NONE || abi == ELFOSABI_GNU ? SP_PLATFORM_LINUX : SP_PLATFORM_UNKNOWN;
}

void sp_elf_identify(sp_binary *binary, const sp_elf_file *file) {
    bool is_program = file->header.e_type != ET_DYN || sp_elf_dynamic_value(file, DT_FLAGS_1) & DF_1_PIE;
    binary->format = SP_BINARY_ELF;
    binary->type = is_program ? SP_BINARY_PROGRAM : SP_BINARY_LIBRARY;
    const GElf_Phdr *first = sp_elf_segment_by_type(file, PT_LOAD);
    binary->page_size = first ? MIN(first->p_align, UINT64_C(1) << 60) : 0;
    g_autofree char *build_id = sp_elf_build_id(file);
    sp_binary_set_once(&binary->build_id, build_id);
    read_platform_notes(binary, file);
    read_producers(binary, sp_elf_section_by_name(file, ".comment"));
    read_producers(binary, sp_elf_section_by_name(file, ".GCC.command.line")); // -frecord-gcc-switches
    const sp_elf_section *attributes = sp_elf_section_by_name(file, ".ARM.attributes");
    if (attributes)
        sp_elf_read_arm_attributes(binary, attributes->bytes);
    read_needed_libraries(binary, file);
    binary->glibc_release = needed_glibc_release(file);
    binary->strippable_bytes = sp_elf_strippable_bytes(file);
    if (binary->platform == SP_PLATFORM_UNKNOWN)
        binary->platform = likely_platform(binary, file);
}
