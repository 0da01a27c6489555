// Reads, merges and writes the tracer's YAML. The keys and their defaults are those of torchgen's
// SelectiveBuilder:
//
//     operators:
//       aten::add.Tensor: {is_root_operator: true, is_used_for_training: false, include_all_overloads: false}
//     kernel_metadata:
//       add_stub: [Float]
#include "frameworks/pytorch/trace.h"

#include "frameworks/pytorch/yaml.h"
#include "support/spelling.h"

#include <string.h>

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return strcmp(a, b);
}

static GTree *new_names(void) {
    return g_tree_new_with_data(compare_names, NULL);
}

sp_trace *sp_trace_new(void) {
    sp_trace *trace = g_new0(sp_trace, 1);
    trace->ops = new_names();
    trace->kernel_types = g_tree_new_full(compare_names, NULL, NULL, (GDestroyNotify)g_tree_unref);
    trace->custom_classes = new_names();
    trace->build_features = new_names();
    return trace;
}

void sp_trace_free(sp_trace *trace) {
    g_tree_unref(trace->ops);
    g_tree_unref(trace->kernel_types);
    g_tree_unref(trace->custom_classes);
    g_tree_unref(trace->build_features);
    g_free(trace);
}

static GTree *types_of_tag(sp_trace *trace, char *tag) {
    if (!g_tree_lookup(trace->kernel_types, tag))
        g_tree_insert(trace->kernel_types, tag, new_names());
    return g_tree_lookup(trace->kernel_types, tag);
}

// ---- Reading

static bool has_line(const uint8_t *text, const char *pattern) {
    g_autofree char *outside_comments = g_strconcat("(*ANYCRLF)^[^#\\r\\n]*?", pattern, NULL);
    return g_regex_match_simple(outside_comments, (const char *)text, G_REGEX_MULTILINE, 0);
}

// A plain list may have the heading "operators:" too, but its names have no colon after them.
static bool detect(const uint8_t *data, G_GNUC_UNUSED size_t size) {
    return has_line(data, "\\b(include_all_\\w++|is_root_operator|is_used_for_training|kernel_metadata|"
                          "custom_classes|build_features)[\"']?\\h*+:") ||
           has_line(data, "\\boperators[\"']?\\h*+:\\h*+{\\h*+}") ||
           (has_line(data, "\\boperators[\"']?\\h*+:") && has_line(data, "::[\\w.]++[\"']?\\h*+:(?!:)"));
}

static void check_keys(sp_yaml *yaml, GHashTable *members, const char *const *known) {
    GHashTableIter each;
    void *key, *node;
    for (g_hash_table_iter_init(&each, members); g_hash_table_iter_next(&each, &key, &node);) {
        if (g_strv_contains(known, key))
            continue;
        g_autofree char *hint = sp_spelling_hint(key, known);
        sp_yaml_fail(yaml, node, "PyTorch's build knows no key '%s'%s", (const char *)key, hint);
        return;
    }
}

static bool read_switch(sp_yaml *yaml, GHashTable *members, const char *key, bool if_absent) {
    return sp_yaml_boolean(yaml, g_hash_table_lookup(members, key), key, if_absent);
}

static unsigned read_op(sp_yaml *yaml, const char *name, const yaml_node_t *node) {
    static const char *const keys[] = {
        "name", "debug_info", "is_root_operator", "is_used_for_training", "include_all_overloads", NULL};
    g_autoptr(GHashTable) members = sp_yaml_mapping(yaml, node, name);
    check_keys(yaml, members, keys);
    unsigned flags = 0;
    if (read_switch(yaml, members, "is_root_operator", true))
        flags |= SP_TRACED_ROOT;
    if (read_switch(yaml, members, "is_used_for_training", true))
        flags |= SP_TRACED_TRAINING;
    // It means nothing on a name that has an overload.
    if (read_switch(yaml, members, "include_all_overloads", true) && !strchr(name, '.'))
        flags |= SP_TRACED_ALL_OVERLOADS;
    return flags;
}

static void read_ops(sp_yaml *yaml, sp_trace *trace, const yaml_node_t *operators) {
    g_autoptr(GHashTable) members = sp_yaml_mapping(yaml, operators, "operators");
    GHashTableIter each;
    void *name, *node;
    for (g_hash_table_iter_init(&each, members); g_hash_table_iter_next(&each, &name, &node);)
        g_tree_insert(trace->ops, name, GUINT_TO_POINTER(read_op(yaml, name, node)));
    for (GTreeNode *op = g_tree_node_first(trace->ops); op; op = g_tree_node_next(op))
        sp_builder_add_use(yaml->builder, "", g_tree_node_key(op), 0);
}

static void read_names(sp_yaml *yaml, GTree *names, const yaml_node_t *node, const char *what) {
    g_autoptr(GPtrArray) texts = sp_yaml_texts(yaml, node, what);
    for (unsigned i = 0; i < texts->len; i++)
        g_tree_insert(names, texts->pdata[i], NULL);
}

static void read_kernel_types(sp_yaml *yaml, sp_trace *trace, const yaml_node_t *metadata) {
    g_autoptr(GHashTable) members = sp_yaml_mapping(yaml, metadata, "kernel_metadata");
    GHashTableIter each;
    void *tag, *node;
    for (g_hash_table_iter_init(&each, members); g_hash_table_iter_next(&each, &tag, &node);)
        read_names(yaml, types_of_tag(trace, tag), node, tag);
}

static void read_model(sp_builder *builder) {
    static const char *const keys[] = {"include_all_operators",
                                       "include_all_non_op_selectives",
                                       "operators",
                                       "kernel_metadata",
                                       "et_kernel_metadata",
                                       "custom_classes",
                                       "build_features",
                                       "debug_info",
                                       NULL};
    sp_trace *trace = sp_trace_new();
    builder->model->extra = trace;
    builder->model->free_extra = (GDestroyNotify)sp_trace_free;

    g_auto(sp_yaml) yaml = {0};
    g_autoptr(GHashTable) top = sp_yaml_mapping(&yaml, sp_yaml_load(&yaml, builder), "a tracer's file");
    check_keys(&yaml, top, keys);
    trace->keeps_all_ops = read_switch(&yaml, top, "include_all_operators", false);
    builder->model->needs_all_ops = trace->keeps_all_ops;
    trace->keeps_all_types = read_switch(&yaml, top, "include_all_non_op_selectives", false);
    read_ops(&yaml, trace, g_hash_table_lookup(top, "operators"));
    read_kernel_types(&yaml, trace, g_hash_table_lookup(top, "kernel_metadata"));
    read_names(&yaml, trace->custom_classes, g_hash_table_lookup(top, "custom_classes"), "custom_classes");
    read_names(&yaml, trace->build_features, g_hash_table_lookup(top, "build_features"), "build_features");
}

// ---- Merging

static void merge_names(GTree *names, GTree *others) {
    for (GTreeNode *other = g_tree_node_first(others); other; other = g_tree_node_next(other)) {
        char *name = g_tree_node_key(other);
        unsigned flags =
            GPOINTER_TO_UINT(g_tree_lookup(names, name)) | GPOINTER_TO_UINT(g_tree_node_value(other));
        g_tree_insert(names, name, GUINT_TO_POINTER(flags));
    }
}

void sp_trace_merge(sp_trace *trace, const sp_trace *other) {
    merge_names(trace->ops, other->ops);
    for (GTreeNode *tag = g_tree_node_first(other->kernel_types); tag; tag = g_tree_node_next(tag))
        merge_names(types_of_tag(trace, g_tree_node_key(tag)), g_tree_node_value(tag));
    merge_names(trace->custom_classes, other->custom_classes);
    merge_names(trace->build_features, other->build_features);
    trace->keeps_all_ops |= other->keeps_all_ops;
    trace->keeps_all_types |= other->keeps_all_types;
}

// ---- Writing

static int append_bytes(void *out, unsigned char *bytes, size_t size) {
    g_string_append_len(out, (const char *)bytes, (gssize)size);
    return 1;
}

static int new_text(yaml_document_t *document, const char *text, yaml_scalar_style_t style) {
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, style);
}

static int new_mapping(yaml_document_t *document) {
    return yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
}

// Quotes keep a name such as "on" or "1" from being read back as a boolean or a number.
static int new_name(yaml_document_t *document, const char *name) {
    bool may_be_value =
        g_regex_match_simple("^([^a-z_]|(true|false|yes|no|on|off|null|)$)", name, G_REGEX_CASELESS, 0);
    return new_text(document, name, may_be_value ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static void add_member(yaml_document_t *document, int mapping, const char *key, int value) {
    yaml_document_append_mapping_pair(document, mapping, new_name(document, key), value);
}

static void add_switch(yaml_document_t *document, int mapping, const char *key, bool on) {
    add_member(document, mapping, key, new_text(document, on ? "true" : "false", YAML_PLAIN_SCALAR_STYLE));
}

static int new_list(yaml_document_t *document, GTree *names) {
    int list = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
    for (GTreeNode *name = g_tree_node_first(names); name; name = g_tree_node_next(name))
        yaml_document_append_sequence_item(document, list, new_name(document, g_tree_node_key(name)));
    return list;
}

static int new_operators(yaml_document_t *document, GTree *ops) {
    int operators = new_mapping(document);
    for (GTreeNode *op = g_tree_node_first(ops); op; op = g_tree_node_next(op)) {
        unsigned flags = GPOINTER_TO_UINT(g_tree_node_value(op));
        int switches = new_mapping(document);
        add_switch(document, switches, "is_root_operator", flags & SP_TRACED_ROOT);
        add_switch(document, switches, "is_used_for_training", flags & SP_TRACED_TRAINING);
        add_switch(document, switches, "include_all_overloads", flags & SP_TRACED_ALL_OVERLOADS);
        add_member(document, operators, g_tree_node_key(op), switches);
    }
    return operators;
}

static int new_kernel_metadata(yaml_document_t *document, GTree *kernel_types) {
    int metadata = new_mapping(document);
    for (GTreeNode *tag = g_tree_node_first(kernel_types); tag; tag = g_tree_node_next(tag))
        add_member(document, metadata, g_tree_node_key(tag), new_list(document, g_tree_node_value(tag)));
    return metadata;
}

void sp_trace_write(const sp_trace *trace, GString *out) {
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, true, true);
    int top = new_mapping(&document);
    add_switch(&document, top, "include_all_operators", trace->keeps_all_ops);
    add_switch(&document, top, "include_all_non_op_selectives", trace->keeps_all_types);
    add_member(&document, top, "operators", new_operators(&document, trace->ops));
    add_member(&document, top, "kernel_metadata", new_kernel_metadata(&document, trace->kernel_types));
    add_member(&document, top, "custom_classes", new_list(&document, trace->custom_classes));
    add_member(&document, top, "build_features", new_list(&document, trace->build_features));

    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_bytes, out);
    yaml_emitter_dump(&emitter, &document); // It frees the document.
    yaml_emitter_delete(&emitter);
}

const sp_model_format sp_pytorch_trace_format = {
    .name = "pytorch-trace",
    .is_text = true,
    .detection = SP_BY_KEYWORD,
    .detect = detect,
    .read = read_model,
};
