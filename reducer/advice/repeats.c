// What one device gets more than once: a whole library, a library in several variants, or code that was
// linked into several. Each byte counts for the first of those that explains it.
#include "reducer/advice/package.h"

// Smaller functions are alike by chance, and compilers put a few KiB of the same helpers into any library.
enum { LEAST_ITEM = 64, LEAST_REPEATED = 16 << 10 };

typedef bool likeness(const sp_profile *one, const sp_profile *other);

static const char *name_of(const sp_profile *binary) {
    return sp_part_file_name(&binary->file);
}

static bool is_copy(const sp_profile *one, const sp_profile *other) {
    return one->file.checksum == other->file.checksum && one->total.file == other->total.file;
}

// ---- Variants: libnn.so, libnn_dotprod.so and libnn_i8mm.so, with much the same size and exports

static bool have_same_stem(const char *one, const char *other) {
    size_t length = strcspn(one, "_-.");
    return length > strlen("lib") && length == strcspn(other, "_-.") && strncmp(one, other, length) == 0;
}

// Libraries that have nothing else in common may all export a C++ runtime.
static bool is_own_export(const sp_facts *facts, const sp_root *root) {
    static const char *const runtime[] = {"__",  "_ZSt", "_ZNSt",   "_ZNKSt", "_ZT",
                                          "_Zn", "_Zd",  "_Unwind", "JNI_On"};
    if (root->kind != SP_ROOT_EXPORT || !root->name || sp_facts_item(facts, root->item)->flags & SP_ITEM_WEAK)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(runtime); i++)
        if (g_str_has_prefix(root->name, runtime[i]))
            return false;
    return true;
}

static GHashTable *own_exports(const sp_facts *facts) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (sp_id id = 0; id < facts->roots->len; id++)
        if (is_own_export(facts, sp_facts_root(facts, id)))
            g_hash_table_add(names, (char *)sp_facts_root(facts, id)->name);
    return names;
}

static bool is_variant(const sp_profile *one, const sp_profile *other) {
    int64_t smaller = MIN(one->total.ship, other->total.ship),
            larger = MAX(one->total.ship, other->total.ship);
    if (one->facts->binary.type != other->facts->binary.type || larger > 2 * smaller ||
        !have_same_stem(name_of(one), name_of(other)))
        return false;
    g_autoptr(GHashTable) these = own_exports(one->facts), those = own_exports(other->facts);
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(these, NULL);
    unsigned common = 0;
    for (const char **name = names; *name; name++)
        common += g_hash_table_contains(those, *name);
    return common > 0 && 5 * common >= 4 * MAX(g_hash_table_size(these), g_hash_table_size(those));
}

// ---- Families of binaries that are alike

// Leaves the largest of each family in `binaries`. Returns the sizes of the rest, and adds the path of every
// member of a family to `paths`, which may be NULL.
static sp_sizes keep_one_of_each(GPtrArray *binaries, likeness *are_alike, GPtrArray *paths) {
    sp_sizes rest = {0};
    for (guint head = 0; head < binaries->len; head++) {
        const sp_profile *kept = binaries->pdata[head];
        bool has_family = false;
        for (guint i = head + 1; i < binaries->len;) {
            const sp_profile *other = binaries->pdata[i];
            if (!are_alike(kept, other)) {
                i++;
                continue;
            }
            if (paths && !has_family)
                g_ptr_array_add(paths, kept->file.path);
            if (paths)
                g_ptr_array_add(paths, other->file.path);
            has_family = true;
            rest = sp_sizes_plus(rest, other->total);
            g_ptr_array_remove_index(binaries, i);
        }
    }
    return rest;
}

static bool set_names(const sp_package_advisee *subject, const GPtrArray *paths, sp_advice *advice) {
    advice->names = sp_table_list(subject->table, (const char *const *)paths->pdata, paths->len);
    return paths->len > 0;
}

static const char *last_name(const char *path) {
    return sp_part_file_name(&(sp_part_file){.path = (char *)path, .in_package = true});
}

bool sp_advise_duplicates(const sp_package_advisee *subject, sp_advice *advice) {
    g_autoptr(GPtrArray) binaries = sp_device_binaries(subject->device), paths = g_ptr_array_new();
    advice->like = keep_one_of_each(binaries, is_copy, paths);
    advice->saves = advice->like.file;
    if (!set_names(subject, paths, advice))
        return false;
    advice->found = sp_table_printf(subject->table, "%u files that are copies of each other, such as %s",
                                    paths->len, last_name(paths->pdata[0]));
    advice->how =
        "ship one copy; where these were symbolic links, keep the links or only the name that is loaded";
    advice->cost = "Whatever loads another copy has to find this one.";
    return true;
}

bool sp_advise_variants(const sp_package_advisee *subject, sp_advice *advice) {
    g_autoptr(GPtrArray) binaries = sp_device_binaries(subject->device), paths = g_ptr_array_new();
    keep_one_of_each(binaries, is_copy, NULL);
    advice->like = keep_one_of_each(binaries, is_variant, paths);
    advice->saves = advice->like.file;
    if (!set_names(subject, paths, advice))
        return false;
    const char *name = last_name(paths->pdata[0]);
    advice->found = sp_table_printf(subject->table, "%u variants of %.*s, with the same exports", paths->len,
                                    (int)strcspn(name, "_-."), name);
    advice->how = "ship one variant, or one library that picks its kernels at run time";
    advice->cost =
        "A device loads only one of them. With fewer, some devices get slower kernels, and the one that "
        "stays must run on all. The figure keeps the largest.";
    return true;
}

// ---- Code in several libraries. Items are the same if their contents are, references aside.

// The bytes of the items that an earlier binary has too. `seen` maps a hash to the first binary with it.
static int64_t count_repeats(const sp_profile *binary, GHashTable *seen, GHashTable *involved) {
    g_autoptr(GHashTable) counted = g_hash_table_new(g_int64_hash, g_int64_equal);
    int64_t bytes = 0;
    for (sp_id id = 0; id < binary->facts->items->len; id++) {
        const sp_item *item = sp_facts_item(binary->facts, id);
        bool has_substance = item->flags & SP_ITEM_FUNCTION || item->text; // A table may be only references.
        if (!item->hash || item->size < LEAST_ITEM || !has_substance ||
            !g_hash_table_add(counted, (void *)&item->hash))
            continue;
        void *first = g_hash_table_lookup(seen, &item->hash);
        if (!first) {
            g_hash_table_insert(seen, (void *)&item->hash, (void *)binary);
            continue;
        }
        bytes += (int64_t)item->size;
        const void *both[] = {first, binary};
        for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
            size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(involved, both[i]));
            g_hash_table_insert(involved, (void *)both[i], GSIZE_TO_POINTER(before + item->size));
        }
    }
    return bytes;
}

bool sp_advise_repeated_code(const sp_package_advisee *subject, sp_advice *advice) {
    g_autoptr(GPtrArray) binaries = sp_device_binaries(subject->device), paths = g_ptr_array_new();
    keep_one_of_each(binaries, is_copy, NULL);
    keep_one_of_each(binaries, is_variant, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) involved = g_hash_table_new(NULL, NULL); // binary -> its bytes that others have too
    advice->saves = 0;
    for (guint i = 0; i < binaries->len && binaries->len > 1; i++) {
        const sp_profile *binary = binaries->pdata[i];
        if (sp_binary_is_linked(&binary->facts->binary))
            advice->saves += count_repeats(binary, seen, involved);
    }
    unsigned runtimes = 0;
    for (guint i = 0; i < binaries->len; i++) {
        const sp_profile *binary = binaries->pdata[i];
        if (GPOINTER_TO_SIZE(g_hash_table_lookup(involved, binary)) < LEAST_REPEATED)
            continue;
        g_ptr_array_add(paths, binary->file.path);
        runtimes += sp_has_own_cpp_runtime(binary->facts);
    }
    advice->is_estimate = true;
    advice->found = sp_table_printf(subject->table, "the same code linked into %u libraries", paths->len);
    advice->how = "make what they have in common a shared library, or link them into one";
    advice->cost =
        "A shared library keeps all that it exports, so it may be larger than any one copy is now.";
    if (runtimes > 1) {
        advice->found =
            sp_table_printf(subject->table, "%s, with a C++ runtime in %u", advice->found, runtimes);
        advice->how = sp_table_printf(subject->table, "link against the shared C++ runtime; for the rest, %s",
                                      advice->how);
        if (sp_device_platform(subject->device->survey->main) == SP_PLATFORM_ANDROID)
            advice->cmake = "cmake -DANDROID_STL=c++_shared";
    }
    return set_names(subject, paths, advice) && paths->len > 1;
}
