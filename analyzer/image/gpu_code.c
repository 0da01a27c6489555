// CUDA keeps a source's kernels in a fat binary: one entry of machine code for each GPU architecture, and PTX
// for the driver to compile. A linker lays those of all objects end to end.
//
//     header | entry: kind, sizes, architecture, flags | payload | entry | payload | padding | header | ...
//
// A library that loads kernels by itself has more of them among its other data, as cuFFT has nearly all. So
// in a file with one of CUDA's sections, all data is searched.
//
// A fat binary is one item, since it is registered whole. Each entry's bytes are in a twin of the section
// whose `arch` is the name that nvcc has for them: "sm_80" for machine code, "compute_80" for PTX. Payloads
// are not looked into, so a compressed one counts as it is stored.
#include "analyzer/facts/gpu.h"
#include "analyzer/image/internal.h"
#include "support/cursor.h"

// The magic number, the version and the size of the header.
static const uint8_t fat_start[] = {0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0};
enum { FAT_HEADER_SIZE = 16, SMALLEST_ENTRY_HEADER = 48 };
enum { KIND_PTX = 1, KIND_MACHINE_CODE = 2, KIND_LTO_IR = 8 };
enum { ONLY_THIS_ARCHITECTURE = 1 << 20, ONLY_THIS_FAMILY = 1 << 21 };
enum { MOST_TWINS = 1024 };

typedef struct {
    uint16_t kind;
    uint32_t architecture;
    uint64_t flags;
} entry;

// Moves past the entry and its payload. The cursor fails if they do not fit.
static entry next_entry(sp_cursor *fat) {
    sp_cursor header = sp_cursor_slice(fat, fat->position, SMALLEST_ENTRY_HEADER);
    entry found = {.kind = sp_cursor_u16(&header)};
    sp_cursor_u16(&header);
    uint32_t header_size = sp_cursor_u32(&header);
    uint64_t payload_size = sp_cursor_u64(&header);
    sp_cursor_bytes(&header, 12); // The size if compressed, where its options are, and a version.
    found.architecture = sp_cursor_u32(&header);
    sp_cursor_bytes(&header, 8); // Where its name is.
    found.flags = sp_cursor_u64(&header);
    fat->failed |= header_size < SMALLEST_ENTRY_HEADER;
    sp_cursor_bytes(fat, header_size);
    sp_cursor_bytes(fat, payload_size);
    return found;
}

// ---- Finding

static bool is_filled_by_entries(sp_cursor fat) {
    sp_cursor_seek(&fat, FAT_HEADER_SIZE);
    while (sp_cursor_left(&fat) > 0)
        next_entry(&fat);
    return !fat.failed && fat.size > FAT_HEADER_SIZE;
}

// Moves to the end of the next fat binary and gives all its bytes, or a cursor that has failed. Outside
// CUDA's own sections, one that is damaged is taken for other data.
static sp_cursor next_fat_binary(const sp_image *image, const sp_region *region, sp_cursor *bytes) {
    const char *section = sp_facts_section(image->input.facts, region->section)->name;
    while (sp_cursor_left(bytes) >= FAT_HEADER_SIZE) {
        const uint8_t *found =
            memmem(bytes->data + bytes->position, sp_cursor_left(bytes), fat_start, sizeof fat_start);
        if (!found)
            break;
        uint64_t start = (uint64_t)(found - bytes->data);
        sp_cursor_seek(bytes, start + sizeof fat_start);
        uint64_t size = sp_cursor_u64(bytes);
        if (bytes->failed || size > sp_cursor_left(bytes))
            continue;
        sp_cursor_bytes(bytes, size);
        sp_cursor fat = sp_cursor_slice(bytes, start, FAT_HEADER_SIZE + size);
        if (sp_section_holds_fat_binaries(section) || is_filled_by_entries(fat))
            return fat;
    }
    return (sp_cursor){.failed = true};
}

static bool may_hold_fat_binaries(const sp_region *region) {
    return region->data && region->role == SP_REGION_ITEMS && region->kind != SP_KIND_CODE;
}

void sp_image_name_fat_binaries(sp_image *image) {
    if (!sp_has_gpu_code(image->input.facts))
        return;
    for (guint i = 0; i < image->regions->len; i++) {
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, i);
        if (!may_hold_fat_binaries(region))
            continue;
        sp_cursor section = sp_cursor_new(region->data, region->size);
        for (sp_cursor fat; !(fat = next_fat_binary(image, region, &section)).failed;)
            sp_image_add_symbol(image, (sp_symbol){.address = region->address + section.position - fat.size,
                                                   .name = "fatbinData", // As nvcc labels it.
                                                   .size = fat.size,
                                                   .source = SP_NONE,
                                                   .rank = SP_SYMBOL_LABEL,
                                                   .flags = SP_ITEM_NAME_INFERRED,
                                                   .mode = SP_MODE_DATA});
    }
}

// ---- Claiming

static const char *prefix_of(entry one) {
    switch (one.kind) {
    case KIND_MACHINE_CODE:
        return "sm";
    case KIND_PTX:
        return "compute";
    case KIND_LTO_IR:
        return "lto";
    default:
        return "cuda";
    }
}

static const char *suffix_of(entry one) {
    if (one.flags & ONLY_THIS_ARCHITECTURE)
        return "a";
    return one.flags & ONLY_THIS_FAMILY ? "f" : "";
}

// `twins` goes from "ARCH SECTION" to an id. Past the limit, it is the section itself.
static sp_id twin_of(sp_facts *facts, sp_id section, entry one, GHashTable *twins) {
    g_autofree char *key =
        g_strdup_printf("%s_%u%s %u", prefix_of(one), one.architecture, suffix_of(one), section);
    void *known = NULL;
    if (g_hash_table_lookup_extended(twins, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    if (g_hash_table_size(twins) == MOST_TWINS)
        return section;
    sp_section twin = {.name = sp_facts_section(facts, section)->name,
                       .segment = sp_facts_section(facts, section)->segment,
                       .arch = sp_facts_copy(facts, key, (gssize)strcspn(key, " "))};
    sp_id id = sp_facts_add_section(facts, twin);
    g_hash_table_insert(twins, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    return id;
}

static void claim_entries(sp_image *image, const sp_region *region, sp_cursor fat, GHashTable *twins) {
    sp_facts *facts = image->input.facts;
    uint64_t start = (uint64_t)(fat.data - region->data);
    sp_id item = sp_image_item_at(image, region->address + start);
    sp_cursor_seek(&fat, FAT_HEADER_SIZE);
    while (sp_cursor_left(&fat) > 0) {
        uint64_t at = fat.position;
        entry one = next_entry(&fat);
        if (fat.failed) {
            sp_facts_warn(facts,
                          "a CUDA fat binary is damaged, so some of its bytes have no GPU architecture");
            return;
        }
        sp_id section = twin_of(facts, region->section, one, twins);
        sp_ledger_claim(image->input.ledger, sp_piece_of(item, section, region->kind, region->measures),
                        region->offset + start + at, fat.position - at);
    }
}

// The ledger cannot tell that bytes outside the file, as a thin archive's are, have been claimed.
void sp_image_claim_gpu_code(sp_image *image) {
    if (!sp_has_gpu_code(image->input.facts))
        return;
    g_autoptr(GHashTable) twins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < image->regions->len; i++) {
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, i);
        if (!may_hold_fat_binaries(region) || !(region->measures & SP_IN_FILE))
            continue;
        sp_cursor section = sp_cursor_new(region->data, region->size);
        for (sp_cursor fat; !(fat = next_fat_binary(image, region, &section)).failed;)
            claim_entries(image, region, fat, twins);
    }
}
