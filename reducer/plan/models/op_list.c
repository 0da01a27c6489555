// Reads op names as people have them: one on each line, between commas, as a YAML list, or as Python prints
// one.
#include "reducer/plan/models/lines.h"
#include "reducer/plan/models/readers.h"

#include <string.h>

// One colon sets a domain apart; two are PyTorch's namespace, which is part of the name.
static void add_name(sp_builder *builder, char *name) {
    char *colon = strchr(name, ':');
    bool has_domain = colon && !strchr(colon + 1, ':');
    if (has_domain)
        *colon = '\0';
    sp_builder_add_node(builder, has_domain ? name : "", has_domain ? colon + 1 : name, 0);
}

static void read_names(sp_lines *lines, char *text) {
    char *list = strstr(text, ": ["); // A heading on the same line, as in YAML's "ops: [Add, Conv]".
    if (list && !lines->builder->model->nodes->len && !memchr(text, ',', (size_t)(list - text)))
        text = list + 1;
    g_strdelimit(text, "\"'`[]{}()", ' ');
    char *rest;
    for (char *name = strtok_r(text, ",;\t", &rest); name && sp_builder_ok(lines->builder);
         name = strtok_r(NULL, ",;\t", &rest)) {
        if (sp_is_op_name(g_strstrip(name)))
            add_name(lines->builder, name);
        else if (*name)
            sp_lines_fail(lines,
                          "'%.60s' is not an op's name; put commas between names, and # before other text",
                          name);
    }
}

// Any text that is nothing else.
bool sp_op_list_detect(G_GNUC_UNUSED const uint8_t *data, G_GNUC_UNUSED size_t size) {
    return true;
}

void sp_op_list_read(sp_builder *builder) {
    g_auto(sp_lines) lines = sp_lines_open(builder, (const char *)builder->data);
    while (sp_lines_next(&lines)) {
        bool is_yaml_marker = g_str_equal(lines.line, "---") || g_str_equal(lines.line, "...");
        // A path is a heading only above the names: among them, it is a mistake to point out.
        bool is_heading =
            builder->model->nodes->len ? g_str_has_suffix(lines.line, ":") : sp_line_is_heading(lines.line);
        if (!is_yaml_marker && !is_heading)
            read_names(&lines, sp_line_skip_bullet(lines.line));
    }
    if (!builder->model->nodes->len)
        sp_builder_fail(builder, "neither a model nor a list of ops: it names no op");
}
