// ONNX Runtime's config names ops by domain and opset. An op that has a "type processor" may also name the
// types of one or two of its tensors; those hold for all its opsets, and the last mention wins.
#include "frameworks/onnxruntime/route.h"
#include "reducer/plan/closure.h"
#include "support/order.h"

#include <string.h>

#define ONE_HOT "OneHot"

static const cJSON *find_processor(const cJSON *table, const char *op) {
    const cJSON *processor;
    cJSON_ArrayForEach(processor, cJSON_GetObjectItem(table, "type_processors")) {
        if (sp_data_contains(cJSON_GetObjectItem(processor, "ops"), op))
            return processor;
    }
    return NULL;
}

bool sp_ort_tracks_types(const cJSON *table, const char *op) {
    return find_processor(table, op) != NULL;
}

// A tensor is named as "input 1" or "output 0".
static bool is_input(const char *tensor) {
    return g_str_has_prefix(tensor, "input");
}

static unsigned tensor_index(const char *tensor) {
    return (unsigned)g_ascii_digit_value(tensor[strlen(tensor) - 1]);
}

static sp_type_set types_of_tensor(const sp_use *use, const char *tensor) {
    if (!tensor)
        return 0;
    return (is_input(tensor) ? sp_use_input_types : sp_use_output_types)(use, tensor_index(tensor));
}

// Before opset 10, Slice has its indices as attributes.
static int first_opset_with_second(const char *op) {
    return g_str_equal(op, "Slice") ? 10 : 0;
}

sp_keep sp_ort_keep_of_use(const cJSON *table, const sp_use *use) {
    sp_keep keep = sp_keep_of_use(use);
    const cJSON *processor = find_processor(table, use->op);
    if (!processor)
        return keep;
    sp_type_set types = types_of_tensor(use, sp_data_string(processor, "types"));
    keep.types = types ? types : SP_TYPES_UNKNOWN;
    bool has_second = use->version == 0 || use->version >= first_opset_with_second(use->op);
    keep.second_types = has_second ? types_of_tensor(use, sp_data_string(processor, "second_types")) : 0;
    return keep;
}

static bool can_name(sp_type_set types) {
    for (sp_type type = SP_TYPE_UNKNOWN; type < SP_MAX_TYPES; type++)
        if ((types & SP_TYPE_BIT(type)) && !sp_ort_type_name(type))
            return false;
    return true;
}

// NULL unless the set is one type, with a name, that runs as it is.
static const char *name_single_type(sp_type_set types) {
    if (__builtin_popcountll(types) != 1 || types == SP_TYPE_BIT(SP_TYPE_FLOAT16))
        return NULL;
    return sp_ort_type_name((sp_type)__builtin_ctzll(types));
}

static GHashTable *find_one_hot_types(const sp_model_op *op) {
    g_autoptr(GHashTable) triples = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < op->uses->len; i++) {
        const char *indices = name_single_type(sp_use_input_types(op->uses->pdata[i], 0));
        const char *depth = name_single_type(sp_use_input_types(op->uses->pdata[i], 1));
        const char *values = name_single_type(sp_use_input_types(op->uses->pdata[i], 2));
        if (!indices || !depth || !values)
            return NULL;
        g_hash_table_add(triples, g_strjoin(",", indices, values, depth, NULL));
    }
    return g_steal_pointer(&triples);
}

// Some kernels run another op's code, which has only that op's types: ConcatFromSequence copies through
// Concat. An owner that the config does not name keeps all its types anyway. Types hold for the whole build,
// so the two ops may come from different models.
void sp_ort_add_lending_rules(GPtrArray *rules, const cJSON *table, const GPtrArray *providers) {
    const cJSON *loan;
    cJSON_ArrayForEach(loan, cJSON_GetObjectItem(table, "borrowed_types")) {
        const cJSON *borrowers = cJSON_GetObjectItem(loan, "by");
        sp_op_rule *rule = sp_op_rules_add(rules, "borrowed types");
        sp_op_names_append(sp_op_rule_add_condition(rule), borrowers);
        g_ptr_array_add(rule->widens, (char *)sp_data_string(loan, "owner"));
        rule->types = sp_data_types(cJSON_GetObjectItem(loan, "types"));
        if (cJSON_HasObjectItem(loan, "any_tensor"))
            g_ptr_array_add(rule->types_of, "*");
        else if (!rule->types)
            sp_op_names_append(rule->types_of, borrowers);
    }
    // A provider that prefers another layout has transposes put around its nodes, at any level.
    if (providers->len > 0) {
        sp_op_rule *rule = sp_op_rules_add(rules, "layout of a provider");
        g_ptr_array_add(rule->widens, "Transpose");
        g_ptr_array_add(rule->types_of, "*");
    }
}

void sp_ort_settle_types(sp_ort_route *route) {
    const sp_plan *plan = route->plan;
    g_autoptr(GPtrArray) rules = sp_op_rules_new();
    sp_ort_add_lending_rules(rules, route->table, route->providers);
    sp_close_over_rules(plan->selection.ops, rules,
                        &(sp_closure_setting){.tensor_types = route->tensor_types});
    const sp_model_op *one_hot = sp_models_find_op(plan->goal.models, ONE_HOT);
    if (one_hot && !sp_plan_keeps_all_types(plan) &&
        can_name(sp_keeps_find(plan->selection.ops, ONE_HOT)->types))
        route->one_hot_types = find_one_hot_types(one_hot);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        const cJSON *processor = find_processor(route->table, keep->op);
        if (!sp_data_string(processor, "second_types"))
            keep->second_types = 0;
        if (route->one_hot_types && g_str_equal(keep->op, ONE_HOT))
            continue;
        if (!processor || sp_plan_keeps_all_types(plan) || !can_name(keep->types | keep->second_types))
            keep->types = SP_TYPES_UNKNOWN;
    }
}

// ---- Writing

// Appends ["a", "b"].
static void append_names(GString *out, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(out, "%s\"%s\"", i ? ", " : "[", names[i]);
    g_string_append_c(out, ']');
}

// Appends "0": ["float", "int64_t"].
static void append_tensor(GString *out, const char *tensor, sp_type_set types) {
    const char *names[SP_MAX_TYPES];
    size_t count = 0;
    for (sp_type type = SP_TYPE_UNKNOWN; type < SP_MAX_TYPES; type++)
        if (types & SP_TYPE_BIT(type))
            names[count++] = sp_ort_type_name(type);
    qsort(names, count, sizeof *names, sp_compare_strings);
    g_string_append_printf(out, "\"%u\": ", tensor_index(tensor));
    append_names(out, names, count);
}

static void append_one_hot_types(GString *out, GHashTable *types) {
    unsigned count;
    g_autofree char **triples = (char **)g_hash_table_get_keys_as_array(types, &count);
    qsort(triples, count, sizeof *triples, sp_compare_strings);
    for (unsigned i = 0; i < count; i++) {
        g_auto(GStrv) names = g_strsplit(triples[i], ",", -1);
        g_string_append(out, i ? ", " : "{\"custom\": [");
        append_names(out, (const char *const *)names, g_strv_length(names));
    }
    g_string_append(out, "]}");
}

static void append_types(GString *out, const sp_ort_route *route, const sp_keep *keep) {
    if (keep->types & SP_TYPES_UNKNOWN)
        return;
    if (g_str_equal(keep->op, ONE_HOT)) {
        append_one_hot_types(out, route->one_hot_types);
        return;
    }
    const cJSON *processor = find_processor(route->table, keep->op);
    const char *first = sp_data_string(processor, "types"),
               *second = sp_data_string(processor, "second_types");
    g_string_append_printf(out, "{\"%s\": {", is_input(first) ? "inputs" : "outputs");
    append_tensor(out, first, keep->types);
    if (keep->second_types) {
        g_string_append(out, is_input(second) ? ", " : "}, \"outputs\": {");
        append_tensor(out, second, keep->second_types);
    }
    g_string_append(out, "}}");
}

// An op of unknown opset is listed at every one. The newest also selects any kernel without an upper end.
static sp_opset_set opsets_to_list(const sp_ort_route *route, const sp_keep *keep, const char *domain) {
    if (keep->opsets != SP_ANY_OPSET)
        return keep->opsets;
    return sp_opset_range(1,
                          MAX(1, sp_data_number(cJSON_GetObjectItem(route->table, "newest_opsets"), domain)));
}

// `lines` maps "DOMAIN NN", which sorts as the lines should, to the text of that line.
static void add_to_lines(GTree *lines, const sp_ort_route *route, const sp_keep *keep) {
    const char *colon = strrchr(keep->op, ':');
    g_autofree char *domain =
        colon ? g_strndup(keep->op, (size_t)(colon - keep->op)) : g_strdup(SP_ONNX_DOMAIN);
    sp_opset_set opsets = opsets_to_list(route, keep, domain);
    for (int opset = 1; opset <= SP_OPSET_MAX; opset++) {
        if (!(opsets & sp_opset_range(opset, opset)))
            continue;
        g_autofree char *key = g_strdup_printf("%s %02d", domain, opset);
        GString *line = g_tree_lookup(lines, key);
        if (line) {
            g_string_append_c(line, ',');
        } else {
            line = g_string_new(NULL);
            g_string_printf(line, "%s;%d;", domain, opset);
            g_tree_insert(lines, g_steal_pointer(&key), line);
        }
        g_string_append(line, colon ? colon + 1 : keep->op);
        append_types(line, route, keep);
    }
}

static int compare_keys(const void *a, const void *b, void *unused) {
    (void)unused;
    return strcmp(a, b);
}

static gboolean move_line(void *key, void *line, void *out) {
    (void)key;
    g_autofree char *text = g_string_free(line, FALSE);
    g_string_append_printf(out, "%s\n", text);
    return FALSE;
}

void sp_ort_write_config(const sp_ort_route *route) {
    sp_plan *plan = route->plan;
    g_autoptr(GTree) lines = g_tree_new_full(compare_keys, NULL, g_free, NULL);
    sp_keeps_sort(route->named_ops);
    for (unsigned i = 0; i < route->named_ops->list->len; i++)
        if (sp_plan_can_write(plan, sp_keeps_at(route->named_ops, i)->op))
            add_to_lines(lines, route, sp_keeps_at(route->named_ops, i));
    GString *out = sp_recipe_add_file(&plan->recipe, "required_operators.config");
    g_string_append(out, "# Written by `sizeprof reduce`. plan.json says why each op is here.\n");
    g_tree_foreach(lines, move_line, out);
}

// ---- Selecting

// A registration spells the triple as "int64_t_string_int64_t".
static bool has_one_hot_types(GHashTable *triples, const char *suffix) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, triples);
    for (void *triple; g_hash_table_iter_next(&iterator, &triple, NULL);) {
        g_autoptr(GString) spelled = g_string_new(triple);
        g_string_replace(spelled, "std::", "", 0);
        g_string_replace(spelled, ",", "_", 0);
        if (g_str_equal(spelled->str, suffix))
            return true;
    }
    return false;
}

bool sp_ort_selects(const sp_keep *keep, const sp_registration *registration, const void *context) {
    const sp_ort_route *route = context;
    if (!(keep->opsets & sp_opset_range(registration->first_version, registration->last_version)))
        return false;
    if (keep->types & SP_TYPES_UNKNOWN)
        return true;
    if (g_str_equal(keep->op, ONE_HOT))
        return !registration->type_suffix ||
               has_one_hot_types(route->one_hot_types, registration->type_suffix);
    const cJSON *always = cJSON_GetObjectItem(find_processor(route->table, keep->op), "always");
    return !registration->types || (registration->types & (keep->types | sp_data_types(always)));
}

void sp_ort_outline_kernels(sp_outline *outline, const cJSON *table) {
    const sp_profile *library = outline->plan->goal.library;
    outline->spell_type = sp_ort_type_name;
    for (sp_id i = 0; i < library->registration_count; i++) {
        const sp_registration *registration = &library->registrations[i];
        const char *op = library->ops[registration->op];
        const cJSON *processor = find_processor(table, op);
        bool is_one_hot = g_str_equal(op, ONE_HOT);
        bool is_for_any_type =
            !processor || (registration->types & sp_data_types(cJSON_GetObjectItem(processor, "always")));
        outline->ops[registration->op] = (sp_op_outline){
            .tensor = is_one_hot ? "custom" : sp_data_string(processor, "types"),
            .second = sp_data_string(processor, "second_types"),
            .second_from_opset = first_opset_with_second(op),
        };
        outline->registrations[i] = (sp_registration_outline){
            .first_opset = registration->first_version,
            .last_opset = registration->last_version,
            .types = is_for_any_type ? 0 : registration->types,
            .custom_types = is_one_hot ? registration->type_suffix : NULL,
            .stays = sp_ort_is_provider_kernel(registration),
        };
    }
}
