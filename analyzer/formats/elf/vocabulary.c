#include "analyzer/formats/elf/vocabulary.h"

#include "analyzer/facts/builder.h"

#include <elf.h>

static const sp_elf_cpu cpus[] = {
    {EM_X86_64, "x32", "x86-64", R_X86_64_RELATIVE, R_X86_64_IRELATIVE, SHT_X86_64_UNWIND},
    {EM_AARCH64, "aarch64-ilp32", "aarch64", R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE, 0},
    {EM_ARM, "arm", "arm", R_ARM_RELATIVE, R_ARM_IRELATIVE, SHT_ARM_EXIDX},
    {EM_386, "x86", "x86", R_386_RELATIVE, R_386_IRELATIVE, 0},
    {EM_RISCV, "riscv32", "riscv64", R_RISCV_RELATIVE, R_RISCV_IRELATIVE, 0},
    {EM_PPC, "ppc", "ppc", R_PPC_RELATIVE, R_PPC_IRELATIVE, 0},
    {EM_PPC64, "ppc64", "ppc64", R_PPC64_RELATIVE, R_PPC64_IRELATIVE, 0},
    {EM_MIPS, "mips", "mips64", R_MIPS_REL32, 0, 0},
    {EM_S390, "s390", "s390x", R_390_RELATIVE, R_390_IRELATIVE, 0},
    {EM_SPARCV9, "sparc64", "sparc64", R_SPARC_RELATIVE, R_SPARC_IRELATIVE, 0},
    {EM_LOONGARCH, "loongarch32", "loongarch64", R_LARCH_RELATIVE, R_LARCH_IRELATIVE, 0},
    {EM_XTENSA, "xtensa", "xtensa", 5, 0, 0},
    {EM_QDSP6, "hexagon", "hexagon", 35, 0, 0},
    {EM_AVR, "avr", "avr", 0, 0, 0},
    {0},
};

const sp_elf_cpu *sp_elf_cpu_for(unsigned machine) {
    const sp_elf_cpu *cpu = cpus;
    while (cpu->name32 && cpu->machine != machine)
        cpu++;
    return cpu;
}

const char *sp_elf_arch(sp_facts *facts, unsigned machine, bool is_64, bool big_endian) {
    const sp_elf_cpu *cpu = sp_elf_cpu_for(machine);
    const char *name = is_64 ? cpu->name64 : cpu->name32;
    if (name && !big_endian)
        return name;
    g_autofree char *text =
        name ? g_strconcat(name, " (big-endian)", NULL) : g_strdup_printf("ELF machine %u", machine);
    return sp_facts_copy(facts, text, -1);
}

static const struct {
    const char *prefix;
    sp_kind kind;
} by_name[] = {
    {".debug", SP_KIND_DEBUG},
    {".zdebug", SP_KIND_DEBUG},
    {".gnu_debug", SP_KIND_DEBUG},
    {".gnu.debuglto_", SP_KIND_DEBUG},
    {".gdb_index", SP_KIND_DEBUG},
    {".stab", SP_KIND_DEBUG},
    {".ctf", SP_KIND_DEBUG},
    {".BTF", SP_KIND_DEBUG},
    {".gnu.lto_", SP_KIND_COMPILER_IR},
    {".llvm.lto", SP_KIND_COMPILER_IR},
    {".llvmbc", SP_KIND_COMPILER_IR},
    {".llvmcmd", SP_KIND_COMPILER_IR},
    {".eh_frame", SP_KIND_UNWIND},
    {".gcc_except_table", SP_KIND_UNWIND},
    {".ARM.extab", SP_KIND_UNWIND},
    {".sframe", SP_KIND_UNWIND},
    {".interp", SP_KIND_HEADERS},
    {".relro_padding", SP_KIND_PADDING},
    {".data.rel.ro", SP_KIND_CONSTANTS}, // Writable only until it has been relocated.
};

sp_kind sp_elf_section_kind(const char *name, uint32_t type, uint64_t flags, unsigned machine) {
    switch (type) {
    case SHT_REL:
    case SHT_RELA:
    case SP_SHT_RELR:
    case SP_SHT_ANDROID_REL:
    case SP_SHT_ANDROID_RELA:
    case SP_SHT_ANDROID_RELR:
        return SP_KIND_RELOCATIONS;
    case SHT_SYMTAB:
    case SHT_SYMTAB_SHNDX:
    case SHT_DYNSYM:
    case SHT_HASH:
    case SHT_GNU_HASH:
    case SHT_GNU_versym:
    case SHT_GNU_verdef:
    case SHT_GNU_verneed:
        return SP_KIND_SYMBOLS;
    case SHT_STRTAB:
        return g_str_equal(name, ".shstrtab") ? SP_KIND_HEADERS : SP_KIND_SYMBOLS;
    case SHT_DYNAMIC:
    case SHT_GROUP:
        return SP_KIND_HEADERS;
    case SHT_NOTE:
        return SP_KIND_OTHER;
    default:
        break;
    }
    if (type != SHT_NULL && type == sp_elf_cpu_for(machine)->unwind_section)
        return SP_KIND_UNWIND;
    for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++)
        if (g_str_has_prefix(name, by_name[i].prefix))
            return by_name[i].kind;
    if (!(flags & SHF_ALLOC))
        return SP_KIND_OTHER;
    if (flags & SHF_EXECINSTR)
        return SP_KIND_CODE;
    return flags & SHF_WRITE ? SP_KIND_DATA : SP_KIND_CONSTANTS;
}

bool sp_elf_is_marker(const char *name) {
    if (name[0] == '$' && name[1] && strchr("atxd", name[1]))
        return name[2] == 0 || name[2] == '.' || g_str_has_prefix(name, "$xrv");
    return name[0] == '.' && name[1] == 'L';
}
