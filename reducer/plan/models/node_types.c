#include "reducer/plan/models/model.h"

static sp_type_set value_types(const sp_node *node, sp_value *const *values, size_t count, size_t index) {
    if (index < count && values[index])
        return values[index]->types;
    return node->lists_all_values ? 0 : SP_TYPES_UNKNOWN;
}

sp_type_set sp_node_input_types(const sp_node *node, size_t index) {
    return value_types(node, node->inputs, node->input_count, index);
}

sp_type_set sp_node_output_types(const sp_node *node, size_t index) {
    return value_types(node, node->outputs, node->output_count, index);
}

sp_type_set sp_node_data_types(const sp_node *node) {
    // Where's first input is its condition, and ConstantOfShape's only a shape.
    sp_type_set types = g_str_equal(node->op, "ConstantOfShape")
                            ? 0
                            : sp_node_input_types(node, g_str_equal(node->op, "Where"));
    if (!types)
        types = sp_node_output_types(node, 0);
    return types ? types : SP_TYPES_UNKNOWN;
}

sp_type_set sp_model_op_data_types(const sp_model_op *op) {
    sp_type_set types = 0;
    for (guint i = 0; i < op->nodes->len; i++)
        types |= sp_node_data_types(op->nodes->pdata[i]);
    return types;
}
