#include "reducer/advice/toolchain.h"

#include "analyzer/profile/names/names.h"
#include "analyzer/profile/names/texts.h"

#include <sys/utsname.h>

// ---- Language

// Before it named itself in .comment, Rust showed in the files that its panics cite. Its strings have no NUL
// between them, so one may come anywhere in a text.
static bool is_rust_text(const char *text) {
    enum { SEARCHED = 256 };
    return g_strstr_len(text, SEARCHED, "library/std/src/") ||
           g_strstr_len(text, SEARCHED, "library/core/src/");
}

// What the names and strings of a file give away.
typedef struct {
    uint64_t rust_code, other_code; // The bytes of named functions.
    bool itanium_names, microsoft_names, rust_paths, gnu_strings, go_runtime;
} survey;

static void survey_name(survey *seen, const sp_item *item) {
    bool is_rust = sp_name_is_rust(item->name);
    if (item->flags & SP_ITEM_FUNCTION)
        *(is_rust ? &seen->rust_code : &seen->other_code) += item->size;
    seen->itanium_names |= !is_rust && g_str_has_prefix(item->name, "_Z");
    seen->microsoft_names |= item->name[0] == '?';
    seen->go_runtime |= g_str_equal(item->name, "runtime.main");
}

static survey survey_items(const sp_facts *facts) {
    survey seen = {0};
    for (sp_id i = 0; i < facts->items->len; i++) {
        const sp_item *item = sp_facts_item(facts, i);
        if (sp_name_in_turn(facts, i))
            survey_name(&seen, item);
        if (!item->text)
            continue;
        seen.rust_paths |= facts->binary.stripped && is_rust_text(item->text);
        seen.gnu_strings |=
            g_str_has_prefix(item->text, "GCC: (") || g_str_has_prefix(item->text, "Mingw-w64 ");
    }
    return seen;
}

static bool has_section_ending(const sp_facts *facts, const char *suffix) {
    for (sp_id i = 0; i < facts->sections->len; i++)
        if (g_str_has_suffix(sp_facts_section(facts, i)->name, suffix))
            return true;
    return false;
}

static sp_language language_of(const sp_facts *facts, const survey *seen) {
    // Even stripped, a Go program has its table of lines; in a PE file, an empty section for symbols.
    if (seen->go_runtime || has_section_ending(facts, "gopclntab") ||
        has_section_ending(facts, ".go.buildinfo") ||
        (facts->binary.format == SP_BINARY_PE && has_section_ending(facts, ".symtab")))
        return SP_LANGUAGE_GO;
    if (!facts->binary.stripped)
        return seen->rust_code > seen->other_code ? SP_LANGUAGE_RUST : SP_LANGUAGE_C;
    bool has_rust = seen->rust_paths || sp_text_set_mentions(&facts->binary.producers, "rustc version");
    return has_rust && !seen->itanium_names && !seen->microsoft_names ? SP_LANGUAGE_RUST : SP_LANGUAGE_C;
}

// ---- Compiler and linker

static sp_driver driver_of(const sp_binary *binary, const survey *seen) {
    if (binary->format == SP_BINARY_MACHO)
        return SP_DRIVER_APPLE;
    if (sp_binary_is_windows(binary)) {
        bool is_mingw =
            seen->itanium_names || seen->gnu_strings || sp_text_set_mentions(&binary->producers, "GNU");
        return is_mingw && !seen->microsoft_names ? SP_DRIVER_GCC : SP_DRIVER_MSVC;
    }
    // What Clang builds names GCC too, for its start-up files.
    bool is_clang =
        binary->platform == SP_PLATFORM_ANDROID || sp_text_set_mentions(&binary->producers, "clang version");
    return is_clang ? SP_DRIVER_CLANG : SP_DRIVER_GCC;
}

static unsigned number_after(const char *text, const char *mark) {
    const char *found = strstr(text, mark);
    return found ? (unsigned)g_ascii_strtoull(found + strlen(mark), NULL, 10) : 0;
}

// "GCC: (Debian 12.2.0-14) 12.2.0", "Linker: Debian LLD 14.0.6", "mold 2.4.0 (compatible with GNU ld)"
static void read_producer(sp_toolchain *tools, const char *producer) {
    if (g_str_has_prefix(producer, "GCC: (")) {
        unsigned release = number_after(producer, ") ");
        tools->oldest_gcc = tools->oldest_gcc ? MIN(tools->oldest_gcc, release) : release;
    } else if (g_str_has_prefix(producer, "Linker: ") && strstr(producer, "LLD ")) {
        tools->linker = SP_LINKER_LLD;
        tools->linker_release = number_after(producer, "LLD ");
    } else if (g_str_has_prefix(producer, "mold ")) {
        tools->linker = SP_LINKER_MOLD;
        tools->linker_release = number_after(producer, "mold ");
    } else if (g_str_equal(producer, "GNU ld")) {
        tools->linker = SP_LINKER_GNU;
    }
}

// ---- Binutils

static const struct {
    const char *cpu;
    const char *machine; // How uname starts on a machine whose own binutils read it.
    const char *debian;  // The prefix of Debian's and Ubuntu's cross tools.
} cpus[] = {
    {.cpu = "x86-64", .machine = "x86_64", .debian = "x86_64-linux-gnu-"},
    {.cpu = "x86", .machine = "x86_64", .debian = "i686-linux-gnu-"},
    {.cpu = "aarch64", .machine = "aarch64", .debian = "aarch64-linux-gnu-"},
    {.cpu = "arm", .machine = "arm", .debian = "arm-linux-gnueabihf-"},
    {.cpu = "riscv64", .machine = "riscv64", .debian = "riscv64-linux-gnu-"},
    {.cpu = "ppc64", .machine = "ppc64le", .debian = "powerpc64le-linux-gnu-"},
    {.cpu = "s390x (big-endian)", .machine = "s390x", .debian = "s390x-linux-gnu-"},
};

// GNU's strip reads the files of one CPU, so a cross compiler brings its own. LLVM's reads them all.
static void choose_binutils(sp_toolchain *tools, const sp_binary *binary) {
    struct utsname host = {0};
    uname(&host);
    const char *debian = NULL;
    tools->is_cross = true;
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++)
        if (g_strcmp0(binary->cpu, cpus[i].cpu) == 0) {
            tools->is_cross = !g_str_has_prefix(host.machine, cpus[i].machine);
            debian = cpus[i].debian;
        }
    if (g_strcmp0(binary->float_abi, "soft") == 0)
        debian = "arm-linux-gnueabi-";
    bool is_gnu = tools->driver == SP_DRIVER_GCC && tools->language == SP_LANGUAGE_C;
    bool is_from_debian = sp_text_set_mentions(&binary->producers, "GCC: (Debian") ||
                          sp_text_set_mentions(&binary->producers, "GCC: (Ubuntu");
    // GNU's hands a member with bitcode to a plugin, which may be too old for it.
    bool host_reads_it = binary->format == SP_BINARY_ELF && !tools->is_cross &&
                         binary->platform != SP_PLATFORM_ANDROID && (is_gnu || binary->ir_bytes == 0);
    if (tools->driver == SP_DRIVER_APPLE || host_reads_it)
        tools->binutils = "";
    else if (is_gnu && sp_binary_is_windows(binary) && g_strcmp0(binary->cpu, "x86-64") == 0)
        tools->binutils = "x86_64-w64-mingw32-";
    else if (is_gnu && binary->format == SP_BINARY_ELF && is_from_debian && debian)
        tools->binutils = debian;
    else
        tools->binutils = "llvm-";
}

sp_toolchain sp_toolchain_of(const sp_facts *facts) {
    const sp_binary *binary = &facts->binary;
    survey seen = survey_items(facts);
    sp_toolchain tools = {
        .language = language_of(facts, &seen),
        .has_cpp = seen.itanium_names || seen.microsoft_names || sp_text_set_mentions(&binary->needs, "c++"),
        .driver = driver_of(binary, &seen),
    };
    if (binary->format == SP_BINARY_ELF)
        tools.linker = has_section_ending(facts, ".gold-version") ? SP_LINKER_GOLD : SP_LINKER_GNU;
    for (unsigned i = 0; i < binary->producers.count; i++)
        read_producer(&tools, binary->producers.texts[i]);
    choose_binutils(&tools, binary);
    return tools;
}
