// Reads an .onnx file as a runtime loads it: subgraphs are entered, calls of the model's own functions are
// replaced by their bodies, and element types flow from the inputs and initializers through every node.
#include "frameworks/onnx/inference.h"
#include "frameworks/onnx/proto.h"

typedef struct {
    sp_builder *builder;
    GHashTable *opsets;    // Domain to version.
    GHashTable *functions; // `function_key` to rt_pb_cursor.
} onnx_file;

// The names that one graph, or one call of a function, can see.
typedef struct scope {
    const onnx_file *file;
    const struct scope *outer; // A subgraph sees its parent's values; a function does not.
    GHashTable *values;        // Name to sp_tensor.
    GHashTable *arguments;     // Inside a function: the call's attributes, which nodes may refer to.
    int depth;
} scope;

// A node as the file has it, which may turn out to be a call.
typedef struct {
    rt_pb_cursor message;
    GPtrArray *inputs;      // Of sp_tensor.
    GHashTable *attributes; // Name to rt_pb_cursor.
} call;

static void read_nodes(scope *names, rt_pb_cursor parent, uint32_t number);

static const char *read_domain(sp_builder *builder, rt_pb_cursor message, uint32_t number) {
    rt_pb_cursor domain = sp_builder_pb_bytes(builder, message, number);
    return sp_builder_pb_text(builder, rt_pb_equals(domain, SP_ONNX_DOMAIN) ? (rt_pb_cursor){0} : domain);
}

static char *function_key(sp_builder *builder, rt_pb_cursor message, uint32_t domain, uint32_t name,
                          uint32_t overload) {
    return g_strjoin("\n", read_domain(builder, message, domain), sp_builder_pb_name(builder, message, name),
                     sp_builder_pb_name(builder, message, overload), NULL);
}

// The value of this name in the scope itself, made if it is new. NULL for the empty name: an omitted value.
static sp_tensor *own_value(scope *names, const char *name) {
    if (!*name)
        return NULL;
    sp_tensor *value = g_hash_table_lookup(names->values, name);
    if (!value) {
        value = sp_builder_add_tensor(names->file->builder, SP_TYPES_UNKNOWN);
        g_hash_table_insert(names->values, (void *)name, value);
    }
    return value;
}

static sp_tensor *visible_value(scope *names, const char *name) {
    void *value; // May be NULL: a function's input that the call omits.
    for (const scope *at = names; at; at = at->outer)
        if (g_hash_table_lookup_extended(at->values, name, NULL, &value))
            return value;
    return own_value(names, name);
}

// The first word on a type stands, so what the file declares goes before what is inferred.
static void learn_types(sp_tensor *value, sp_type_set types) {
    if (value && types && value->types == SP_TYPES_UNKNOWN)
        value->types = types;
}

// Returns the values that a graph's inputs, outputs or value_info declare.
static GPtrArray *read_declarations(scope *names, rt_pb_cursor graph, uint32_t number) {
    sp_builder *builder = names->file->builder;
    GPtrArray *values = g_ptr_array_new();
    rt_pb_cursor info;
    while (sp_builder_pb_each(builder, &graph, number, &info)) {
        const char *name = sp_builder_pb_name(builder, info, ONNX_VALUE_INFO_NAME);
        sp_tensor *value = number == ONNX_GRAPH_INPUT ? own_value(names, name) : visible_value(names, name);
        learn_types(value,
                    sp_onnx_read_type(builder, sp_builder_pb_bytes(builder, info, ONNX_VALUE_INFO_TYPE)));
        g_ptr_array_add(values, value);
    }
    return values;
}

static void read_initializers(scope *names, rt_pb_cursor graph) {
    sp_builder *builder = names->file->builder;
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &graph, &field)) {
        bool is_sparse = field.number == ONNX_GRAPH_SPARSE_INITIALIZER;
        if (field.number != ONNX_GRAPH_INITIALIZER && !is_sparse)
            continue;
        rt_pb_cursor tensor =
            is_sparse ? sp_builder_pb_bytes(builder, field.bytes, ONNX_SPARSE_TENSOR_VALUES) : field.bytes;
        if (is_sparse)
            sp_builder_tag_model(builder, SP_ONNX_TAG_SPARSE);
        sp_type_set types = sp_onnx_read_tensor(builder, tensor);
        learn_types(own_value(names, sp_builder_pb_name(builder, tensor, ONNX_TENSOR_NAME)), types);
    }
}

// How an op passes values to its subgraph and back.
typedef struct {
    const sp_use *use;
    size_t skipped_inputs;  // Of the node's, before those that the subgraph gets.
    size_t skipped_outputs; // Of the subgraph's, before those that the node gives.
    bool is_loop;
} subgraph_link;

static sp_type_set passed_types(const subgraph_link *link, size_t index) {
    if (link->is_loop && index < 2) // A Loop may omit its count and condition; the body has both.
        return SP_TYPE_BIT(index == 0 ? SP_TYPE_INT64 : SP_TYPE_BOOL);
    return sp_use_input_types(link->use, index + link->skipped_inputs);
}

// `link` is NULL for the main graph, and for the subgraph of an op whose conventions are not known.
static void read_graph(const scope *outer, rt_pb_cursor graph, const subgraph_link *link) {
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    scope names = {.file = outer->file,
                   .outer = outer,
                   .values = values,
                   .arguments = outer->arguments,
                   .depth = outer->depth + 1};
    read_initializers(&names, graph);
    g_autoptr(GPtrArray) inputs = read_declarations(&names, graph, ONNX_GRAPH_INPUT);
    for (guint i = 0; link && i < inputs->len; i++)
        learn_types(inputs->pdata[i], passed_types(link, i));
    g_ptr_array_unref(read_declarations(&names, graph, ONNX_GRAPH_VALUE_INFO));
    g_ptr_array_unref(read_declarations(&names, graph, ONNX_GRAPH_OUTPUT));

    read_nodes(&names, graph, ONNX_GRAPH_NODE);

    // Looked up afresh, since a call binds its output's name to a value of the function's body.
    g_autoptr(GPtrArray) outputs = read_declarations(&names, graph, ONNX_GRAPH_OUTPUT);
    for (guint i = 0; i < outputs->len; i++) {
        sp_tensor *value = outputs->pdata[i];
        if (value && link && i >= link->skipped_outputs &&
            i - link->skipped_outputs < link->use->output_count)
            learn_types(link->use->outputs[i - link->skipped_outputs], value->types);
    }
}

// Puts the attributes of a node, or a function's defaults, into `attributes`, and into `in_order` if given.
static void read_attributes(const scope *names, rt_pb_cursor message, uint32_t number, GHashTable *attributes,
                            GArray *in_order) {
    sp_builder *builder = names->file->builder;
    rt_pb_cursor attribute;
    while (sp_builder_pb_each(builder, &message, number, &attribute)) {
        const char *name = sp_builder_pb_name(builder, attribute, ONNX_ATTRIBUTE_NAME);
        const char *reference = sp_builder_pb_name(builder, attribute, ONNX_ATTRIBUTE_REFERENCE);
        const rt_pb_cursor *meant = &attribute;
        if (*reference)
            meant = names->arguments ? g_hash_table_lookup(names->arguments, reference) : NULL;
        if (!meant || g_hash_table_contains(attributes, name) || !sp_builder_spend(builder, 16))
            continue;
        g_hash_table_insert(attributes, (void *)name, g_memdup2(meant, sizeof *meant));
        if (in_order)
            g_array_append_vals(in_order, meant, 1);
    }
}

// Enters the graphs among the node's attributes, and notes what its tensors show, such as external data.
static void read_attribute_contents(scope *names, const sp_use *use, const GArray *attributes) {
    sp_builder *builder = names->file->builder;
    bool is_loop = g_str_equal(use->op, "Loop"), is_scan = g_str_equal(use->op, "Scan");
    bool is_known = is_loop || is_scan || g_str_equal(use->op, "If") || g_str_equal(use->op, "SequenceMap");
    // Scan-8 starts with the sequence lengths, and a Loop's body first gives its condition.
    subgraph_link link = {.use = use,
                          .skipped_inputs = is_scan && use->version < 9,
                          .skipped_outputs = is_loop,
                          .is_loop = is_loop};
    for (guint i = 0; i < attributes->len; i++) {
        rt_pb_cursor attribute = g_array_index(attributes, rt_pb_cursor, i);
        sp_type_set contents = sp_onnx_read_attribute(builder, attribute);
        if (g_str_equal(use->op, "Constant") && use->output_count)
            learn_types(use->outputs[0], contents);
        rt_pb_field field;
        while (sp_builder_pb_next(builder, &attribute, &field))
            if (field.number == ONNX_ATTRIBUTE_GRAPH || field.number == ONNX_ATTRIBUTE_GRAPHS) {
                sp_builder_tag_model(builder, SP_TAG_SUBGRAPHS);
                read_graph(names, field.bytes, is_known ? &link : NULL);
            }
    }
}

static GPtrArray *read_values(scope *names, rt_pb_cursor message, uint32_t number,
                              sp_tensor *(*find)(scope *, const char *)) {
    GPtrArray *values = g_ptr_array_new();
    rt_pb_cursor name;
    while (sp_builder_pb_each(names->file->builder, &message, number, &name))
        g_ptr_array_add(values, find(names, sp_builder_pb_text(names->file->builder, name)));
    return values;
}

static void add_op(scope *names, const call *site, const GArray *attributes) {
    sp_builder *builder = names->file->builder;
    const char *domain = read_domain(builder, site->message, ONNX_NODE_DOMAIN);
    sp_use *use =
        sp_onnx_add_use(builder, domain, sp_builder_pb_name(builder, site->message, ONNX_NODE_OP_TYPE),
                        GPOINTER_TO_INT(g_hash_table_lookup(names->file->opsets, domain)));
    g_autoptr(GPtrArray) outputs = read_values(names, site->message, ONNX_NODE_OUTPUT, own_value);
    sp_builder_connect(builder, use, site->inputs, outputs);
    use->lists_all_tensors = true;
    if (g_str_has_prefix(use->op, "Optional"))
        sp_builder_tag_model(builder, SP_ONNX_TAG_OPTIONAL);
    read_attribute_contents(names, use, attributes);
    sp_onnx_infer_outputs(builder, use, site->attributes);
}

// The first import of a domain stands, so the model's own go before those of its functions.
static void read_opsets(const onnx_file *file, rt_pb_cursor message, uint32_t number) {
    rt_pb_cursor import;
    while (sp_builder_pb_each(file->builder, &message, number, &import)) {
        const char *domain = read_domain(file->builder, import, ONNX_OPSET_DOMAIN);
        uint64_t version = sp_builder_pb_number(file->builder, import, ONNX_OPSET_VERSION);
        if (!g_hash_table_contains(file->opsets, domain))
            g_hash_table_insert(file->opsets, (void *)domain, GINT_TO_POINTER((int)MIN(version, G_MAXINT)));
    }
}

static void inline_function(scope *caller, const call *site, rt_pb_cursor function) {
    sp_builder *builder = caller->file->builder;
    sp_builder_tag_model(builder, SP_TAG_LOCAL_FUNCTIONS);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    scope names = {
        .file = caller->file, .values = values, .arguments = site->attributes, .depth = caller->depth + 1};
    read_opsets(caller->file, function, ONNX_FUNCTION_OPSET);
    read_attributes(caller, function, ONNX_FUNCTION_DEFAULT_ATTRIBUTE, site->attributes, NULL);
    rt_pb_cursor rest = function, name;
    for (guint i = 0; sp_builder_pb_each(builder, &rest, ONNX_FUNCTION_INPUT, &name); i++)
        g_hash_table_insert(values, (void *)sp_builder_pb_text(builder, name),
                            i < site->inputs->len ? site->inputs->pdata[i] : NULL);

    read_nodes(&names, function, ONNX_FUNCTION_NODE);

    g_autoptr(GPtrArray) results = read_values(&names, function, ONNX_FUNCTION_OUTPUT, visible_value);
    rest = site->message;
    for (guint i = 0; i < results->len && sp_builder_pb_each(builder, &rest, ONNX_NODE_OUTPUT, &name); i++) {
        const char *output = sp_builder_pb_text(builder, name);
        if (!*output || !results->pdata[i])
            continue;
        const sp_tensor *declared = g_hash_table_lookup(caller->values, output);
        if (declared)
            learn_types(results->pdata[i], declared->types);
        g_hash_table_insert(caller->values, (void *)output, results->pdata[i]);
    }
}

static void read_node(scope *names, rt_pb_cursor message) {
    g_autoptr(GPtrArray) inputs = read_values(names, message, ONNX_NODE_INPUT, visible_value);
    g_autoptr(GHashTable) attributes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GArray) in_order = g_array_new(false, false, sizeof(rt_pb_cursor));
    read_attributes(names, message, ONNX_NODE_ATTRIBUTE, attributes, in_order);
    g_autofree char *key =
        function_key(names->file->builder, message, ONNX_NODE_DOMAIN, ONNX_NODE_OP_TYPE, ONNX_NODE_OVERLOAD);
    const rt_pb_cursor *function = g_hash_table_lookup(names->file->functions, key);
    call site = {.message = message, .inputs = inputs, .attributes = attributes};
    if (function)
        inline_function(names, &site, *function);
    else
        add_op(names, &site, in_order);
}

static void read_nodes(scope *names, rt_pb_cursor parent, uint32_t number) {
    sp_builder *builder = names->file->builder;
    if (!sp_builder_check_depth(builder, names->depth) || !sp_builder_spend(builder, 64))
        return;
    g_autoptr(GArray) nodes = sp_onnx_sort_nodes(builder, parent, number);
    for (guint i = 0; i < nodes->len && sp_builder_ok(builder); i++)
        read_node(names, g_array_index(nodes, rt_pb_cursor, i));
}

// There is no magic number, but writers go by field number, and the first is the IR version, a varint.
static bool detect(const uint8_t *data, size_t size) {
    return size >= 2 && data[0] == 0x08;
}

// A tensor starts as a model does, but has its type where a model names its producer. A cut falls within the
// graph, so only that field's tag is sought.
static bool is_meant(const uint8_t *data, size_t size) {
    enum { GRAPH_TAG = ONNX_MODEL_GRAPH << 3 | RT_PB_BYTES };
    rt_pb_cursor model = rt_pb_open(data, size);
    rt_pb_field field;
    while (rt_pb_size(model) > 0 && *model.at != GRAPH_TAG)
        if (!rt_pb_next(&model, &field) || field.number > ONNX_MODEL_OPSET ||
            (field.number == ONNX_TENSOR_DATA_TYPE && field.wire == RT_PB_VARINT))
            return false;
    return rt_pb_size(model) > 0;
}

static void read_model(sp_builder *builder) {
    g_autoptr(GHashTable) opsets = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    onnx_file file = {.builder = builder, .opsets = opsets, .functions = functions};
    rt_pb_cursor model = rt_pb_open(builder->data, builder->size), rest = model, function;
    rt_pb_cursor graph = sp_builder_pb_bytes(builder, model, ONNX_MODEL_GRAPH);
    if (!graph.at)
        sp_builder_fail(
            builder,
            "no graph in it: this is a tensor or some other protobuf file, or the copy was cut short");

    read_opsets(&file, model, ONNX_MODEL_OPSET);
    while (sp_builder_pb_each(builder, &rest, ONNX_MODEL_FUNCTION, &function))
        g_hash_table_insert(
            functions,
            function_key(builder, function, ONNX_FUNCTION_DOMAIN, ONNX_FUNCTION_NAME, ONNX_FUNCTION_OVERLOAD),
            g_memdup2(&function, sizeof function));

    // Imports became a must with IR version 3. They follow the graph, so a cut can fall just before them.
    if (!g_hash_table_size(opsets) && sp_builder_pb_number(builder, model, ONNX_MODEL_IR_VERSION) >= 3)
        sp_builder_fail(builder, "the model imports no opset; was the copy cut short?");
    if (!g_hash_table_size(opsets))
        g_hash_table_insert(opsets, (void *)sp_builder_name(builder, "", 0), GINT_TO_POINTER(1));

    g_autoptr(GHashTable) no_values = g_hash_table_new(NULL, NULL);
    read_graph(&(scope){.file = &file, .values = no_values}, graph, NULL);
}

const sp_model_format sp_onnx_format = {
    .name = "onnx",
    .extension = ".onnx",
    .detection = SP_BY_GUESS,
    .detect = detect,
    .is_meant = is_meant,
    .read = read_model,
};
