#include "reducer/plan/exports.h"

int64_t sp_export_table_bytes(const sp_facts *facts, sp_id item) {
    sp_sizes sizes = {0};
    for (sp_id i = facts->first_piece[item]; i < facts->first_piece[item + 1]; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        if (piece->kind == SP_KIND_SYMBOLS || strstr(sp_facts_section(facts, piece->section)->name, ".plt"))
            sp_sizes_add_piece(&sizes, piece);
    }
    return sizes.ship;
}

bool sp_exports_jni(const sp_facts *facts) {
    for (sp_id i = 0; i < facts->roots->len; i++)
        if (sp_facts_root(facts, i)->name && g_str_has_prefix(sp_facts_root(facts, i)->name, "Java_"))
            return true;
    return false;
}
