#include "analyzer/profile/rules/rules.h"

#include "support/json.h"
#include "support/spelling.h"

enum { FORMAT = 1, MAX_PATTERNS = 2000, MAX_COLUMN = 16 };

static const struct {
    const char *key;
    sp_pattern_kind kind;
    bool glob;
} tests[SP_TEST_COUNT] = {
    [SP_TEST_SYMBOL] = {.key = "symbol", .kind = SP_PATTERN_SYMBOL},
    [SP_TEST_MANGLED] = {.key = "mangled", .kind = SP_PATTERN_MANGLED},
    [SP_TEST_TEXT] = {.key = "text", .kind = SP_PATTERN_TEXT},
    [SP_TEST_NAMESPACE] = {.key = "namespace", .kind = SP_PATTERN_TEXT, .glob = true},
    [SP_TEST_SOURCE] = {.key = "source", .kind = SP_PATTERN_TEXT, .glob = true},
    [SP_TEST_OBJECT] = {.key = "object", .kind = SP_PATTERN_TEXT, .glob = true},
    [SP_TEST_OP] = {.key = "op", .kind = SP_PATTERN_TEXT, .glob = true},
};

static void clear_tests(GPtrArray **lists) {
    for (sp_test test = 0; test < SP_TEST_COUNT; test++)
        g_clear_pointer(&lists[test], g_ptr_array_unref);
}

static void clear_module(void *module) {
    clear_tests(((sp_module_rule *)module)->tests);
}

static void clear_optional_module(void *module) {
    g_ptr_array_unref(((sp_optional_rule *)module)->variants);
}

static void clear_registration(void *rule) {
    g_clear_pointer(&((sp_registration_rule *)rule)->type_codes, g_array_unref);
}

sp_rules *sp_rules_new(void) {
    sp_rules rules = {
        .names = g_ptr_array_new(),
        .roots = g_ptr_array_new(),
        .registrations = g_array_new(false, true, sizeof(sp_registration_rule)),
        .modules = g_array_new(false, true, sizeof(sp_module_rule)),
        .optional_modules = g_array_new(false, true, sizeof(sp_optional_rule)),
        .types = g_hash_table_new(g_str_hash, g_str_equal),
        .domains = g_hash_table_new(g_str_hash, g_str_equal),
        .containers = g_ptr_array_new(),
        .patterns = g_ptr_array_new_with_free_func((GDestroyNotify)sp_pattern_free),
        .documents = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete),
    };
    g_ptr_array_add(rules.names, NULL);
    g_array_set_clear_func(rules.registrations, clear_registration);
    g_array_set_clear_func(rules.modules, clear_module);
    g_array_set_clear_func(rules.optional_modules, clear_optional_module);
    return g_memdup2(&rules, sizeof rules);
}

void sp_rules_free(sp_rules *rules) {
    if (!rules)
        return;
    clear_tests(rules->detect);
    g_ptr_array_unref(rules->names);
    g_ptr_array_unref(rules->roots);
    g_array_unref(rules->registrations);
    g_array_unref(rules->modules);
    g_array_unref(rules->optional_modules);
    g_hash_table_unref(rules->types);
    g_hash_table_unref(rules->domains);
    g_ptr_array_unref(rules->containers);
    g_ptr_array_unref(rules->patterns);
    g_ptr_array_unref(rules->documents);
    g_free(rules);
}

bool sp_rules_check(const sp_rules *rules, GError **error) {
    for (guint i = 0; i < rules->patterns->len; i++)
        if (!sp_pattern_check(rules->patterns->pdata[i], error))
            return false;
    return true;
}

// ---- Values. Each of these leaves its result alone if the key is absent.

#define MEMBER(object, key) cJSON_GetObjectItemCaseSensitive(object, key)

static bool read_string(const cJSON *object, const char *key, const char **value, GError **error) {
    const cJSON *member = MEMBER(object, key);
    if (member && (!cJSON_IsString(member) || !member->valuestring[0]))
        return sp_fail(error, "\"%s\" must be a string that is not empty", key);
    if (member)
        *value = member->valuestring;
    return true;
}

static bool read_flag(const cJSON *object, const char *key, bool *value, GError **error) {
    const cJSON *member = MEMBER(object, key);
    if (member && !cJSON_IsBool(member))
        return sp_fail(error, "\"%s\" must be true or false", key);
    if (member)
        *value = cJSON_IsTrue(member);
    return true;
}

// One string, or a list of them.
static bool read_strings(const cJSON *object, const char *key, GPtrArray *strings, GError **error) {
    const cJSON *member = MEMBER(object, key);
    bool list = cJSON_IsArray(member);
    for (const cJSON *value = list ? member->child : member; value; value = list ? value->next : NULL) {
        if (!cJSON_IsString(value) || !value->valuestring[0])
            return sp_fail(error, "\"%s\" must be a string that is not empty, or a list of such strings",
                           key);
        g_ptr_array_add(strings, value->valuestring);
    }
    return true;
}

static sp_pattern *compile(sp_rules *rules, const char *text, sp_pattern_kind kind, bool glob,
                           GError **error) {
    if (rules->patterns->len == MAX_PATTERNS) {
        sp_set_error(error, "there are more than %d patterns", MAX_PATTERNS);
        return NULL;
    }
    if (strlen(text) > SP_MAX_PATTERN_LENGTH) {
        sp_set_error(error, "a pattern is longer than %d bytes", SP_MAX_PATTERN_LENGTH);
        return NULL;
    }
    sp_pattern *pattern = glob ? sp_pattern_new_glob(text, kind) : sp_pattern_new(text, kind, error);
    if (pattern)
        g_ptr_array_add(rules->patterns, pattern);
    return pattern;
}

static bool read_regex(sp_rules *rules, const cJSON *object, const char *key, sp_pattern_kind kind,
                       sp_pattern **pattern, GError **error) {
    const char *text = NULL;
    if (!read_string(object, key, &text, error))
        return false;
    return !text || (*pattern = compile(rules, text, kind, false, error));
}

static bool read_patterns(sp_rules *rules, const cJSON *object, const char *key, sp_pattern_kind kind,
                          bool glob, GPtrArray **patterns, GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    if (!read_strings(object, key, texts, error))
        return false;
    for (guint i = 0; i < texts->len; i++) {
        sp_pattern *pattern = compile(rules, texts->pdata[i], kind, glob, error);
        if (!pattern)
            return false;
        *patterns = *patterns ? *patterns : g_ptr_array_new();
        g_ptr_array_add(*patterns, pattern);
    }
    return true;
}

static bool read_tests(sp_rules *rules, const cJSON *object, GPtrArray **lists, GError **error) {
    bool any = false;
    for (sp_test test = 0; test < SP_TEST_COUNT; test++) {
        if (!read_patterns(rules, object, tests[test].key, tests[test].kind, tests[test].glob, &lists[test],
                           error))
            return false;
        any |= lists[test] != NULL;
    }
    return any || sp_fail(error, "there is nothing to match; add \"symbol\", for example");
}

// ---- Sections

static bool has_group(const sp_pattern *pattern, const char *name) {
    return sp_pattern_has_group(pattern, name) ||
           (g_str_equal(name, "op") &&
            (sp_pattern_has_group(pattern, "op_and_more") || sp_pattern_has_group(pattern, "more_and_op")));
}

static bool check_op_template(const sp_registration_rule *rule, GError **error) {
    const sp_pattern *pattern = rule->name ? rule->name : rule->text;
    if (!pattern)
        return true;
    if (!rule->op && !has_group(pattern, "op"))
        return sp_fail(error, "\"%s\" has no group (?<op>...), and there is no \"op\"",
                       sp_pattern_source(pattern));
    for (const char *at = rule->op; at && (at = strchr(at, '{')); at++) {
        g_autofree char *group = g_strndup(at + 1, strcspn(at + 1, "}"));
        if (!strchr(at, '}') || !has_group(pattern, group))
            return sp_fail(error, "\"op\" uses {%s}, but the pattern has no such group", group);
    }
    return true;
}

static const char *const finder_names[SP_FINDER_COUNT] = {[SP_FINDER_SYMBOL] = "symbol",
                                                          [SP_FINDER_TABLE] = "table",
                                                          [SP_FINDER_CALL] = "call",
                                                          [SP_FINDER_ARGUMENTS] = "arguments",
                                                          [SP_FINDER_FACTORY] = "factory"};

// Without "finder", the other keys tell.
static bool read_finder(const cJSON *object, sp_finder_kind *finder, GError **error) {
    int patterns = !!MEMBER(object, "symbol") + !!MEMBER(object, "mangled") + !!MEMBER(object, "text");
    if (patterns > 1 || (patterns == 0 && !MEMBER(object, "arguments")))
        return sp_fail(error, "give one of \"symbol\", \"mangled\" and \"text\"");
    const char *name = MEMBER(object, "text") ? "table" : "symbol";
    if (MEMBER(object, "arguments"))
        name = "arguments";
    if (!read_string(object, "finder", &name, error))
        return false;
    for (*finder = 0; *finder < SP_FINDER_COUNT; ++*finder)
        if (g_str_equal(name, finder_names[*finder]))
            return true;
    return sp_fail(
        error, "\"finder\" must be \"symbol\", \"table\", \"call\", \"arguments\" or \"factory\", not \"%s\"",
        name);
}

static bool check_finder_keys(const cJSON *object, sp_finder_kind finder, GError **error) {
    static const struct {
        const char *key;
        sp_finder_kind finder;
    } own_keys[] = {
        {.key = "symbol", .finder = SP_FINDER_SYMBOL},
        {.key = "mangled", .finder = SP_FINDER_SYMBOL},
        {.key = "domain_text", .finder = SP_FINDER_TABLE},
        {.key = "marker_text", .finder = SP_FINDER_TABLE},
        {.key = "name_column", .finder = SP_FINDER_TABLE},
        {.key = "placeholder", .finder = SP_FINDER_TABLE},
        {.key = "only_by_table", .finder = SP_FINDER_TABLE},
        {.key = "stored_versions", .finder = SP_FINDER_TABLE},
        {.key = "typed_class", .finder = SP_FINDER_FACTORY},
        {.key = "registrar", .finder = SP_FINDER_CALL},
        {.key = "helper_of", .finder = SP_FINDER_SYMBOL},
        {.key = "arguments", .finder = SP_FINDER_ARGUMENTS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(own_keys); i++)
        if (MEMBER(object, own_keys[i].key) && own_keys[i].finder != finder)
            return sp_fail(error, "\"%s\" goes only with \"finder\": \"%s\"", own_keys[i].key,
                           finder_names[own_keys[i].finder]);
    if (finder == SP_FINDER_SYMBOL && MEMBER(object, "text"))
        return sp_fail(error, "\"finder\": \"symbol\" takes \"symbol\" or \"mangled\", not \"text\"");
    if (finder != SP_FINDER_TABLE && !MEMBER(object, "typed_class") != !MEMBER(object, "type_codes"))
        return sp_fail(
            error,
            "\"type_codes\" goes only with \"finder\": \"table\", or with \"typed_class\", which needs it");
    if (finder == SP_FINDER_FACTORY && !MEMBER(object, "text"))
        return sp_fail(error, "\"finder\": \"factory\" needs \"text\"");
    if (finder == SP_FINDER_CALL && !MEMBER(object, "registrar"))
        return sp_fail(error, "\"finder\": \"call\" needs \"registrar\"");
    return true;
}

static bool read_name_column(const cJSON *object, int *column, GError **error) {
    bool just_before = false;
    if (!read_flag(object, "text_in_row", &just_before, error))
        return false;
    const cJSON *member = MEMBER(object, "name_column");
    if (!member) {
        *column = just_before ? -1 : 0;
        return true;
    }
    *column = member->valueint;
    if (!cJSON_IsNumber(member) || member->valuedouble != *column || *column < -MAX_COLUMN ||
        *column > MAX_COLUMN)
        return sp_fail(error, "\"name_column\" must be a whole number from -%d to %d", MAX_COLUMN,
                       MAX_COLUMN);
    return true;
}

static bool read_empty_row(const cJSON *object, sp_empty_row *row, GError **error) {
    static const char *const names[SP_EMPTY_ROW_COUNT] = {[SP_EMPTY_ROW_NULL] = "null",
                                                          [SP_EMPTY_ROW_FIRST] = "first",
                                                          [SP_EMPTY_ROW_NEIGHBOUR] = "neighbour",
                                                          [SP_EMPTY_ROW_NO_CALL] = "no call",
                                                          [SP_EMPTY_ROW_RENAMED] = "renamed"};
    const cJSON *member = MEMBER(object, "empty_row");
    if (g_strcmp0(cJSON_GetStringValue(member), "renamed") == 0 && !MEMBER(object, "name_column"))
        return sp_fail(error, "\"empty_row\": \"renamed\" needs \"name_column\"");
    for (*row = 0; *row < SP_EMPTY_ROW_COUNT; ++*row)
        if (member ? names[*row] && g_strcmp0(cJSON_GetStringValue(member), names[*row]) == 0 : !names[*row])
            return true;
    return sp_fail(
        error,
        "\"empty_row\" must be \"null\", \"first\", \"neighbour\", \"renamed\" or \"no call\", in quotes");
}

static bool fail_on_type(const char *key, const char *name, GError **error) {
    sp_type_names known = sp_type_names_of(SP_EVERY_TYPE);
    g_autofree char *hint = sp_spelling_hint(name, known.names);
    return sp_fail(error, "\"%s\": unknown type \"%s\"%s", key, name, hint);
}

// The list starts with the type whose code is 1.
// Whether it is a list of strings that are not empty.
static bool is_list_of_names(const cJSON *list, bool gaps_too) {
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, list) {
        if (cJSON_IsString(entry) ? !entry->valuestring[0] : !(gaps_too && cJSON_IsNull(entry)))
            return false;
    }
    return cJSON_IsArray(list);
}

static bool read_type_codes(const cJSON *object, GArray **codes, GError **error) {
    const cJSON *names = MEMBER(object, "type_codes"), *name = NULL;
    if (names && !is_list_of_names(names, true))
        return sp_fail(error, "\"type_codes\" must be a list of types, with null for a code that is none");
    g_autoptr(GArray) types = g_array_set_size(g_array_new(false, true, sizeof(sp_type)), 1);
    cJSON_ArrayForEach(name, names) {
        sp_type type = name->valuestring ? sp_type_from_name(name->valuestring) : SP_TYPE_UNKNOWN;
        if (name->valuestring && type == SP_TYPE_UNKNOWN)
            return fail_on_type("type_codes", name->valuestring, error);
        g_array_append_val(types, type);
    }
    *codes = types->len > 1 ? g_steal_pointer(&types) : NULL;
    return true;
}

static bool read_roles(const cJSON *object, sp_registration_rule *rule, GError **error) {
    static const char *const names[SP_ROLE_COUNT] = {[SP_ROLE_OTHER] = "other",
                                                     [SP_ROLE_OP] = "op",
                                                     [SP_ROLE_KERNEL] = "kernel",
                                                     [SP_ROLE_FIRST] = "first",
                                                     [SP_ROLE_LAST] = "last"};
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    if (!read_strings(object, "arguments", words, error))
        return false;
    if (words->len > SP_MOST_ROLES)
        return sp_fail(error, "\"arguments\" may list at most %d", SP_MOST_ROLES);
    unsigned counts[SP_ROLE_COUNT] = {0};
    for (guint i = 0; i < words->len; i++) {
        sp_role role = 0;
        while (role < SP_ROLE_COUNT && !g_str_equal(words->pdata[i], names[role]))
            role++;
        if (role == SP_ROLE_COUNT)
            return sp_fail(
                error,
                "\"arguments\" takes \"op\", \"kernel\", \"first\", \"last\" and \"other\", not \"%s\"",
                (char *)words->pdata[i]);
        rule->roles[rule->role_count++] = role;
        counts[role]++;
    }
    return rule->finder != SP_FINDER_ARGUMENTS || (counts[SP_ROLE_OP] == 1 && counts[SP_ROLE_KERNEL] > 0) ||
           sp_fail(error, "\"arguments\" must list one \"op\" and at least one \"kernel\"");
}

static bool read_helper_of(const cJSON *object, const cJSON **helper_of, GError **error) {
    *helper_of = MEMBER(object, "helper_of");
    bool ok = !*helper_of || cJSON_IsObject(*helper_of);
    const cJSON *ops = NULL;
    cJSON_ArrayForEach(ops, *helper_of) {
        ok &= is_list_of_names(ops, false);
    }
    return ok || sp_fail(error, "\"helper_of\" must be an object, {...}, whose values are lists of ops");
}

static bool read_registration(sp_rules *rules, const cJSON *object, GError **error) {
    static const char *const keys[] = {
        "finder",      "symbol",      "mangled",     "text",        "domain_text",   "marker_text",
        "name_column", "text_in_row", "placeholder", "registrar",   "from",          "op",
        "variant",     "row_stays",   "empty_row",   "by_referrer", "only_by_table", "stored_versions",
        "type_codes",  "arguments",   "helper_of",   "typed_class", "comment",       NULL};
    sp_registration_rule rule = {0};
    if (!sp_json_check_keys(object, keys, error) || !read_finder(object, &rule.finder, error) ||
        !check_finder_keys(object, rule.finder, error))
        return false;
    if (!read_regex(rules, object, "symbol", SP_PATTERN_SYMBOL, &rule.name, error) ||
        !read_regex(rules, object, "mangled", SP_PATTERN_MANGLED, &rule.name, error) ||
        !read_regex(rules, object, "text", SP_PATTERN_TEXT, &rule.text, error) ||
        !read_regex(rules, object, "domain_text", SP_PATTERN_TEXT, &rule.domain, error) ||
        !read_regex(rules, object, "marker_text", SP_PATTERN_TEXT, &rule.marker, error) ||
        !read_regex(rules, object, "registrar", SP_PATTERN_SYMBOL, &rule.registrar, error) ||
        !read_regex(rules, object, "typed_class", SP_PATTERN_MANGLED, &rule.typed_class, error) ||
        !read_regex(rules, object, "from", SP_PATTERN_SYMBOL, &rule.from, error) ||
        !read_string(object, "op", &rule.op, error) ||
        !read_string(object, "variant", &rule.variant, error) ||
        !read_name_column(object, &rule.name_column, error) ||
        !read_flag(object, "placeholder", &rule.has_placeholder, error) ||
        !read_flag(object, "row_stays", &rule.row_stays, error) ||
        !read_empty_row(object, &rule.empty_row, error) ||
        !read_flag(object, "by_referrer", &rule.by_referrer, error) ||
        !read_flag(object, "only_by_table", &rule.only_by_table, error) ||
        !read_flag(object, "stored_versions", &rule.stored_versions, error) ||
        !read_roles(object, &rule, error) || !read_helper_of(object, &rule.helper_of, error) ||
        !check_op_template(&rule, error) || !read_type_codes(object, &rule.type_codes, error))
        return false;
    rule.by_referrer &= rule.finder == SP_FINDER_SYMBOL;
    g_array_append_val(rules->registrations, rule);
    return true;
}

static bool read_module(sp_rules *rules, const cJSON *object, GError **error) {
    static const char *const keys[] = {"name",   "symbol", "mangled",  "text", "namespace", "source",
                                       "object", "op",     "fallback", "weak", "comment",   NULL};
    g_array_set_size(rules->modules, rules->modules->len + 1);
    sp_module_rule *rule = &g_array_index(rules->modules, sp_module_rule, rules->modules->len - 1);
    return sp_json_check_keys(object, keys, error) && read_string(object, "name", &rule->name, error) &&
           (rule->name || sp_fail(error, "\"name\" is missing")) &&
           read_flag(object, "fallback", &rule->is_fallback, error) &&
           read_flag(object, "weak", &rule->is_weak, error) && read_tests(rules, object, rule->tests, error);
}

// Any one of its tests is enough, so each becomes a module rule of its own.
static bool read_optional_module(sp_rules *rules, const cJSON *object, GError **error) {
    static const char *const keys[] = {"name",      "variant", "symbol", "mangled", "text",
                                       "namespace", "source",  "object", "comment", NULL};
    sp_optional_rule module = {.variants = g_ptr_array_new()};
    bool ok = sp_json_check_keys(object, keys, error) && read_string(object, "name", &module.name, error) &&
              (module.name || sp_fail(error, "\"name\" is missing")) &&
              read_strings(object, "variant", module.variants, error);
    g_array_append_val(rules->optional_modules, module);
    guint first_rule = rules->modules->len;
    for (sp_test test = 0; ok && test < SP_TEST_COUNT; test++) {
        sp_module_rule rule = {.name = module.name, .is_optional = true};
        ok = read_patterns(rules, object, tests[test].key, tests[test].kind, tests[test].glob,
                           &rule.tests[test], error);
        if (rule.tests[test])
            g_array_append_val(rules->modules, rule);
    }
    if (ok && module.variants->len == 0 && rules->modules->len == first_rule)
        return sp_fail(error, "there is nothing to match; add \"symbol\", for example");
    return ok;
}

static bool read_list(sp_rules *rules, const cJSON *document, const char *key,
                      bool (*read)(sp_rules *, const cJSON *, GError **), GError **error) {
    const cJSON *list = MEMBER(document, key), *entry = NULL;
    if (list && !cJSON_IsArray(list))
        return sp_fail(error, "\"%s\" must be a list, [...]", key);
    unsigned number = 0;
    cJSON_ArrayForEach(entry, list) {
        number++;
        if (!read(rules, entry, error)) {
            g_prefix_error(error, "entry %u of \"%s\": ", number, key);
            return false;
        }
    }
    return true;
}

static bool read_detect(sp_rules *rules, const cJSON *object, GError **error) {
    static const char *const keys[] = {"symbol", "mangled", "text", NULL};
    if (!object ||
        (sp_json_check_keys(object, keys, error) && read_tests(rules, object, rules->detect, error)))
        return true;
    g_prefix_error(error, "\"detect\": ");
    return false;
}

static bool read_spellings(const cJSON *document, const char *key, bool of_types, GHashTable *into,
                           GError **error) {
    const cJSON *table = MEMBER(document, key), *entry = NULL;
    if (table && !cJSON_IsObject(table))
        return sp_fail(error, "\"%s\" must be an object, {...}", key);
    cJSON_ArrayForEach(entry, table) {
        if (!cJSON_IsString(entry))
            return sp_fail(error, "\"%s\": the value of \"%s\" must be a string", key, entry->string);
        sp_type type = sp_type_from_name(entry->valuestring);
        if (of_types && type == SP_TYPE_UNKNOWN)
            return fail_on_type(key, entry->valuestring, error);
        if (!g_hash_table_contains(into, entry->string))
            g_hash_table_insert(into, entry->string, of_types ? GUINT_TO_POINTER(type) : entry->valuestring);
    }
    return true;
}

static bool read_predictable(const cJSON *document, sp_rules *rules, GError **error) {
    bool predictable = true;
    if (!read_flag(document, "predictable", &predictable, error))
        return false;
    rules->hidden_calls |= !predictable;
    return true;
}

static int fallbacks_last(const void *left, const void *right) {
    return ((const sp_module_rule *)left)->is_fallback - ((const sp_module_rule *)right)->is_fallback;
}

// Reads the lists. With registrations, they describe a framework; without, they add to any.
static bool read_entries(sp_rules *rules, const cJSON *document, GError **error) {
    guint first_registration = rules->registrations->len, first_module = rules->modules->len;
    const char *name = NULL;
    if (!read_string(document, "name", &name, error) ||
        !read_list(rules, document, "registrations", read_registration, error) ||
        !read_list(rules, document, "optional_modules", read_optional_module, error) ||
        !read_list(rules, document, "modules", read_module, error))
        return false;
    const cJSON *op_codes = MEMBER(document, "op_codes");
    if (op_codes && !is_list_of_names(op_codes, true))
        return sp_fail(error, "\"op_codes\" must be a list of names, with null for a code that is no op");
    for (guint i = first_registration; i < rules->registrations->len; i++) {
        sp_registration_rule *rule = &g_array_index(rules->registrations, sp_registration_rule, i);
        rule->framework = name;
        rule->op_codes = op_codes;
        if (!rule->name && !rule->text && !op_codes)
            return sp_fail(error, "\"arguments\" needs \"op_codes\" or \"text\", to tell the op");
    }
    for (guint i = first_module; rules->registrations->len > first_registration && i < rules->modules->len;
         i++)
        g_array_index(rules->modules, sp_module_rule, i).framework = name;
    g_array_sort(rules->modules, fallbacks_last);
    if (name && first_registration == 0) // A name before this one was of rules that only add.
        g_ptr_array_remove_range(rules->names, 0, rules->names->len - 1);
    if (name)
        g_ptr_array_insert(rules->names, (int)rules->names->len - 1, (char *)name);
    return true;
}

bool sp_rules_add(sp_rules *rules, const char *text, GError **error) {
    static const char *const keys[] = {"format",
                                       "name",
                                       "comment",
                                       "detect",
                                       "roots",
                                       "types",
                                       "domains",
                                       "containers",
                                       "predictable",
                                       "op_names",
                                       "type_objects",
                                       "registrations",
                                       "modules",
                                       "optional_modules",
                                       "default_domain",
                                       "op_codes",
                                       NULL};
    cJSON *document = sp_json_parse(text, error);
    if (!document)
        return false;
    g_ptr_array_add(rules->documents, document);
    const cJSON *format = MEMBER(document, "format");
    if (format && (!cJSON_IsNumber(format) || format->valuedouble != FORMAT))
        return sp_fail(error, "\"format\" must be the number %d; are these rules for a newer sizeprof?",
                       FORMAT);
    return sp_json_check_keys(document, keys, error) && read_predictable(document, rules, error) &&
           read_detect(rules, MEMBER(document, "detect"), error) &&
           (rules->roots->len > 0 ||
            read_patterns(rules, document, "roots", SP_PATTERN_SYMBOL, true, &rules->roots, error)) &&
           read_regex(rules, document, "op_names", SP_PATTERN_TEXT, &rules->op_names, error) &&
           read_regex(rules, document, "type_objects", SP_PATTERN_MANGLED, &rules->type_objects, error) &&
           read_spellings(document, "types", true, rules->types, error) &&
           read_spellings(document, "domains", false, rules->domains, error) &&
           read_string(document, "default_domain", &rules->default_domain, error) &&
           read_strings(document, "containers", rules->containers, error) &&
           read_entries(rules, document, error);
}
