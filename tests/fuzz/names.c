// Symbol names, in each way that they are read.
// Seeds: \.name:
#include "analyzer/profile/names/go_names.h"
#include "analyzer/profile/names/made_up_names.h"
#include "analyzer/profile/rules/type_names.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *name = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GString) text = g_string_new(NULL);
    for (sp_name_form form = 0; form < SP_NAME_FORM_COUNT; form++)
        sp_name_print(name, form, text);
    sp_name_scope(name, text);
    sp_go_package(name, text);
    REQUIRE(size > 0 || !sp_name_is_made_up(name));
    g_autoptr(sp_rules) rules = sp_rules_new();
    sp_type_set types = 0;
    REQUIRE(sp_name_base_length(name) <= size);
    REQUIRE(sp_type_in_name(rules, name, true).first < SP_MAX_TYPES);
    REQUIRE(!sp_types_in_suffix(rules, name, &types) == !types);
    return 0;
}
