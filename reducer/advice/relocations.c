// Packed relocations. A loader that does not know the format refuses the file, or crashes in it, so the
// platform decides which one to advise:
//
//     RELR      Android 11 (API 30), glibc 2.36, musl 1.2.4
//     APS2      Android 6 (API 23)
#include "reducer/advice/measure.h"

enum { ANDROID_WITH_APS2 = 23, ANDROID_WITH_RELR = 30, GLIBC_WITH_RELR = 36 };

// ---- Sizes

typedef struct {
    uint64_t at, target;
} pointer;

// The pointers in writable data, in the order of their addresses.
static GArray *find_pointers(const sp_facts *facts) {
    GArray *pointers = g_array_new(false, false, sizeof(pointer));
    g_autofree bool *is_writable = g_new(bool, facts->sections->len + 1);
    for (sp_id i = 0; i < facts->sections->len; i++)
        is_writable[i] = sp_section_is_writable(sp_facts_section(facts, i));
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *from = sp_facts_item(facts, id);
        if (from->section == SP_NONE || !is_writable[from->section])
            continue;
        for (sp_id i = facts->first_edge[id]; i < facts->first_edge[id + 1]; i++) {
            const sp_edge *edge = sp_facts_edge(facts, i);
            const sp_item *to = sp_facts_item(facts, edge->to);
            pointer found = {.at = from->address + edge->offset, .target = to->address};
            if (edge->offset != SP_NO_OFFSET && !(to->flags & SP_ITEM_IMPORT))
                g_array_append_val(pointers, found);
        }
    }
    return pointers;
}

// RELR has a word for an address, and then words whose bits stand for the words that follow it.
static int64_t relr_saving(const sp_advisee *subject) {
    g_autoptr(GArray) pointers = find_pointers(subject->facts);
    uint64_t word = subject->word, reach = (8 * word - 1) * word;
    uint64_t covered = 0, bytes = 0;
    for (guint i = 0; i < pointers->len; i++) {
        uint64_t at = g_array_index(pointers, pointer, i).at;
        if (at < covered)
            continue;
        covered = at - covered < reach ? covered + reach : at + word;
        bytes += word;
    }
    return (int64_t)(subject->binary->relative_relocation_bytes - bytes);
}

static unsigned signed_leb_bytes(uint64_t difference) {
    uint64_t magnitude = (int64_t)difference < 0 ? ~difference : difference;
    return (unsigned)g_bit_storage(magnitude) / 7 + 1;
}

// APS2 gives each field as a LEB128 difference from the last. A run of neighbours needs no addresses, and
// only a 64-bit CPU has addends. The GOT's pointers are not among the edges, so they get the average.
static int64_t aps2_saving(const sp_advisee *subject) {
    enum { SHORTEST_RUN = 8, RUN_HEADER = 10 };
    bool has_addends = subject->word == 8;
    g_autoptr(GArray) pointers = find_pointers(subject->facts);
    uint64_t bytes = 0, run = 0;
    pointer last = {0};
    for (guint i = 0; i < pointers->len; i++) {
        pointer next = g_array_index(pointers, pointer, i);
        run = next.at == last.at + subject->word ? run + 1 : 1;
        if (run < SHORTEST_RUN)
            bytes += signed_leb_bytes(next.at - last.at);
        else if (run == SHORTEST_RUN)
            bytes += RUN_HEADER - (SHORTEST_RUN - 1);
        bytes += has_addends ? signed_leb_bytes(next.target - last.target) : 0;
        last = next;
    }
    double entry = has_addends ? 24 : 8, packed_with_symbol = has_addends ? 9 : 4;
    double relative = (double)subject->binary->relative_relocation_bytes;
    double with_symbols = MAX((double)sp_section_bytes(subject->facts, ".rel*.dyn") - relative, 0);
    double packed = pointers->len ? (double)bytes / pointers->len : packed_with_symbol;
    return (int64_t)(relative * (1 - packed / entry) + with_symbols * (1 - packed_with_symbol / entry));
}

// ---- Android

static bool advise_for_android(const sp_advisee *subject, sp_advice *advice) {
    unsigned api = subject->binary->minimum_version.major;
    if (api >= ANDROID_WITH_RELR) {
        advice->saves = relr_saving(subject);
        advice->link = "-fuse-ld=lld -Wl,--pack-dyn-relocs=relr";
    } else {
        advice->saves = aps2_saving(subject);
        advice->is_estimate = true;
        advice->link = "-fuse-ld=lld -Wl,--pack-dyn-relocs=android";
    }
    advice->cost = sp_table_printf(
        subject->table, "None: the file is built for API level %u, and that format loads from %d on.", api,
        api >= ANDROID_WITH_RELR ? ANDROID_WITH_RELR : ANDROID_WITH_APS2);
    return api >= ANDROID_WITH_APS2;
}

// ---- Linux

// The C library that a file was built against is the best sign of the oldest that it has to run on. Each of
// these was merged into libc by glibc 2.34, and GCC 12 came out with 2.36. musl records no version, but
// Alpine had 1.2.4 before it had GCC 13.
static bool is_built_for_old_loaders(const sp_advisee *subject) {
    const sp_text_set *needs = &subject->binary->needs;
    unsigned gcc = subject->tools.oldest_gcc;
    if (sp_text_set_has(needs, "libc.so") || sp_text_set_mentions(needs, "musl"))
        return gcc < 13;
    return sp_text_set_has(needs, "libpthread.so.0") || sp_text_set_has(needs, "libdl.so.2") ||
           sp_text_set_has(needs, "librt.so.1") || (gcc != 0 && gcc < 12);
}

// glibc refuses RELR in a file that uses libc without asking for the version GLIBC_ABI_DT_RELR. Only
// -z pack-relative-relocs adds that, from lld 15 and mold 2 on. GNU ld has it for x86 from 2.38, and for
// Arm64 from 2.43, which is older than GCC 15; elsewhere it warns and packs nothing.
static const char *relr_flags(const sp_advisee *subject) {
    const sp_toolchain *tools = &subject->tools;
    bool gnu_ld_can =
        sp_advisee_is_x86(subject) || (g_str_equal(subject->cpu, "aarch64") && tools->oldest_gcc >= 15);
    if ((tools->linker == SP_LINKER_GNU && gnu_ld_can) ||
        (tools->linker == SP_LINKER_LLD && tools->linker_release >= 15) ||
        (tools->linker == SP_LINKER_MOLD && tools->linker_release >= 2))
        return "-Wl,-z,pack-relative-relocs";
    if (tools->linker == SP_LINKER_LLD && !sp_text_set_has(&subject->binary->needs, "libc.so.6"))
        return "-fuse-ld=lld -Wl,--pack-dyn-relocs=relr";
    return NULL; // A change of linker could lose more, such as folding.
}

static bool advise_for_linux(const sp_advisee *subject, sp_advice *advice) {
    advice->saves = relr_saving(subject);
    advice->link = relr_flags(subject);
    if (subject->binary->glibc_release >= GLIBC_WITH_RELR) {
        advice->cost =
            sp_table_printf(subject->table, "None: it takes glibc 2.36, and the file needs 2.%u already.",
                            subject->binary->glibc_release);
        return advice->link != NULL;
    }
    advice->loses_devices = true;
    advice->found =
        "relative relocations with a whole entry each, if every device has glibc 2.36 or musl 1.2.4";
    advice->cost =
        "The file no longer loads with an older C library, such as that of Ubuntu 22.04 or RHEL 9.";
    return advice->link && !is_built_for_old_loaders(subject);
}

bool sp_advise_packed_relocations(const sp_advisee *subject, sp_advice *advice) {
    if (subject->binary->relative_relocation_bytes == 0 || sp_section_bytes(subject->facts, ".relr.*") > 0)
        return false;
    advice->like = sp_kind_sizes(subject->facts, SP_KIND_RELOCATIONS);
    // Half of a deflated entry with an addend is that addend, which only moves elsewhere.
    if (subject->word == 8)
        advice->like.download /= 2;
    advice->found = "relative relocations with a whole entry each";
    if (subject->binary->platform == SP_PLATFORM_ANDROID)
        return advise_for_android(subject, advice);
    return subject->binary->platform == SP_PLATFORM_LINUX && advise_for_linux(subject, advice);
}
