// Reads ncnn's .param: the magic number, the counts of layers and blobs, then a line for each layer:
//
//     Convolution conv1 1 1 data conv1_out 0=16 1=3 9=1
#include "reducer/plan/models/lines.h"
#include "reducer/plan/models/readers.h"

#include <string.h>

#define MAGIC "7767517"
#define SPACE " \t"

enum { KEY_INT8 = 8, KEY_ACTIVATION = 9 };

static bool read_count(char **rest, guint64 *count) {
    const char *word = strtok_r(NULL, SPACE, rest);
    return word && g_ascii_string_to_unsigned(word, 10, 0, G_MAXINT, count, NULL);
}

static bool skip_blobs(char **rest) {
    guint64 inputs, outputs;
    if (!read_count(rest, &inputs) || !read_count(rest, &outputs))
        return false;
    for (guint64 i = 0; i < inputs + outputs; i++)
        if (!strtok_r(NULL, SPACE, rest))
            return false;
    return true;
}

static void read_keys(sp_node *node, char **rest) {
    for (char *word; (word = strtok_r(NULL, SPACE, rest));) {
        char *end;
        gint64 key = g_ascii_strtoll(word, &end, 10);
        if (*end != '=')
            continue; // The rest of a quoted string.
        gint64 value = g_ascii_strtoll(end + 1, NULL, 10);
        if (key == KEY_INT8)
            node->ncnn_int8 = value != 0;
        if (key == KEY_ACTIVATION)
            node->ncnn_activation = (int)CLAMP(value, 0, G_MAXINT);
    }
}

static void read_layer(sp_lines *lines) {
    char *rest;
    const char *type = strtok_r(lines->line, SPACE, &rest);
    if (!strtok_r(NULL, SPACE, &rest) || !skip_blobs(&rest))
        sp_lines_fail(lines, "expected a layer's type, name, input and output counts, and that many blobs");
    else
        read_keys(sp_builder_add_node(lines->builder, "", type, 0), &rest);
}

bool sp_ncnn_detect(const uint8_t *data, size_t size) {
    return size &&
           g_regex_match_simple("(*ANYCRLF)^\\h*+" MAGIC "\\b", (const char *)data, G_REGEX_MULTILINE, 0);
}

void sp_ncnn_read(sp_builder *builder) {
    g_auto(sp_lines) lines = sp_lines_open(builder, (const char *)builder->data);
    if (!sp_lines_next(&lines) || !g_str_equal(lines.line, MAGIC)) {
        sp_lines_fail(&lines, "an ncnn .param starts with a line that holds just " MAGIC);
        return;
    }
    guint64 layers = 0, blobs;
    char *rest;
    if (!sp_lines_next(&lines) ||
        !g_ascii_string_to_unsigned(strtok_r(lines.line, SPACE, &rest), 10, 1, G_MAXINT, &layers, NULL) ||
        !read_count(&rest, &blobs))
        sp_lines_fail(&lines, "expected the counts of layers and blobs");
    // ncnn stops at the count, and some published models have lines past it.
    while (builder->model->nodes->len < layers && sp_lines_next(&lines))
        read_layer(&lines);
    if (builder->model->nodes->len != layers)
        sp_builder_fail(builder,
                        "it has %u layers where its header says %" G_GUINT64_FORMAT
                        "; was it cut short or edited?",
                        builder->model->nodes->len, layers);
}
