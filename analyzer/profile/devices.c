// A binary says which device it is for. Any other file goes by the nearest folder around it that has
// binaries:
//
//     ios-arm64/A.framework/A                   iOS arm64
//     ios-arm64/A.framework/Headers/a.h         iOS arm64: A.framework has binaries for no other device
//     ios-arm64-simulator/A.framework/A         iOS simulator arm64
//     Info.plist                                none in particular
#include "analyzer/profile/devices.h"

#include "analyzer/inputs/package.h"

static bool is_cpu(const sp_profile *binary, const char *cpu) {
    return g_strcmp0(binary->facts->binary.cpu, cpu) == 0;
}

// The ABI whose folder an ELF file lies in, or NULL.
static const char *abi_of_folder(const sp_profile *binary) {
    static const struct {
        const char *abi, *folders[4];
    } abis[] = {
        {.abi = "arm64-v8a", .folders = {"arm64-v8a"}},
        {.abi = "armeabi-v7a", .folders = {"armeabi-v7a"}},
        {.abi = "armeabi", .folders = {"armeabi"}},
        {.abi = "x86_64", .folders = {"jni/x86_64", "jniLibs/x86_64"}},
        {.abi = "x86", .folders = {"jni/x86", "jniLibs/x86"}},
    };
    bool may_be_android = binary->file.in_package && binary->facts->binary.format == SP_BINARY_ELF;
    for (size_t i = 0; may_be_android && i < G_N_ELEMENTS(abis); i++) {
        g_autofree char *in_apk = g_strconcat("lib/", abis[i].abi, "/", NULL);
        if (sp_path_is_chosen(abis[i].folders, binary->file.path) ||
            g_str_has_prefix(binary->file.path, in_apk))
            return abis[i].abi;
    }
    return NULL;
}

static const char *android_abi(const sp_profile *binary) {
    if (abi_of_folder(binary))
        return abi_of_folder(binary);
    if (is_cpu(binary, "aarch64"))
        return "arm64-v8a";
    if (is_cpu(binary, "arm"))
        return "armeabi-v7a";
    return is_cpu(binary, "x86-64") ? "x86_64" : binary->facts->binary.cpu;
}

sp_platform sp_device_platform(const sp_profile *binary) {
    return abi_of_folder(binary) ? SP_PLATFORM_ANDROID : binary->facts->binary.platform;
}

static const char *cpu_name(const sp_profile *binary) {
    const char *cpu =
        sp_device_platform(binary) == SP_PLATFORM_ANDROID ? android_abi(binary) : binary->facts->binary.cpu;
    if (binary->facts->binary.format == SP_BINARY_MACHO && is_cpu(binary, "aarch64"))
        return "arm64";
    return cpu ? cpu : "any CPU";
}

static bool is_emulator(const sp_profile *binary) {
    sp_platform platform = sp_device_platform(binary);
    // Before Xcode 12, only the CPU marked a build for a simulator.
    bool is_mobile = platform == SP_PLATFORM_ANDROID || platform >= SP_PLATFORM_IOS;
    return binary->facts->binary.for_simulator ||
           (is_mobile && !binary->facts->binary.for_catalyst && g_str_has_prefix(cpu_name(binary), "x86"));
}

unsigned sp_device_rank(const sp_profile *binary) {
    enum { ANDROID = 1, ARM64 = 2, PHONE = 4, REAL = 8 };
    sp_platform platform = sp_device_platform(binary);
    bool is_android = platform == SP_PLATFORM_ANDROID;
    bool is_phone = is_android || (platform == SP_PLATFORM_IOS && !binary->facts->binary.for_catalyst);
    bool is_arm64 = is_android ? g_str_equal(cpu_name(binary), "arm64-v8a") : is_cpu(binary, "aarch64");
    return REAL * !is_emulator(binary) + PHONE * is_phone + ARM64 * is_arm64 + ANDROID * is_android;
}

// "iOS simulator", or "" if the binary does not tell.
static char *platform_name(const sp_profile *binary) {
    static const char *const names[SP_PLATFORM_COUNT] = {
        [SP_PLATFORM_LINUX] = "Linux",       [SP_PLATFORM_ANDROID] = "Android",
        [SP_PLATFORM_BARE_METAL] = "bare",   [SP_PLATFORM_WINDOWS] = "Windows",
        [SP_PLATFORM_MACOS] = "macOS",       [SP_PLATFORM_IOS] = "iOS",
        [SP_PLATFORM_TVOS] = "tvOS",         [SP_PLATFORM_WATCHOS] = "watchOS",
        [SP_PLATFORM_VISIONOS] = "visionOS",
    };
    sp_platform platform = sp_device_platform(binary);
    if (binary->facts->binary.for_catalyst)
        return g_strdup("Catalyst");
    bool is_simulator = is_emulator(binary) && platform != SP_PLATFORM_ANDROID;
    return g_strconcat(names[platform] ? names[platform] : "", is_simulator ? " simulator" : "", NULL);
}

// ---- Grouping

typedef struct {
    char *name;
    char *home; // Devices with the same home share a folder, as the slices of a fat file do.
    const sp_profile *first, *last;
    GPtrArray *profiles; // Its binaries, then its other files.
    unsigned binary_count;
} group;

static void free_group(void *pointer) {
    group *self = pointer;
    g_free(self->name);
    g_free(self->home);
    g_ptr_array_unref(self->profiles);
    g_free(self);
}

// An object or an archive seldom names its platform, and then goes with other binaries for its CPU.
static bool goes_with(const group *self, const sp_profile *binary, const char *name) {
    if (sp_device_platform(binary) != SP_PLATFORM_UNKNOWN)
        return g_str_equal(self->name, name);
    return is_cpu(self->first, binary->facts->binary.cpu) &&
           self->first->facts->binary.format == binary->facts->binary.format;
}

static group *add_binary(GPtrArray *groups, const sp_profile *binary) {
    g_autofree char *platform = platform_name(binary);
    g_autofree char *name = g_strchug(g_strconcat(platform, " ", cpu_name(binary), NULL));
    group *found = NULL;
    for (guint i = 0; i < groups->len && !found; i++) {
        group *one = groups->pdata[i];
        if (!goes_with(one, binary, name))
            continue;
        if (g_strcmp0(one->last->file.path, binary->file.path) != 0) {
            found = one;
        } else { // Two slices for one CPU, such as arm64 and arm64e.
            g_autofree char *taken = name;
            name = g_strconcat(taken, "+", NULL);
        }
    }
    if (!found) {
        found = g_new(group, 1);
        *found = (group){.name = g_strdup(name),
                         .home = g_strdup(binary->facts->binary.format == SP_BINARY_MACHO ? platform : name),
                         .first = binary,
                         .profiles = g_ptr_array_new()};
        g_ptr_array_add(groups, found);
    }
    found->last = binary;
    found->binary_count++;
    g_ptr_array_add(found->profiles, (void *)binary);
    return found;
}

// Cuts the last name off a path. False if none is left.
static bool go_up(char *path) {
    size_t length = strlen(path);
    if (length == 0)
        return false;
    while (length > 0 && path[length] != '/' && path[length] != '!')
        length--;
    path[length] = '\0';
    return true;
}

// `homes` maps each folder with binaries to their home, or to NULL if they have several.
static void note_folders(GHashTable *homes, const sp_profile *binary, char *home) {
    g_autofree char *folder = g_strdup(binary->file.path);
    while (folder && go_up(folder)) {
        bool agrees =
            !g_hash_table_contains(homes, folder) || g_strcmp0(g_hash_table_lookup(homes, folder), home) == 0;
        g_hash_table_insert(homes, g_strdup(folder), agrees ? home : NULL);
    }
}

static void add_other_file(const GPtrArray *groups, GHashTable *homes, const sp_profile *file) {
    g_autofree char *folder = g_strdup(file->file.path);
    while (go_up(folder) && !g_hash_table_contains(homes, folder))
        continue;
    for (guint i = 0; i < groups->len; i++) {
        const group *one = groups->pdata[i];
        if (g_strcmp0(g_hash_table_lookup(homes, folder), one->home) == 0)
            g_ptr_array_add(one->profiles, (void *)file);
    }
}

static int best_first(const void *left, const void *right) {
    const sp_survey *a = ((const sp_device *)left)->survey, *b = ((const sp_device *)right)->survey;
    int by_rank = (int)sp_device_rank(b->main) - (int)sp_device_rank(a->main);
    return by_rank ? by_rank : (a->op_count == 0) - (b->op_count == 0);
}

static void clear_device(void *pointer) {
    sp_device *device = pointer;
    g_free(device->name);
    sp_survey_free(device->survey);
}

GArray *sp_survey_devices(const sp_survey *survey) {
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int unknown = false; unknown <= true; unknown++) {
        for (unsigned i = 0; i < survey->binary_count; i++) {
            const sp_profile *binary = survey->profiles[i];
            if ((sp_device_platform(binary) == SP_PLATFORM_UNKNOWN) == unknown)
                note_folders(homes, binary, add_binary(groups, binary)->home);
        }
    }
    for (unsigned i = survey->binary_count; i < survey->count; i++)
        if (survey->profiles[i]->file.is_opaque)
            add_other_file(groups, homes, survey->profiles[i]);

    GArray *devices = g_array_new(false, false, sizeof(sp_device));
    g_array_set_clear_func(devices, clear_device);
    for (guint i = 0; i < groups->len; i++) {
        const group *one = groups->pdata[i];
        sp_device device = {.name = g_strdup(one->name),
                            .is_emulator = is_emulator(one->first),
                            .survey = sp_survey_new(survey->path, (sp_profile **)one->profiles->pdata,
                                                    one->binary_count, one->profiles->len)};
        device.survey->is_borrowed = true;
        g_array_append_val(devices, device);
    }
    g_array_sort(devices, best_first);
    return devices;
}

static int largest_first(const void *left, const void *right) {
    int64_t a = (*(sp_profile *const *)left)->total.file, b = (*(sp_profile *const *)right)->total.file;
    return (a < b) - (a > b);
}

GPtrArray *sp_device_binaries(const sp_device *device) {
    GPtrArray *binaries = g_ptr_array_new();
    for (unsigned i = 0; i < device->survey->binary_count; i++)
        g_ptr_array_add(binaries, device->survey->profiles[i]);
    g_ptr_array_sort(binaries, largest_first);
    return binaries;
}

// ---- Naming a binary

static bool picks_only(const sp_survey *survey, const sp_profile *binary, const char *choice) {
    for (unsigned i = 0; i < survey->binary_count; i++) {
        const sp_profile *other = survey->profiles[i];
        bool is_rival = !g_str_equal(other->file.path, binary->file.path) &&
                        (sp_has_kernels(other) || !sp_has_kernels(binary));
        if (is_rival && sp_path_is_chosen((const char *[]){choice, NULL}, other->file.path))
            return false;
    }
    return true;
}

char *sp_survey_choice(const sp_survey *survey, const sp_profile *binary) {
    char *best = g_strdup(binary->file.path);
    for (const char *start = binary->file.path; start; start = strpbrk(start, "/!")) {
        start += *start == '/' || *start == '!';
        g_autofree char *name = g_strndup(start, strcspn(start, "/!"));
        const char *tries[] = {name, start};
        for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
            if (*tries[i] && strlen(tries[i]) < strlen(best) && picks_only(survey, binary, tries[i])) {
                g_free(best);
                best = g_strdup(tries[i]);
            }
        }
    }
    return best;
}

sp_survey *sp_survey_common_files(const sp_survey *survey, const GArray *devices) {
    g_autoptr(GHashTable) owned = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < devices->len; i++)
        for (unsigned k = 0; k < sp_device_at(devices, i)->survey->count; k++)
            g_hash_table_add(owned, sp_device_at(devices, i)->survey->profiles[k]);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (unsigned i = survey->binary_count; i < survey->count; i++)
        if (survey->profiles[i]->file.is_opaque && !g_hash_table_contains(owned, survey->profiles[i]))
            g_ptr_array_add(files, survey->profiles[i]);
    if (files->len == 0)
        return NULL;
    sp_survey *common = sp_survey_new(survey->path, (sp_profile **)files->pdata, 0, files->len);
    common->is_borrowed = true;
    return common;
}
