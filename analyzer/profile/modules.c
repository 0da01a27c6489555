#include "analyzer/profile/modules.h"

#include "analyzer/profile/detail.h"

const sp_optional_module *sp_optional_module_at(const sp_profile *profile, sp_id index) {
    const GArray *modules = profile->detail->optional_modules;
    return modules && index < modules->len ? &g_array_index(modules, sp_optional_module, index) : NULL;
}

static sp_id find_module(const sp_profile *profile, const char *name) {
    for (sp_id label = 0; label < sp_profile_label_count(profile, SP_DIM_MODULE); label++)
        if (g_str_equal(sp_profile_label_text(profile, SP_DIM_MODULE, label), name))
            return label;
    return SP_NONE;
}

bool *sp_module_items(const sp_profile *profile, const char *name) {
    sp_id label = find_module(profile, name);
    if (label == SP_NONE)
        return NULL;
    bool *items = g_new0(bool, profile->facts->items->len + 1);
    for (sp_id piece = 0; piece < profile->facts->pieces->len; piece++) {
        sp_id item = sp_facts_piece(profile->facts, piece)->item;
        if (item != SP_NONE && sp_profile_label(profile, SP_DIM_MODULE, piece) == label)
            items[item] = true;
    }
    return items;
}

bool sp_module_is_guessed(const sp_profile *profile, sp_id item) {
    sp_profile_label_count(profile, SP_DIM_MODULE); // Labels the modules, if that is yet to be done.
    return profile->detail->module_guessed[item];
}
