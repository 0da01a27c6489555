#include "analyzer/image/clues.h"
#include "analyzer/image/internal.h"

static const uint8_t *read_bytes(const void *image, uint64_t address, uint64_t length) {
    const sp_region *region = sp_image_region_at(image, address);
    return region && region->role == SP_REGION_ITEMS ? sp_image_bytes(image, address, length) : NULL;
}

static bool find_pointer(const void *image, uint64_t at, uint64_t *to) {
    const sp_pointer *pointer = sp_image_pointer_at(image, at);
    if (!pointer || pointer->width == 0)
        return false;
    *to = sp_image_import_at(image, pointer->to) ? 0 : pointer->to;
    return true;
}

static bool find_function(const void *context, uint64_t *address, sp_function *function) {
    const sp_image *image = context;
    const sp_region *region = sp_image_region_at(image, *address);
    if (region && region->role == SP_REGION_STUBS)
        *address = sp_image_follow(image, *address);
    sp_id item = sp_image_own_item_at(image, *address);
    if (item == SP_NONE || !SP_IMAGE_AT(image, spans, sp_span, item - image->first_item)->code)
        return false;
    sp_code code = sp_image_code_of_span(image, item - image->first_item);
    *function = (sp_function){.bytes = code.bytes, .address = code.address, .size = code.size};
    return code.bytes && code.shift == 0;
}

// The imports with which the C and C++ runtimes throw, unwind or end the program.
static bool never_returns(const void *image, uint64_t address) {
    static const char *const names[] = {"abort",          "__assert_fail",   "__stack_chk_fail",
                                        "__cxa_throw",    "__cxa_rethrow",   "__cxa_end_cleanup",
                                        "_Unwind_Resume", "_ZSt9terminatev", NULL};
    const char *name = sp_image_import_at(image, sp_image_follow(image, address));
    return name &&
           (g_strv_contains(names, name) || (g_str_has_prefix(name, "_ZSt") && strstr(name, "__throw_")));
}

static bool find_relocation(const void *context, uint64_t address, unsigned length, uint64_t *to) {
    const sp_image *image = context;
    sp_id last = sp_address_index_find(&image->pointer_index, address + length - 1);
    const sp_pointer *pointer = last == SP_NONE ? NULL : SP_IMAGE_AT(image, pointers, sp_pointer, last);
    if (!pointer || pointer->at < address || pointer->width == 0)
        return false;
    *to = pointer->to;
    return true;
}

sp_program sp_image_program(const sp_image *image) {
    const sp_binary *binary = &image->input.facts->binary;
    return (sp_program){.cpu = binary->cpu,
                        .windows = sp_binary_is_windows(binary),
                        .fixed = image->machine.fixed || image->machine.wasm,
                        .wasm = image->machine.wasm,
                        .image = image,
                        .read = read_bytes,
                        .pointer_at = find_pointer,
                        .function_at = find_function,
                        .never_returns = never_returns,
                        .relocation_in = image->machine.decoder ? NULL : find_relocation};
}

sp_edge_run *sp_index_edge_runs(const sp_facts *facts) {
    sp_edge_run *runs = g_new0(sp_edge_run, facts->items->len);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        sp_edge_run *run = &runs[sp_facts_edge(facts, id)->from];
        if (run->end == 0)
            *run = (sp_edge_run){.first = id, .end = id};
        run->end += run->end == id;
    }
    return runs;
}
