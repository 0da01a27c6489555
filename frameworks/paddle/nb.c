// Reads a model that `opt` has optimized, as an app ships it. Each op names the kernel that was chosen for
// it, so the file holds all that the record files do, but for the names of source files.
//
//     version: u16    opt's release: char[16]    size: u64    the program, a FlatBuffer    the weights
#include "frameworks/paddle/formats.h"
#include "reducer/plan/models/flatbuffer.h"
#include "support/cursor.h"

#include <string.h>

enum { RELEASE_AT = 2, SIZE_AT = 18, PROGRAM_AT = 26, NEWEST_VERSION = 2 };
enum {
    PROGRAM_BLOCKS = 0,
    BLOCK_OPS = 3,
    OP_TYPE = 0,
    OP_ATTRIBUTES = 3,
    ATTRIBUTE_NAME = 0,
    ATTRIBUTE_TEXT = 4
};

// By their numbers.
static const char *const targets[] = {"kUnk",
                                      "kHost",
                                      "kX86",
                                      "kCUDA",
                                      "kARM",
                                      "kOpenCL",
                                      "kAny",
                                      "kFPGA",
                                      "kNPU",
                                      "kXPU",
                                      "kBM",
                                      "kMLU",
                                      "kRKNPU",
                                      "kAPU",
                                      "kHuaweiAscendNPU",
                                      "kImaginationNNA",
                                      "kIntelFPGA",
                                      "kMetal",
                                      "kNNAdapter"};
static const char *const precisions[] = {"kUnk",  "kFloat", "kInt8",  "kInt32", "kAny", "kFP16",
                                         "kBool", "kInt64", "kInt16", "kUInt8", "kFP64"};
static const char *const layouts[] = {"kUnk",           "kNCHW",        "kAny",     "kNHWC",
                                      "kImageDefault",  "kImageFolder", "kImageNW", "kMetalTexture2DArray",
                                      "kMetalTexture2D"};

static const char *name_of(const char *digits, const char *const *names, size_t count) {
    guint64 number;
    return g_ascii_string_to_unsigned(digits, 10, 0, count - 1, &number, NULL) ? names[number] : NULL;
}

// "conv2d/def/4/1/1" becomes "conv2d,kARM,kFloat,kNCHW,def". NULL if it is no such thing.
static char *spell_as_record(const char *kernel) {
    enum { OP, ALIAS, TARGET, PRECISION, LAYOUT, FIELD_COUNT };
    g_auto(GStrv) fields = g_strsplit(kernel, "/", FIELD_COUNT + 1);
    if (g_strv_length(fields) != FIELD_COUNT)
        return NULL;
    const char *target = name_of(fields[TARGET], targets, G_N_ELEMENTS(targets));
    const char *precision = name_of(fields[PRECISION], precisions, G_N_ELEMENTS(precisions));
    const char *layout = name_of(fields[LAYOUT], layouts, G_N_ELEMENTS(layouts));
    if (!target || !precision || !layout)
        return NULL;
    return g_strjoin(",", fields[OP], target, precision, layout, fields[ALIAS], NULL);
}

static const char *find_kernel(sp_builder *builder, sp_fb_table op) {
    sp_fb_vector attributes = sp_fb_list(builder, op, OP_ATTRIBUTES);
    for (sp_fb_table attribute; sp_fb_next_table(builder, &attributes, &attribute);)
        if (g_str_equal(sp_fb_string(builder, attribute, ATTRIBUTE_NAME), "__@kernel_type_attr@__"))
            return sp_fb_string(builder, attribute, ATTRIBUTE_TEXT);
    return "";
}

static void read_op(sp_builder *builder, sp_paddle_records *records, sp_fb_table op) {
    const char *type = sp_fb_string(builder, op, OP_TYPE), *kernel = find_kernel(builder, op);
    g_autofree char *line = spell_as_record(kernel);
    if (!line) {
        sp_builder_fail(builder,
                        "its op '%s' names no known kernel ('%s'); give the record files that opt writes",
                        type, kernel);
        return;
    }
    const char *kept = sp_builder_name(builder, line, strlen(line));
    g_ptr_array_add(records->ops, (char *)type);
    g_ptr_array_add(records->kernels, (char *)kept);
    sp_paddle_add_kernel(builder, kept);
}

static unsigned version_of(const uint8_t *data) {
    sp_cursor cursor = sp_cursor_new(data, RELEASE_AT);
    return sp_cursor_u16(&cursor);
}

// The oldest __model__.nb has no header: a count of blocks, then the first one's index, 0, and parent, -1.
static bool lacks_header(const uint8_t *data, size_t size) {
    static const uint8_t after_count[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff};
    return size > sizeof after_count && memcmp(data + 1, after_count, sizeof after_count) == 0;
}

// The release is a tag or a commit.
static bool detect(const uint8_t *data, size_t size) {
    if (lacks_header(data, size))
        return true;
    if (size < PROGRAM_AT || version_of(data) > NEWEST_VERSION)
        return false;
    g_autofree char *release = g_strndup((const char *)data + RELEASE_AT, SIZE_AT - RELEASE_AT);
    sp_cursor program_size = sp_cursor_new(data + SIZE_AT, PROGRAM_AT - SIZE_AT);
    uint64_t bytes = sp_cursor_u64(&program_size);
    return bytes > 0 && bytes <= G_MAXINT32 &&
           g_regex_match_simple("^([!-~]{2,})?$", release, G_REGEX_RAW, 0) &&
           (*release || version_of(data) == NEWEST_VERSION);
}

static void read_model(sp_builder *builder) {
    sp_paddle_records *records = sp_paddle_add_records(builder);
    if (builder->size < PROGRAM_AT || version_of(builder->data) == 0 ||
        lacks_header(builder->data, builder->size)) {
        sp_builder_fail(builder,
                        "is in the format of Paddle-Lite before 2.7; convert the model with a newer opt");
        return;
    }
    sp_fb_vector blocks = sp_fb_list(builder, sp_fb_root_at(builder, PROGRAM_AT), PROGRAM_BLOCKS);
    if (blocks.count > 1)
        sp_builder_tag_model(builder, SP_TAG_SUBGRAPHS);
    for (sp_fb_table block; sp_fb_next_table(builder, &blocks, &block);) {
        sp_fb_vector ops = sp_fb_list(builder, block, BLOCK_OPS);
        for (sp_fb_table op; sp_fb_next_table(builder, &ops, &op);)
            read_op(builder, records, op);
    }
    if (records->ops->len == 0)
        sp_builder_fail(builder, "has no ops");
}

const sp_model_format sp_nb_format = {
    .name = "nb",
    .extension = ".nb",
    .detection = SP_BY_KEYWORD,
    .detect = detect,
    .read = read_model,
};
