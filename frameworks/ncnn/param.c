// Reads ncnn's .param: the magic number, the counts of layers and blobs, then for each layer its type, name,
// blobs and keys:
//
//     Convolution conv1 1 1 data conv1_out 0=16 1=3 9=1
//
// ncnn reads it word by word, so line ends mean nothing: a layer ends at the first word that is not a key.
#include "frameworks/ncnn/param.h"
#include "reducer/plan/models/builder.h"

#include <string.h>

#define MAGIC "7767517"
#define NO_BREAK_SPACE "\u00A0"

enum { KEY_INT8 = 8, KEY_ACTIVATION = 9 };

typedef struct {
    const char *at;
    unsigned line;
} words;

static size_t space_length(const char *at) {
    if (strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
        return strlen(NO_BREAK_SPACE);
    return g_ascii_isspace(*at) || *at == '\v';
}

static void skip_space(words *in) {
    for (size_t length; (length = space_length(in->at)) > 0; in->at += length)
        in->line += in->at[0] == '\n' || (in->at[0] == '\r' && in->at[1] != '\n');
}

// Comments and Markdown fences come with pasted text. They cannot stand for a name, which may be any word.
static void skip_remarks(words *in) {
    for (skip_space(in); *in->at == '#' || strncmp(in->at, "```", 3) == 0; skip_space(in))
        in->at += strcspn(in->at, "\r\n");
}

// False at the end of the text.
static bool skip_word(words *in) {
    skip_space(in);
    const char *start = in->at;
    while (*in->at && !space_length(in->at))
        in->at++;
    return in->at > start;
}

static bool read_count(words *in, gint64 *count) {
    skip_remarks(in);
    char *end;
    *count = g_ascii_strtoll(in->at, &end, 10);
    bool is_number = end > in->at && (!*end || space_length(end));
    skip_word(in);
    return is_number && *count >= 0 && *count <= G_MAXINT;
}

static bool skip_name_and_blobs(words *in) {
    gint64 inputs, outputs;
    if (!skip_word(in) || !read_count(in, &inputs) || !read_count(in, &outputs))
        return false;
    for (gint64 i = 0; i < inputs + outputs; i++)
        if (!skip_word(in))
            return false;
    return true;
}

// False, with nothing read, if the next word is not KEY=VALUE.
static bool read_key(words *in, gint64 *key, double *value) {
    skip_remarks(in);
    char *end;
    *key = g_ascii_strtoll(in->at, &end, 10);
    if (end == in->at || *end != '=')
        return false;
    in->at = end + 1;
    *value = g_ascii_strtod(in->at, NULL);
    if (*in->at == '"') // A string in quotes may hold spaces.
        in->at += 1 + strcspn(in->at + 1, "\"\r\n");
    if (!space_length(in->at))
        skip_word(in);
    return true;
}

static void read_layer(sp_builder *builder, words *in) {
    words start = *in;
    skip_word(in);
    const char *type = sp_builder_name(builder, start.at, (size_t)(in->at - start.at));
    if (!skip_name_and_blobs(in)) {
        sp_builder_fail(
            builder, "line %u: expected a layer's type, name, input and output counts, and that many blobs",
            start.line);
        return;
    }
    sp_use *use = sp_builder_add_use(builder, "", type, 0);
    gint64 key;
    double value;
    bool is_int8 = false;
    int activation = 0;
    while (read_key(in, &key, &value)) {
        if (key == KEY_INT8)
            is_int8 = value != 0;
        if (key == KEY_ACTIVATION)
            activation = value > 0 && value < G_MAXINT ? (int)value : 0;
    }
    if (is_int8)
        sp_builder_tag_use(builder, use, SP_NCNN_TAG_INT8);
    g_autofree char *tag = g_strdup_printf(SP_NCNN_TAG_ACTIVATION, activation);
    sp_builder_tag_use(builder, use, tag);
}

static bool detect(const uint8_t *data, size_t size) {
    return size &&
           g_regex_match_simple("(*ANYCRLF)^\\h*+" MAGIC "\\b", (const char *)data, G_REGEX_MULTILINE, 0);
}

static void read_model(sp_builder *builder) {
    g_autofree char *text = g_strndup((const char *)builder->data, builder->size);
    words in = {.at = text, .line = 1};
    gint64 magic, layers, blobs;
    if (!read_count(&in, &magic) || magic != g_ascii_strtoll(MAGIC, NULL, 10)) {
        sp_builder_fail(builder, "line %u: an ncnn .param starts with " MAGIC, in.line);
        return;
    }
    if (!read_count(&in, &layers) || !read_count(&in, &blobs) || layers == 0) {
        sp_builder_fail(builder, "line %u: expected the counts of layers and blobs", in.line);
        return;
    }
    // ncnn stops at the count, and some published models have lines past it.
    const GPtrArray *uses = builder->model->uses;
    for (skip_remarks(&in); *in.at && uses->len < layers && sp_builder_ok(builder); skip_remarks(&in))
        read_layer(builder, &in);
    if (uses->len != layers)
        sp_builder_fail(builder, "it has %u layers where its header says %d; was it cut short or edited?",
                        uses->len, (int)layers);
}

static const sp_lookalike lookalikes[] = {
    {.extension = ".param.bin",
     .magic = "\xdd\x85\x76",
     .cause = "is ncnn's binary .param.bin, which has no layer names; give the text .param"},
    {0},
};

const sp_model_format sp_ncnn_param_format = {
    .name = "ncnn",
    .extension = ".param",
    .is_text = true,
    .detection = SP_BY_MAGIC,
    .lookalikes = lookalikes,
    .detect = detect,
    .read = read_model,
};

static bool detect_raw(const uint8_t *data, size_t size) {
    return size > strlen(MAGIC) && memcmp(data, MAGIC, strlen(MAGIC)) == 0 && !memchr(data, '\0', size) &&
           !g_utf8_validate_len((const char *)data, size, NULL);
}

static void read_raw(sp_builder *builder) {
    builder->model->format = &sp_ncnn_param_format;
    read_model(builder);
}

const sp_model_format sp_ncnn_raw_param_format = {
    .name = "ncnn", .detection = SP_BY_MAGIC, .detect = detect_raw, .read = read_raw};
