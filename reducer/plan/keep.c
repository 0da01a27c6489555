#include "reducer/plan/keep.h"

#include <string.h>

sp_opset_set sp_opset_range(int first, int last) {
    sp_opset_set from_first = ~(sp_opset_set)0 << CLAMP(first, 1, SP_OPSET_MAX);
    if (last <= 0 || last >= SP_OPSET_MAX)
        return from_first;
    return from_first & (((sp_opset_set)2 << last) - 1);
}

sp_keeps *sp_keeps_new(void) {
    sp_keeps *keeps = g_new(sp_keeps, 1);
    keeps->list = g_ptr_array_new_with_free_func(g_free);
    keeps->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    keeps->strings = g_string_chunk_new(1024);
    return keeps;
}

void sp_keeps_free(sp_keeps *keeps) {
    g_ptr_array_unref(keeps->list);
    g_hash_table_unref(keeps->by_name);
    g_string_chunk_free(keeps->strings);
    g_free(keeps);
}

sp_keep *sp_keeps_find(const sp_keeps *keeps, const char *op) {
    return g_hash_table_lookup(keeps->by_name, op);
}

bool sp_keeps_add(sp_keeps *keeps, const sp_keep *keep) {
    sp_keep *kept = sp_keeps_find(keeps, keep->op);
    bool is_new = !kept;
    if (is_new) {
        kept = g_new0(sp_keep, 1);
        kept->op = g_string_chunk_insert(keeps->strings, keep->op);
        g_ptr_array_add(keeps->list, kept);
        g_hash_table_insert(keeps->by_name, (char *)kept->op, kept);
    }
    if (is_new || (keep->uses > 0 && kept->uses == 0))
        kept->because = g_string_chunk_insert_const(keeps->strings, keep->because);
    bool grew = is_new || (keep->opsets & ~kept->opsets) || (keep->types & ~kept->types) ||
                (keep->second_types & ~kept->second_types);
    kept->opsets |= keep->opsets;
    kept->types |= keep->types;
    kept->second_types |= keep->second_types;
    kept->uses += keep->uses;
    kept->required |= keep->required;
    return grew;
}

sp_keep sp_keep_of_use(const sp_use *use) {
    sp_type_set types = sp_use_types(use);
    return (sp_keep){.op = use->op,
                     .because = "in the model",
                     .opsets = sp_opset_range(use->version, use->version),
                     .types = types ? types : SP_TYPES_UNKNOWN,
                     .uses = 1,
                     .required = true};
}

static int compare_keeps(const void *a, const void *b) {
    return strcmp((*(sp_keep *const *)a)->op, (*(sp_keep *const *)b)->op);
}

void sp_keeps_sort(sp_keeps *keeps) {
    g_ptr_array_sort(keeps->list, compare_keeps);
}

char *sp_types_text(sp_type_set types, const char *separator) {
    sp_type_names list = sp_type_names_of(types);
    return g_strjoinv(separator, (char **)list.names);
}
