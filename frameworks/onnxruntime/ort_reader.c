// Reads ONNX Runtime's own format (ort.fbs). Every value carries its type, and every node the version of
// the kernel that it was resolved to. The model's opset imports are of no use: they list all domains.
#include "frameworks/onnxruntime/formats.h"
#include "reducer/plan/models/flatbuffer.h"

enum { SESSION_MODEL = 1, MODEL_GRAPH = 7 };
enum { GRAPH_NODE_ARGS = 1, GRAPH_NODES, GRAPH_SPARSE = 7, GRAPH_OPTIMIZATIONS };
enum {
    NODE_DOMAIN = 2,
    NODE_SINCE_VERSION,
    NODE_OP_TYPE = 5,
    NODE_INPUTS = 8,
    NODE_OUTPUTS,
    NODE_ATTRIBUTES
};
enum { ATTRIBUTE_GRAPH = 7, ATTRIBUTE_GRAPHS = 12 };
enum { VALUE_NAME, VALUE_TYPE = 2, TYPE_TAG = 1, TYPE_VALUE };
enum { TAG_TENSOR = 1, TAG_SEQUENCE, TAG_MAP };
enum { ELEMENT_TYPE, MAP_VALUE_TYPE };
enum { OPTIMIZATIONS_ENTRIES, ENTRY_RECORDS, RECORD_PRODUCED_OPS = 3 };

typedef struct scope {
    const struct scope *outer;
    GHashTable *values; // Name to sp_tensor.
    int depth;
} scope;

static void read_graph(sp_builder *builder, const scope *outer, sp_fb_table graph);

static sp_tensor *read_value(sp_builder *builder, sp_fb_table type) {
    sp_tensor *value = sp_builder_add_tensor(builder, SP_TYPES_UNKNOWN);
    while (type) {
        uint64_t tag = sp_fb_number(builder, type, TYPE_TAG, 1);
        sp_fb_table detail = sp_fb_child(builder, type, TYPE_VALUE);
        if (tag == TAG_TENSOR)
            value->types = sp_onnx_types_of_code(sp_fb_number(builder, detail, ELEMENT_TYPE, 4));
        if (tag != TAG_SEQUENCE && tag != TAG_MAP)
            break;
        type = sp_fb_child(builder, detail, tag == TAG_MAP ? MAP_VALUE_TYPE : ELEMENT_TYPE);
    }
    return value;
}

static sp_tensor *find_value(sp_builder *builder, const scope *names, const char *name) {
    if (!*name)
        return NULL;
    for (; names; names = names->outer) {
        sp_tensor *value = g_hash_table_lookup(names->values, name);
        if (value)
            return value;
    }
    return sp_builder_add_tensor(builder, SP_TYPES_UNKNOWN);
}

static GPtrArray *find_values(sp_builder *builder, const scope *names, sp_fb_vector list) {
    GPtrArray *values = g_ptr_array_new();
    const char *name;
    while (sp_fb_next_string(builder, &list, &name))
        g_ptr_array_add(values, find_value(builder, names, name));
    return values;
}

static void read_node(sp_builder *builder, const scope *names, sp_fb_table table) {
    sp_use *use = sp_onnx_add_use(builder, sp_fb_string(builder, table, NODE_DOMAIN),
                                  sp_fb_string(builder, table, NODE_OP_TYPE),
                                  (int32_t)sp_fb_number(builder, table, NODE_SINCE_VERSION, 4));
    g_autoptr(GPtrArray) inputs = find_values(builder, names, sp_fb_list(builder, table, NODE_INPUTS));
    g_autoptr(GPtrArray) outputs = find_values(builder, names, sp_fb_list(builder, table, NODE_OUTPUTS));
    sp_builder_connect(builder, use, inputs, outputs);
    use->lists_all_tensors = true;

    sp_fb_table attribute, graph;
    for (sp_fb_vector attributes = sp_fb_list(builder, table, NODE_ATTRIBUTES);
         sp_fb_next_table(builder, &attributes, &attribute);) {
        if ((graph = sp_fb_child(builder, attribute, ATTRIBUTE_GRAPH)))
            read_graph(builder, names, graph);
        for (sp_fb_vector graphs = sp_fb_list(builder, attribute, ATTRIBUTE_GRAPHS);
             sp_fb_next_table(builder, &graphs, &graph);)
            read_graph(builder, names, graph);
    }
}

// `id` is "domain:name:since_version".
static void add_replayed_op(sp_builder *builder, const char *id) {
    g_auto(GStrv) parts = g_strsplit(id, ":", 4);
    gint64 version;
    if (g_strv_length(parts) != 3 || !g_ascii_string_to_signed(parts[2], 10, 0, G_MAXINT, &version, NULL)) {
        sp_builder_fail(builder, "a saved runtime optimization names no op");
        return;
    }
    sp_onnx_add_use(builder, parts[0], parts[1], (int)version);
    sp_builder_tag_model(builder, SP_ORT_TAG_REPLAYS);
}

// Fusions that are replayed at load make nodes that the saved graph does not have.
static void read_optimizations(sp_builder *builder, sp_fb_table optimizations) {
    sp_fb_table entry, record;
    const char *id;
    for (sp_fb_vector entries = sp_fb_list(builder, optimizations, OPTIMIZATIONS_ENTRIES);
         sp_fb_next_table(builder, &entries, &entry);)
        for (sp_fb_vector records = sp_fb_list(builder, entry, ENTRY_RECORDS);
             sp_fb_next_table(builder, &records, &record);)
            for (sp_fb_vector ids = sp_fb_list(builder, record, RECORD_PRODUCED_OPS);
                 sp_fb_next_string(builder, &ids, &id);)
                add_replayed_op(builder, id);
}

static void read_graph(sp_builder *builder, const scope *outer, sp_fb_table graph) {
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    scope names = {.outer = outer, .values = values, .depth = outer ? outer->depth + 1 : 1};
    if (!sp_builder_check_depth(builder, names.depth))
        return;
    if (outer)
        sp_builder_tag_model(builder, SP_TAG_SUBGRAPHS);
    if (sp_fb_list(builder, graph, GRAPH_SPARSE).count > 0)
        sp_builder_tag_model(builder, SP_ONNX_TAG_SPARSE);

    sp_fb_table table;
    for (sp_fb_vector list = sp_fb_list(builder, graph, GRAPH_NODE_ARGS);
         sp_fb_next_table(builder, &list, &table);)
        g_hash_table_insert(values, (void *)sp_fb_string(builder, table, VALUE_NAME),
                            read_value(builder, sp_fb_child(builder, table, VALUE_TYPE)));
    for (sp_fb_vector list = sp_fb_list(builder, graph, GRAPH_NODES);
         sp_fb_next_table(builder, &list, &table);)
        read_node(builder, &names, table);
    read_optimizations(builder, sp_fb_child(builder, graph, GRAPH_OPTIMIZATIONS));
}

static bool detect(const uint8_t *data, size_t size) {
    return sp_fb_has_identifier(data, size, "ORTM");
}

static void read_model(sp_builder *builder) {
    sp_fb_table graph =
        sp_fb_child(builder, sp_fb_child(builder, sp_fb_root(builder), SESSION_MODEL), MODEL_GRAPH);
    if (!graph)
        sp_builder_fail(builder, "the model has no graph");
    sp_builder_tag_model(builder, SP_ORT_TAG_OPTIMIZED);
    read_graph(builder, NULL, graph);
}

const sp_model_format sp_ort_format = {
    .name = "ort",
    .extension = ".ort",
    .detection = SP_BY_MAGIC,
    .detect = detect,
    .read = read_model,
};
