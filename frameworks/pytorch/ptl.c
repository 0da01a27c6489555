// Reads a model for PyTorch's lite interpreter, which lists each function's root ops. It is a zip with
// bytecode.pkl in its one top folder or, saved with _use_flatbuffer, a FlatBuffer (mobile_bytecode.fbs).
#include "frameworks/pytorch/ptl.h"
#include "frameworks/pytorch/pickle.h"
#include "reducer/plan/models/flatbuffer.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <string.h>

enum { MAX_BYTECODE_MIB = 64 };
enum { MODULE_IVALUES = 4, IVALUE_TAG = 0, IVALUE_VALUE, TAG_FUNCTION = 16, FUNCTION_OPERATORS = 2 };
enum { OPERATOR_NAME, OPERATOR_OVERLOAD };

typedef struct archive zip_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_reader, archive_read_free)

static void add_operator(sp_builder *builder, const char *name, const char *overload) {
    g_autofree char *op = g_strconcat(name, *overload ? "." : "", overload, NULL);
    sp_builder_add_use(builder, "", op, 0);
}

static void read_flatbuffer(sp_builder *builder) {
    sp_fb_table value, op;
    for (sp_fb_vector values = sp_fb_list(builder, sp_fb_root(builder), MODULE_IVALUES);
         sp_fb_next_table(builder, &values, &value);) {
        sp_fb_table function = sp_fb_member(builder, value, IVALUE_TAG, TAG_FUNCTION);
        for (sp_fb_vector ops = sp_fb_list(builder, function, FUNCTION_OPERATORS);
             sp_fb_next_table(builder, &ops, &op);)
            add_operator(builder, sp_fb_string(builder, op, OPERATOR_NAME),
                         sp_fb_string(builder, op, OPERATOR_OVERLOAD));
    }
}

static const char *item_text(sp_builder *builder, const sp_pickled *tuple, uint32_t index) {
    if (index >= tuple->count)
        return sp_builder_name(builder, "", 0);
    return sp_builder_name(builder, tuple->items[index]->text, tuple->items[index]->size);
}

// `code` is a tuple of (key, value), and an operator is (name, overload, argument count).
static void read_code(sp_builder *builder, const sp_pickled *code) {
    for (uint32_t i = 0; i < code->count && sp_builder_ok(builder); i++) {
        const sp_pickled *pair = code->items[i];
        if (!g_str_equal(item_text(builder, pair, 0), "operators") || pair->count != 2)
            continue;
        const sp_pickled *ops = pair->items[1];
        for (uint32_t j = 0; j < ops->count && sp_builder_ok(builder); j++)
            add_operator(builder, item_text(builder, ops->items[j], 0), item_text(builder, ops->items[j], 1));
    }
}

// The pickle is (version, function, ...), and a function is (name, code, schema).
static void read_bytecode(sp_builder *builder, const GByteArray *bytes) {
    g_autoptr(GPtrArray) storage = g_ptr_array_new_with_free_func(g_free);
    const sp_pickled *functions =
        bytes->len ? sp_pickle_run(builder, bytes->data, bytes->len, storage) : NULL;
    if (!functions || !functions->count) {
        sp_builder_fail(builder, "its bytecode.pkl holds no functions");
        return;
    }
    for (uint32_t i = 0; i < functions->count; i++)
        if (functions->items[i]->count >= 2)
            read_code(builder, functions->items[i]->items[1]);
}

static void fail_in_zip(sp_builder *builder) {
    sp_builder_fail(builder, "the zip file is damaged; was the copy cut short?");
}

static GByteArray *read_entry(sp_builder *builder, zip_reader *zip) {
    GByteArray *bytes = g_byte_array_new();
    uint8_t block[16384];
    la_ssize_t size;
    while (sp_builder_ok(builder) && (size = archive_read_data(zip, block, sizeof block)) != 0) {
        if (size < 0)
            fail_in_zip(builder);
        else if (g_byte_array_append(bytes, block, (guint)size)->len > MAX_BYTECODE_MIB << 20)
            sp_builder_fail(builder, "its bytecode.pkl is past the limit of %d MiB", MAX_BYTECODE_MIB);
    }
    return bytes;
}

static void read_zip(sp_builder *builder) {
    // Sizes follow each entry's data, so only the central directory can lead past the weights.
    g_autoptr(zip_reader) zip = archive_read_new();
    archive_read_support_format_zip_seekable(zip);
    int status = archive_read_open_memory(zip, builder->data, builder->size);
    bool is_torchscript = false;
    struct archive_entry *entry;
    while (status >= ARCHIVE_WARN && (status = archive_read_next_header(zip, &entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF && sp_builder_spend(builder, 100)) {
        const char *path = archive_entry_pathname(entry);
        if (!path) {
            sp_builder_fail(builder,
                            "a name in this zip file is not UTF-8; save the model under another name");
            return;
        }
        const char *name = strchr(path, '/');
        is_torchscript |= g_strcmp0(name, "/constants.pkl") == 0;
        if (g_strcmp0(name, "/bytecode.pkl") == 0) {
            g_autoptr(GByteArray) bytes = read_entry(builder, zip);
            read_bytecode(builder, bytes);
            return;
        }
    }
    if (status != ARCHIVE_EOF)
        fail_in_zip(builder);
    else if (is_torchscript)
        sp_builder_fail(
            builder,
            "a TorchScript .pt has no op table; in Python, with m = torch.jit.load(PATH), save "
            "torch.jit.export_opnames(m) as a list, or use m._save_for_lite_interpreter('model.ptl')");
    else
        sp_builder_fail(builder,
                        "this zip file has no bytecode.pkl; from PyTorch, script or trace the model and use "
                        "_save_for_lite_interpreter('model.ptl')");
}

// The top folder is named after the file that was saved, and libarchive drops a name that the locale cannot
// spell.
static void read_zip_in_utf8(sp_builder *builder) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    read_zip(builder);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

static bool detect(const uint8_t *data, size_t size) {
    return (size >= 4 && memcmp(data, "PK\3\4", 4) == 0) || sp_fb_has_identifier(data, size, "PTMF");
}

// Other zips hold inputs or notes. PyTorch's have pickles, whose names stand before and after their data.
static bool is_meant(const uint8_t *data, size_t size) {
    return sp_fb_has_identifier(data, size, "PTMF") || memmem(data, size, "/data.pkl", strlen("/data.pkl")) ||
           memmem(data, size, "/bytecode.pkl", strlen("/bytecode.pkl"));
}

static void read_model(sp_builder *builder) {
    if (sp_fb_has_identifier(builder->data, builder->size, "PTMF"))
        read_flatbuffer(builder);
    else
        read_zip_in_utf8(builder);
}

static const sp_lookalike lookalikes[] = {
    {.extension = ".pt", .magic = "\x80\x02", .cause = "is a pickle of weights, which has no op table"},
    {0},
};

const sp_model_format sp_ptl_format = {
    .name = "ptl",
    .extension = ".ptl",
    .detection = SP_BY_MAGIC,
    .lookalikes = lookalikes,
    .detect = detect,
    .is_meant = is_meant,
    .read = read_model,
};
