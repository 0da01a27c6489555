#include "frameworks/pytorch/yaml.h"

#include <string.h>

enum { MAX_DEPTH = 64, MAX_EVENTS = 2000000 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)

static void fail_at(sp_builder *builder, yaml_mark_t mark, const char *message) {
    sp_builder_fail(builder, "line %zu: %s", mark.line + 1, message);
}

void sp_yaml_fail(sp_yaml *yaml, const yaml_node_t *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at(yaml->builder, node->start_mark, message);
}

// Pasted text brings Markdown fences and no-break spaces. Lines keep their numbers.
static GString *clean_text(const sp_builder *builder) {
    g_autoptr(GRegex) fence = g_regex_new("(*ANYCRLF)^```.*", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *unfenced =
        g_regex_replace_literal(fence, (const char *)builder->data, -1, 0, "", 0, NULL);
    g_auto(GStrv) parts = g_strsplit(unfenced ? unfenced : "", "\u00A0", -1);
    g_autofree char *spaced = g_strjoinv(" ", parts);
    return g_string_new(spaced);
}

static void open_parser(yaml_parser_t *parser, const GString *text) {
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text->str, text->len);
}

static void fail_in_parser(sp_builder *builder, const yaml_parser_t *parser) {
    bool at_tab = parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t';
    g_autofree char *message = g_strdup_printf(
        "this is not YAML: %s", at_tab ? "it is indented with a tab; use spaces" : parser->problem);
    fail_at(builder, parser->problem_mark, message);
}

static bool has_anchor(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return true;
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor != NULL;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor != NULL;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor != NULL;
    default:
        return false;
    }
}

// libyaml's loader has no limits, and takes quadratic time in the depth and in the number of anchors.
static void check_limits(sp_builder *builder, const GString *text) {
    g_auto(yaml_parser_t) parser;
    open_parser(&parser, text);
    int depth = 0, documents = 0, anchors = 0, events = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT && sp_builder_ok(builder);) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            fail_in_parser(builder, &parser);
            return;
        }
        type = event.type;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        documents += type == YAML_DOCUMENT_START_EVENT;
        if (has_anchor(&event))
            sp_builder_spend(builder, (uint64_t)++anchors);
        if (depth > MAX_DEPTH || ++events > MAX_EVENTS)
            sp_builder_fail(builder, "it is past the limit of %d levels or %d values", MAX_DEPTH, MAX_EVENTS);
        if (documents > 1)
            fail_at(builder, event.start_mark,
                    "a second YAML document starts here; give each in its own file");
        yaml_event_delete(&event);
    }
}

yaml_node_t *sp_yaml_load(sp_yaml *yaml, sp_builder *builder) {
    yaml->builder = builder;
    g_autoptr(GString) text = clean_text(builder);
    check_limits(builder, text);
    if (!sp_builder_ok(builder))
        return NULL;
    g_auto(yaml_parser_t) parser;
    open_parser(&parser, text);
    if (yaml_parser_load(&parser, &yaml->document))
        return yaml_document_get_root_node(&yaml->document);
    fail_in_parser(builder, &parser);
    return NULL;
}

void sp_yaml_clear(sp_yaml *yaml) {
    yaml_document_delete(&yaml->document);
}

static bool is_kind(sp_yaml *yaml, const yaml_node_t *node, yaml_node_type_t kind, const char *what) {
    static const char *const kinds[] = {
        [YAML_SCALAR_NODE] = "a name", [YAML_SEQUENCE_NODE] = "a list", [YAML_MAPPING_NODE] = "a mapping"};
    if (node->type != kind)
        sp_yaml_fail(yaml, node, "%s must be %s", what, kinds[kind]);
    return sp_builder_spend(yaml->builder, 20);
}

static const char *text_of(sp_yaml *yaml, const yaml_node_t *node, const char *what) {
    if (!node || !is_kind(yaml, node, YAML_SCALAR_NODE, what))
        return "";
    return sp_builder_name(yaml->builder, node->data.scalar.value, node->data.scalar.length);
}

static yaml_node_t *node_at(sp_yaml *yaml, int index) {
    return yaml_document_get_node(&yaml->document, index);
}

static void add_members(sp_yaml *yaml, GHashTable *members, const yaml_node_t *node, const char *what,
                        int depth);

// Of several merged mappings, the first wins.
static void merge(sp_yaml *yaml, GHashTable *members, const yaml_node_t *node, int depth) {
    if (node->type != YAML_SEQUENCE_NODE) {
        add_members(yaml, members, node, "what << merges", depth);
        return;
    }
    for (yaml_node_item_t *item = node->data.sequence.items.top;
         item > node->data.sequence.items.start && sp_builder_ok(yaml->builder); item--)
        add_members(yaml, members, node_at(yaml, item[-1]), "what << merges", depth);
}

static void add_members(sp_yaml *yaml, GHashTable *members, const yaml_node_t *node, const char *what,
                        int depth) {
    if (!node)
        return;
    if (depth > MAX_DEPTH)
        sp_yaml_fail(yaml, node, "this mapping merges itself");
    if (!is_kind(yaml, node, YAML_MAPPING_NODE, what))
        return;
    const yaml_node_pair_t *start = node->data.mapping.pairs.start, *end = node->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = start; pair < end; pair++)
        if (g_str_equal(text_of(yaml, node_at(yaml, pair->key), "a key"), "<<"))
            merge(yaml, members, node_at(yaml, pair->value), depth + 1);
    for (const yaml_node_pair_t *pair = start; pair < end && sp_builder_ok(yaml->builder); pair++) {
        const char *key = text_of(yaml, node_at(yaml, pair->key), "a key");
        if (!g_str_equal(key, "<<"))
            g_hash_table_insert(members, (char *)key, node_at(yaml, pair->value));
    }
}

GHashTable *sp_yaml_mapping(sp_yaml *yaml, const yaml_node_t *node, const char *what) {
    GHashTable *members = g_hash_table_new(g_str_hash, g_str_equal);
    add_members(yaml, members, node, what, 0);
    return members;
}

GPtrArray *sp_yaml_texts(sp_yaml *yaml, const yaml_node_t *node, const char *what) {
    GPtrArray *texts = g_ptr_array_new();
    if (!node || !is_kind(yaml, node, YAML_SEQUENCE_NODE, what))
        return texts;
    for (yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top && sp_builder_ok(yaml->builder); item++)
        g_ptr_array_add(texts, (char *)text_of(yaml, node_at(yaml, *item), "each entry of this list"));
    return texts;
}

bool sp_yaml_boolean(sp_yaml *yaml, const yaml_node_t *node, const char *what, bool if_absent) {
    static const char *const yes[] = {"true", "yes", "on", NULL}, *const no[] = {"false", "no", "off", NULL};
    if (!node)
        return if_absent;
    g_autofree char *text =
        g_ascii_strdown(node->type == YAML_SCALAR_NODE ? text_of(yaml, node, what) : "", -1);
    if (!g_strv_contains(yes, text) && !g_strv_contains(no, text))
        sp_yaml_fail(yaml, node, "%s must be true or false", what);
    return g_strv_contains(yes, text);
}
