// Turns the groups of a registration rule's match into an op, its types and its versions.
#include "analyzer/profile/finders/finders.h"
#include "analyzer/profile/rules/type_names.h"

enum { MAX_OP_NAME = 256 };

static int fetch_version(const sp_captures *groups, const char *name) {
    g_autofree char *digits = sp_captures_get(groups, name);
    guint64 version = 0;
    return digits && g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT, &version, NULL) ? (int)version : 0;
}

void sp_list_op_names(sp_kernel_search *search) {
    g_auto(sp_subject) text = {0};
    for (sp_id item = 0; search->rules->op_names && item < search->facts->items->len; item++) {
        g_autoptr(sp_captures) groups = NULL;
        sp_subject_set(&text, sp_facts_item(search->facts, item)->text);
        char *op =
            sp_pattern_match(search->rules->op_names, &text, &groups) ? sp_captures_get(groups, "op") : NULL;
        if (op)
            g_hash_table_add(search->op_names, op);
    }
}

// Where a name joins an op and its overload with the same underscores that they hold, only the list of ops
// can part them: "max_dim" is an overload of max, and "max_pool2d" is not. These return the longest op.
static char *op_at_start(GHashTable *ops, const char *words) {
    g_autofree char *op = g_strdup(words);
    while (!g_hash_table_contains(ops, op)) {
        char *last_word = strrchr(op, '_');
        if (!last_word)
            return NULL;
        *last_word = '\0';
    }
    return g_steal_pointer(&op);
}

static char *op_at_end(GHashTable *ops, const char *words) {
    while (!g_hash_table_contains(ops, words)) {
        words = strchr(words, '_');
        if (!words)
            return NULL;
        words++;
    }
    return g_strdup(words);
}

static char *fetch_op(const sp_kernel_search *search, const sp_captures *groups) {
    char *op = sp_captures_get(groups, "op");
    if (op)
        return op;
    g_autofree char *starts = sp_captures_get(groups, "op_and_more"),
                    *ends = sp_captures_get(groups, "more_and_op");
    const char *words = starts ? starts : ends;
    if (!words || g_hash_table_size(search->op_names) == 0)
        return g_strdup(words);
    if (strlen(words) > MAX_OP_NAME)
        return NULL;
    return starts ? op_at_start(search->op_names, words) : op_at_end(search->op_names, words);
}

static bool append_op(const sp_kernel_search *search, const char *template, const sp_captures *groups,
                      GString *op) {
    for (const char *at = template; *at; at++) {
        if (*at != '{') {
            g_string_append_c(op, *at);
            continue;
        }
        g_autofree char *name = g_strndup(at + 1, strcspn(at + 1, "}"));
        g_autofree char *text =
            g_str_equal(name, "op") ? fetch_op(search, groups) : sp_captures_get(groups, name);
        if (!text && g_str_equal(name, "op"))
            return false;
        g_string_append(op, text ? text : "");
        at += strlen(name) + 1;
    }
    return op->len > 0;
}

static bool is_listed(const cJSON *ops, const char *op) {
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, ops) {
        if (g_strcmp0(entry->valuestring, op) == 0)
            return true;
    }
    return false;
}

static const char *keep(GStringChunk *strings, const char *text) {
    return text ? g_string_chunk_insert_const(strings, text) : NULL;
}

bool sp_kernel_describe(const sp_kernel_search *search, const sp_captures *groups, const char *domain,
                        GStringChunk *strings, sp_kernel *kernel) {
    g_autofree char *own_domain = sp_captures_get(groups, "domain"), *types = sp_captures_get(groups, "type");
    g_autofree char *variant = sp_captures_get(groups, "variant");
    domain = own_domain ? own_domain : domain;
    const char *translated = domain ? g_hash_table_lookup(search->rules->domains, domain) : "";
    g_autoptr(GString) op = g_string_new(translated ? translated : domain);
    g_string_append(op, op->len ? ":" : "");
    if (!append_op(search, kernel->rule->op ? kernel->rule->op : "{op}", groups, op))
        return false;
    // Where ops have codes, a symbol that only looks like a kernel's must not add one.
    const sp_registration_rule *rule = kernel->rule;
    if (rule->op_codes && rule->finder == SP_FINDER_SYMBOL && !rule->op &&
        !is_listed(rule->op_codes, op->str))
        return false;
    kernel->op = keep(strings, op->str);
    sp_registration *found = &kernel->registration;
    found->framework = kernel->rule->framework;
    found->type_suffix = keep(strings, types);
    found->type = types ? sp_types_in_suffix(search->rules, types, &found->types) : SP_TYPE_UNKNOWN;
    found->variant = variant ? keep(strings, variant) : kernel->rule->variant;
    found->first_version = fetch_version(groups, "first");
    found->last_version = fetch_version(groups, "last");
    return true;
}
