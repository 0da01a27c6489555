// The padding between an ELF file's segments. A segment's offset in the file equals its address modulo the
// page size, so the addresses tell how much there is. GNU ld makes two sorts:
//
//     headers ..... | code ..... | constants ............. relro | data       (| is a page boundary)
//             \__ -z separate-code __/       \__ so that relro ends on a boundary
//
// -z noseparate-code closes the first sort. The second only shrinks with the page, and is then whatever
// lies between the new end of the constants and the same start of relro. -z norelro closes it too.
#include "reducer/advice/measure.h"

enum { SMALL_PAGE = 4096, ARM64_PAGE = 16384, LARGEST_ALIGNMENT = 64 };

typedef struct {
    uint64_t around_code;  // The padding that makes a segment start a page.
    uint64_t before_relro; // Any other padding before the first writable segment.
    uint64_t relro;        // Where that segment starts.
} gaps;

static gaps find_gaps(const sp_facts *facts, uint64_t page) {
    gaps found = {0};
    const sp_section *last = NULL;
    for (sp_id i = 0; i < facts->sections->len; i++) {
        const sp_section *section = sp_facts_section(facts, i);
        if (!section->segment || section->size == 0)
            continue;
        if (last && !g_str_equal(last->segment, section->segment)) {
            uint64_t gap = (section->address - last->address - last->size) % page;
            if (section->address % page == 0)
                found.around_code += gap;
            else if (sp_section_is_writable(section))
                found.before_relro = gap;
            if (sp_section_is_writable(section)) {
                found.relro = section->address;
                break;
            }
        }
        last = section;
    }
    return found;
}

// Arm64 phones and boards have pages of 16 KiB, and Google Play requires them of each 64-bit library.
static uint64_t smallest_page(const sp_advisee *subject) {
    uint64_t page = subject->binary->page_size;
    if (g_str_equal(subject->cpu, "aarch64") || subject->binary->platform == SP_PLATFORM_ANDROID)
        return MIN(page, ARM64_PAGE);
    if (sp_advisee_is_x86(subject) || g_str_equal(subject->cpu, "arm"))
        return MIN(page, SMALL_PAGE);
    return page;
}

// The gaps in firmware are its linker script's, and are not in the image.
static bool is_laid_out_in_pages(const sp_advisee *subject) {
    const sp_binary *binary = subject->binary;
    return binary->format == SP_BINARY_ELF && subject->is_linked && binary->page_size >= SMALL_PAGE &&
           binary->platform != SP_PLATFORM_BARE_METAL;
}

bool sp_advise_page_padding(const sp_advisee *subject, sp_advice *advice) {
    const sp_binary *binary = subject->binary;
    if (!is_laid_out_in_pages(subject))
        return false;
    uint64_t page = smallest_page(subject);
    gaps old = find_gaps(subject->facts, binary->page_size);
    uint64_t left = old.before_relro < LARGEST_ALIGNMENT ? 0 : (old.around_code + old.before_relro) % page;
    advice->like = sp_unshipped_sizes(subject->facts, SP_KIND_BIT(SP_KIND_PADDING));
    advice->saves = MIN((int64_t)(old.around_code + old.before_relro - left),
                        sp_section_bytes(subject->facts, "[padding]"));
    advice->found = sp_table_printf(subject->table, "padding that aligns segments to pages of %s",
                                    sp_table_bytes(subject->table, (int64_t)binary->page_size));

    g_autoptr(GString) link = g_string_new("-Wl");
    g_autoptr(GString) cost = g_string_new(NULL);
    if (old.around_code > 0) {
        g_string_append(link, ",-z,noseparate-code");
        g_string_append(cost, "Headers and constants become executable. ");
    }
    if (page < binary->page_size)
        g_string_append_printf(link, ",-z,max-page-size=%u", (unsigned)page);
    advice->loses_devices =
        page < binary->page_size && !sp_advisee_is_x86(subject) && binary->platform != SP_PLATFORM_ANDROID;
    if (advice->loses_devices) {
        advice->found = sp_table_printf(subject->table, "%s, if no device has those", advice->found);
        g_string_append_printf(cost,
                               "The file no longer loads on a kernel with pages over %u KiB, as some "
                               "servers have. ",
                               (unsigned)page / 1024);
    }
    advice->link = sp_table_printf(subject->table, "%s", link->str);
    advice->cost =
        sp_table_printf(subject->table, "%sPadding costs next to nothing once compressed.", cost->str);
    return advice->saves > SMALL_PAGE / 2;
}

// Without relro the data follows the constants at once, unless it would then touch one page more than it
// must.
static uint64_t gap_without_relro(const sp_facts *facts, gaps old) {
    uint64_t end = old.relro;
    for (sp_id i = 0; i < facts->sections->len; i++) {
        const sp_section *section = sp_facts_section(facts, i);
        if (section->segment)
            end = MAX(end, section->address + section->size);
    }
    uint64_t room = (old.before_relro - old.relro) % SMALL_PAGE;
    return (end - old.relro) % SMALL_PAGE > room ? room : 0;
}

// It takes a protection away, and so is only for files that are small enough to notice.
bool sp_advise_relro_padding(const sp_advisee *subject, sp_advice *advice) {
    enum { LEAST_SHARE = 25 };
    if (!is_laid_out_in_pages(subject) || subject->binary->platform == SP_PLATFORM_ANDROID)
        return false;
    gaps old = find_gaps(subject->facts, subject->binary->page_size);
    if (old.before_relro < LARGEST_ALIGNMENT)
        return false;
    advice->like = sp_unshipped_sizes(subject->facts, SP_KIND_BIT(SP_KIND_PADDING));
    advice->saves = MIN((int64_t)old.before_relro - (int64_t)gap_without_relro(subject->facts, old),
                        sp_section_bytes(subject->facts, "[padding]"));
    advice->found = "padding that lets the relocated constants end on a page boundary";
    advice->link = "-Wl,-z,norelro";
    advice->cost = "Tables of pointers stay writable after loading, which helps an attacker. lld keeps them "
                   "read-only without this padding. Padding costs next to nothing once compressed.";
    return advice->saves > SMALL_PAGE / 4 && advice->saves * LEAST_SHARE > (int64_t)old.relro;
}
