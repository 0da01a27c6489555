// Advice on what a file carries for tools, and never runs: symbols, debug info and compiler IR.
#include "reducer/advice/measure.h"

// ---- Symbols and debug info

// The symbols, debug info and relocations that do not ship.
static sp_sizes unloaded_tables(const sp_facts *facts) {
    return sp_unshipped_sizes(facts, SP_KIND_BIT(SP_KIND_SYMBOLS) | SP_KIND_BIT(SP_KIND_DEBUG) |
                                         SP_KIND_BIT(SP_KIND_RELOCATIONS));
}

static const char *strip_options(const sp_advisee *subject) {
    if (subject->tools.driver == SP_DRIVER_APPLE)
        return subject->is_linked ? "-x" : "-S";
    if (!subject->is_linked)
        return "--strip-debug";
    // What --emit-relocs left would count as needed, and so would some of a PE file's symbols.
    sp_sizes relocations = sp_kind_sizes(subject->facts, SP_KIND_RELOCATIONS);
    return relocations.file > relocations.ship || sp_binary_is_windows(subject->binary) ? "--strip-all"
                                                                                        : "--strip-unneeded";
}

static void describe_linked(const sp_advisee *subject, sp_advice *advice) {
    advice->like = unloaded_tables(subject->facts);
    // ELF's reader also counts the headers that go with the tables.
    if (advice->saves == 0)
        advice->saves = advice->like.file;
    if (subject->tools.driver == SP_DRIVER_APPLE)
        advice->found = "local symbols and debug notes";
    else if (sp_kind_sizes(subject->facts, SP_KIND_DEBUG).file > advice->saves / 100)
        advice->found = "debug info and the symbol table";
    else
        advice->found = "the symbol table";

    if (subject->tools.language == SP_LANGUAGE_GO) {
        advice->command = NULL; // Go does not support strip on what it links.
        advice->other = "go build -ldflags='-s -w'";
    } else if (subject->tools.driver == SP_DRIVER_APPLE) {
        advice->link = "-Wl,-x,-S";
    } else if (subject->tools.driver != SP_DRIVER_MSVC) {
        advice->link = "-s";
    }
}

bool sp_advise_strip(const sp_advisee *subject, sp_advice *advice) {
    // MSVC puts a record of itself in each object, whatever the flags. For the rest, see sp_advise_z7.
    if (sp_binary_has_codeview(subject->binary) ||
        (subject->tools.driver == SP_DRIVER_MSVC && !subject->is_linked))
        return false;
    advice->saves = (int64_t)subject->binary->strippable_bytes;
    advice->command =
        sp_table_printf(subject->table, "%sstrip %s FILE", subject->tools.binutils, strip_options(subject));
    const char *remark = "";
    if (!subject->is_linked)
        remark = " A program sheds these bytes anyway when it is stripped.";
    else if (subject->tools.driver == SP_DRIVER_APPLE)
        remark = " Sign it again afterwards. Away from a Mac, use llvm-strip.";
    else if (subject->binary->platform == SP_PLATFORM_BARE_METAL)
        remark = " The image in flash stays as it is.";
    advice->cost = sp_table_printf(subject->table,
                                   "Debuggers and crash reports lose their names: keep a copy of the file as "
                                   "it is now for them, and for sizeprof.%s",
                                   remark);
    if (subject->is_linked) {
        describe_linked(subject, advice);
    } else {
        advice->like = sp_kind_sizes(subject->facts, SP_KIND_DEBUG);
        advice->found = "debug info, with its relocations and headers";
        // Most of a Rust archive's is from the standard library, which comes compiled.
        advice->compile = subject->tools.language == SP_LANGUAGE_C ? "-g0" : NULL;
    }
    return true;
}

bool sp_advise_z7(const sp_advisee *subject, sp_advice *advice) {
    if (!sp_binary_has_codeview(subject->binary))
        return false;
    advice->saves = (int64_t)subject->binary->strippable_bytes;
    advice->found = sp_table_printf(
        subject->table, "CodeView debug info from %s in every object, with its relocations and headers",
        subject->binary->has_debug_types ? "/Z7" : "/Zi");
    advice->like = sp_kind_sizes(subject->facts, SP_KIND_DEBUG);
    advice->other = "compile without /Z7, /Zi and /ZI (for Clang, without -g)";
    advice->cmake = "set(CMAKE_MSVC_DEBUG_INFORMATION_FORMAT \"\"), and take /Z7 out of CMAKE_CXX_FLAGS";
    advice->cost = "The library's code cannot be debugged. None of these bytes ever reach a program, so only "
                   "downloads and links gain.";
    return true;
}

bool sp_advise_zi(const sp_advisee *subject, sp_advice *advice) {
    if (!subject->binary->has_debug_types)
        return false;
    advice->saves =
        sp_section_bytes(subject->facts, ".debug$T") + sp_section_bytes(subject->facts, ".debug$P");
    advice->found = "debug types that /Z7 repeats in every object";
    advice->other = "compile with /Zi in place of /Z7";
    advice->cmake = "set(CMAKE_MSVC_DEBUG_INFORMATION_FORMAT ProgramDatabase)";
    advice->cost = "One copy of the types moves to a .pdb, which has to go with the library. Compiler caches "
                   "need /Z7, and clang-cl treats /Zi as /Z7.";
    return true;
}

// ---- Compiler IR

// A copy of the code that no link reads. -fembed-bitcode makes it, and Rust's standard library comes with it.
static bool has_embedded_bitcode(const sp_advisee *subject) {
    return subject->binary->format == SP_BINARY_MACHO || sp_section_bytes(subject->facts, ".llvmbc") > 0;
}

static void advise_on_embedded_bitcode(const sp_advisee *subject, const char *size, sp_advice *advice) {
    advice->found = sp_table_printf(subject->table, "%s of embedded bitcode beside the machine code", size);
    if (subject->tools.driver == SP_DRIVER_APPLE) {
        advice->command = "xcrun bitcode_strip -r FILE -o FILE";
        advice->cost = "None today: Xcode 14 stopped using bitcode, and the App Store refuses it.";
    } else {
        advice->command = "llvm-objcopy --remove-section=.llvmbc --remove-section=.llvmcmd FILE";
        advice->cost = "None, unless a tool of yours reads the bitcode: a plain link takes the machine code.";
    }
    if (subject->tools.language != SP_LANGUAGE_C)
        return;
    advice->other = "compile without -fembed-bitcode";
    advice->cmake = subject->tools.driver == SP_DRIVER_APPLE
                        ? "cmake -DCMAKE_XCODE_ATTRIBUTE_ENABLE_BITCODE=NO"
                        : "take -fembed-bitcode out of the flags";
}

static void advise_on_lto_objects(const sp_advisee *subject, const char *size, sp_advice *advice) {
    advice->found =
        sp_table_printf(subject->table, "%s of compiler IR %s machine code", size,
                        subject->binary->only_ir == SP_ONLY_IR_NONE ? "beside the" : "in place of");
    advice->other = subject->tools.driver == SP_DRIVER_MSVC ? "compile without /GL (for Clang, without -flto)"
                                                            : "compile without -flto";
    advice->cmake = "cmake -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF";
    advice->cost = "Programs are no longer optimized across the library's objects, and may grow. In return, "
                   "any version of the linker can use it.";
}

bool sp_advise_compiler_ir(const sp_advisee *subject, sp_advice *advice) {
    int64_t bytes = sp_kind_sizes(subject->facts, SP_KIND_COMPILER_IR).file;
    bool is_beside_code = subject->binary->only_ir == SP_ONLY_IR_NONE;
    bool is_embedded = is_beside_code && has_embedded_bitcode(subject);
    if (bytes == 0 || (subject->is_linked && !is_embedded))
        return false;
    if (is_beside_code) { // Otherwise machine code would take its place.
        advice->like = sp_kind_sizes(subject->facts, SP_KIND_COMPILER_IR);
        advice->saves = subject->is_linked ? bytes : (int64_t)subject->binary->ir_bytes;
    }
    const char *size = sp_table_bytes(subject->table, bytes);
    if (is_embedded)
        advise_on_embedded_bitcode(subject, size, advice);
    else
        advise_on_lto_objects(subject, size, advice);
    return true;
}
