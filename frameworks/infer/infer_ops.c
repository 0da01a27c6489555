#include "frameworks/infer/infer_ops.h"

#include "reducer/plan/data.h"

static sp_type_set read_types(const cJSON *table, const cJSON *row) {
    sp_type_set types = 0;
    const cJSON *name;
    cJSON_ArrayForEach(name, cJSON_GetObjectItem(row, "types")) {
        const cJSON *set = sp_data_resolve(table, name);
        types |= cJSON_IsArray(set) ? sp_data_types(set) : SP_TYPE_BIT(sp_type_from_name(name->valuestring));
    }
    return types;
}

GHashTable *sp_infer_ops(void) {
    GHashTable *ops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(cJSON) table = sp_data_table("runtime/ops.json");
    const cJSON *row, *name;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "rows")) {
        sp_infer_op op = {.types = read_types(table, row),
                          .module = g_intern_string(sp_data_string(row, "module"))};
        cJSON_ArrayForEach(name, cJSON_GetObjectItem(row, "ops")) {
            g_hash_table_insert(ops, g_strdup(name->valuestring), g_memdup2(&op, sizeof op));
        }
    }
    return ops;
}
