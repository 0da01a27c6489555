// The list has two kinds of line, and this reads no more of CMake than those:
//
//     set(numbers ${floats} int32)
//     infer_ops(Add Mul MODULE name TYPES ${numbers} bool)
#include "frameworks/infer/infer_ops.h"

#include "reducer/plan/data.h"

// `sets` maps "${name}" to an sp_type_set.
static sp_type_set read_types(char *const *words, GHashTable *sets) {
    sp_type_set types = 0;
    for (; *words; words++) {
        const sp_type_set *set = g_hash_table_lookup(sets, *words);
        types |= set ? *set : SP_TYPE_BIT(sp_type_from_name(*words));
    }
    return types;
}

static void read_ops(GHashTable *ops, char *const *words, GHashTable *sets) {
    size_t count = 0;
    while (words[count] && !g_str_equal(words[count], "MODULE") && !g_str_equal(words[count], "TYPES"))
        count++;
    sp_infer_op op = {0};
    char *const *rest = words + count;
    if (g_strcmp0(*rest, "MODULE") == 0) {
        op.module = g_intern_string(rest[1]);
        rest += 2;
    }
    if (*rest)
        op.types = read_types(rest + 1, sets);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(ops, g_strdup(words[i]), g_memdup2(&op, sizeof op));
}

GHashTable *sp_infer_ops(void) {
    GHashTable *ops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) sets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GRegex) command = g_regex_new("^(set|infer_ops)\\(([^)]+)\\)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(command, sp_data_text("runtime/ops.cmake"), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_auto(GStrv) words = g_regex_split_simple("\\s+", parts[2], 0, 0);
        if (g_str_equal(parts[1], "set")) {
            sp_type_set types = read_types(words + 1, sets);
            g_hash_table_insert(sets, g_strdup_printf("${%s}", words[0]), g_memdup2(&types, sizeof types));
        } else {
            read_ops(ops, words, sets);
        }
    }
    return ops;
}
