// A YAML document as PyYAML's safe_load sees it, which is how PyTorch's build reads its op lists.
#pragma once
#include "reducer/plan/models/builder.h"

#include <yaml.h>

typedef struct {
    sp_builder *builder; // Takes the errors.
    yaml_document_t document;
} sp_yaml;

// Parses the builder's text and gives the root node. NULL after an error. `yaml` starts zeroed.
yaml_node_t *sp_yaml_load(sp_yaml *yaml, sp_builder *builder);
void sp_yaml_clear(sp_yaml *yaml);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_yaml, sp_yaml_clear)

// Fails the builder with "line N: message".
void sp_yaml_fail(sp_yaml *yaml, const yaml_node_t *node, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Each of these fails the builder if the node is of another kind, and calls it `what` in the message.
// A NULL node is an absent key.

// A mapping's keys and their nodes. Merge keys ("<<") are followed, and of two equal keys the last wins.
GHashTable *sp_yaml_mapping(sp_yaml *yaml, const yaml_node_t *node, const char *what);
// The texts of a sequence of scalars. They belong to the model.
GPtrArray *sp_yaml_texts(sp_yaml *yaml, const yaml_node_t *node, const char *what);
bool sp_yaml_boolean(sp_yaml *yaml, const yaml_node_t *node, const char *what, bool if_absent);
