#include "analyzer/facts/naming.h"

bool sp_names_local_functions(const sp_facts *facts) {
    const uint32_t flags = SP_ITEM_FUNCTION | SP_ITEM_GLOBAL | SP_ITEM_NAME_INFERRED;
    for (sp_id id = 0; id < facts->items->len; id++)
        if (sp_facts_item(facts, id)->name && (sp_facts_item(facts, id)->flags & flags) == SP_ITEM_FUNCTION)
            return true;
    return false;
}
