// Reads op names as people have them: one on each line, between commas, as a YAML list, or as Python prints
// one.
#include "frameworks/lists/op_list.h"

#include "frameworks/lists/patterns.h"
#include "frameworks/onnx/onnx.h"

#include <string.h>

// Whether a name starts the line and a separator follows it, as in "Conv, Relu".
static bool starts_like_list(const char *line) {
    return g_regex_match_simple("^[\"'`\\[{(]*[\\w.:-]+[\"'`]? *[,;\t]", line, 0, 0);
}

bool sp_line_is_heading(const char *line) {
    return g_str_has_suffix(line, ":") && !starts_like_list(line);
}

// A slash alone makes no path: "Conv/Relu" may be two ops.
bool sp_line_is_path(const char *line) {
    bool has_root = g_regex_match_simple("^[\"'`]?(\\.{0,2}|~|[A-Za-z]:)[/\\\\][^,]*$", line, 0, 0);
    bool has_extension = g_regex_match_simple(SP_GRAMMAR_MODEL_PATH, line, G_REGEX_CASELESS, 0);
    return has_root || (has_extension && !starts_like_list(line));
}

void sp_lines_check_title(sp_lines *lines, const char *title) {
    g_auto(GStrv) known = sp_onnx_op_names();
    g_auto(GStrv) words = g_strsplit_set(title, " \t:/", -1);
    sp_builder_spend(lines->builder, g_strv_length(known));
    bool has_op = false;
    for (char **word = words; *word; word++) {
        if (**word && !g_strv_contains((const char *const *)known, *word))
            return;
        has_op |= **word != '\0';
    }
    if (has_op)
        sp_lines_fail(lines,
                      "'%.60s' is laid out as a title, but names ops; list them like the others, or "
                      "put # before it",
                      title);
}

bool sp_is_op_name(const char *text) {
    for (const char *at = text; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_.:-", *at))
            return false;
    return g_ascii_isalpha(*text) || *text == '_';
}

// One colon sets a domain apart; two are PyTorch's namespace, which is part of the name.
static void add_name(sp_builder *builder, char *name) {
    char *colon = strchr(name, ':');
    bool has_domain = colon && !strchr(colon + 1, ':');
    if (has_domain)
        *colon = '\0';
    sp_onnx_add_use(builder, has_domain ? name : "", has_domain ? colon + 1 : name, 0);
}

static void read_names(sp_lines *lines, char *text) {
    char *list = strstr(text, ": ["); // A heading on the same line, as in YAML's "ops: [Add, Conv]".
    if (list && !lines->builder->model->uses->len && !memchr(text, ',', (size_t)(list - text)))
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

// One word with a colon is more likely an op if it has a namespace, or if the names above it had no heading.
static void check_heading(sp_lines *lines, const char *heading, bool follows_bare_names) {
    sp_lines_check_title(lines, heading);
    if (sp_is_op_name(heading) && (follows_bare_names || strstr(heading, "::")))
        sp_lines_fail(lines, "'%.60s' may be an op or a heading; remove the colon, or put # before it",
                      heading);
}

// Any text that is nothing else.
static bool detect(G_GNUC_UNUSED const uint8_t *data, G_GNUC_UNUSED size_t size) {
    return true;
}

static void read_model(sp_builder *builder) {
    g_auto(sp_lines) lines = sp_lines_open(builder, (const char *)builder->data);
    // "Conv:" is a heading if something stands under it. With nothing there, it may well be an op.
    g_autofree char *bare_heading = NULL;
    unsigned heading_line = 0;
    bool has_headings = false;
    while (sp_lines_next(&lines)) {
        if (g_str_equal(lines.line, "---") || g_str_equal(lines.line, "..."))
            continue;
        char *line = sp_line_skip_bullet(lines.line);
        bool is_heading = sp_line_is_heading(line);
        if (is_heading && bare_heading && g_ascii_isupper(*line) && sp_is_op_name(line))
            break;
        if (is_heading)
            check_heading(&lines, line, !has_headings && builder->model->uses->len);
        has_headings |= is_heading;
        g_clear_pointer(&bare_heading, g_free);
        if (is_heading && sp_is_op_name(line)) {
            bare_heading = g_strdup(line);
            heading_line = lines.number;
        }
        // A path is passed over only above the names: among them, it is a mistake to point out.
        if (!is_heading && (builder->model->uses->len || !sp_line_is_path(line)))
            read_names(&lines, line);
    }
    if (bare_heading) {
        lines.number = heading_line;
        sp_lines_fail(&lines, "nothing stands under the heading '%.60s'; if it is an op, remove the colon",
                      bare_heading);
    }
    if (!builder->model->uses->len)
        sp_builder_fail(builder, "neither a model nor a list of ops: it names no op");
}

const sp_model_format sp_op_list_format = {
    .name = "op-list",
    .is_text = true,
    .is_list = true,
    .detection = SP_BY_DEFAULT,
    .detect = detect,
    .read = read_model,
};
