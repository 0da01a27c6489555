// What a package should not take to an app store.
#include "reducer/advice/package.h"

#include "analyzer/inputs/package.h"

enum { ANDROID_PAGE = 16384 };

static const char *const *list_paths(sp_table *table, const GPtrArray *paths) {
    return sp_table_list(table, (const char *const *)paths->pdata, paths->len);
}

// Only 64-bit devices have pages of 16 KiB.
static bool may_meet_large_pages(const sp_profile *profile) {
    const sp_binary *binary = &profile->facts->binary;
    return sp_device_platform(profile) == SP_PLATFORM_ANDROID && binary->format == SP_BINARY_ELF &&
           sp_binary_is_linked(binary) && binary->cpu && strstr(binary->cpu, "64");
}

static bool has_small_pages(const sp_profile *profile) {
    return profile->facts->binary.page_size > 0 && profile->facts->binary.page_size < ANDROID_PAGE;
}

static bool is_off_page_in_apk(const sp_profile *profile) {
    return profile->file.apk_offset % ANDROID_PAGE != 0;
}

// Lists the libraries that fail a test, and returns whether there are any. `where` ends "not aligned".
static bool find_misaligned(const sp_package_advisee *subject, bool (*is_misaligned)(const sp_profile *),
                            const char *where, sp_advice *advice) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    int64_t bytes = 0;
    for (unsigned i = 0; i < subject->survey->binary_count; i++) {
        const sp_profile *profile = subject->survey->profiles[i];
        if (!may_meet_large_pages(profile) || !is_misaligned(profile))
            continue;
        g_ptr_array_add(paths, profile->file.path);
        bytes += profile->total.file;
    }
    advice->names = list_paths(subject->table, paths);
    advice->is_blocker = true;
    advice->found = sp_table_printf(subject->table, "%u %s (%s) not aligned %s, which Google Play refuses",
                                    paths->len, paths->len == 1 ? "library" : "libraries",
                                    sp_table_bytes(subject->table, bytes), where);
    return paths->len > 0;
}

bool sp_advise_page_alignment(const sp_package_advisee *subject, sp_advice *advice) {
    advice->link = "-Wl,-z,max-page-size=16384";
    advice->how = "link with -Wl,-z,max-page-size=16384, or with NDK r28 or later";
    advice->cmake = "target_link_options(TARGET PRIVATE -Wl,-z,max-page-size=16384)";
    advice->cost =
        "Up to 12 KiB of padding for each segment, which costs next to nothing once compressed. Without "
        "it, the library does not load on a device with pages of 16 KiB.";
    return find_misaligned(subject, has_small_pages, "to 16 KiB", advice);
}

bool sp_advise_zip_alignment(const sp_package_advisee *subject, sp_advice *advice) {
    advice->how = "build with Android Gradle Plugin 8.5.1 or later, or run zipalign -P 16 4 before signing";
    advice->cost = "Up to 16 KiB of padding for each library. Without it, a device with pages of 16 KiB "
                   "cannot map an uncompressed library from the APK.";
    return find_misaligned(subject, is_off_page_in_apk, "to 16 KiB in the APK", advice);
}

// An .xcframework is meant to hold simulators' slices, and Xcode leaves them out of an app.
static bool is_in_xcframework(const sp_survey *survey, const sp_profile *binary) {
    static const char *const glob[] = {"*.xcframework", NULL};
    g_autofree char *input = g_canonicalize_filename(survey->path, NULL);
    return sp_path_is_chosen(glob, binary->file.path) || sp_path_is_chosen(glob, input) ||
           sp_path_is_chosen((const char *[]){"*-simulator", NULL}, binary->file.path);
}

static bool has_real_device(const GArray *devices, sp_platform platform) {
    for (guint i = 0; i < devices->len; i++)
        if (!sp_device_at(devices, i)->is_emulator &&
            sp_device_platform(sp_device_at(devices, i)->survey->main) == platform)
            return true;
    return false;
}

bool sp_advise_emulator_abis(const sp_package_advisee *subject, sp_advice *advice) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    bool is_android = false, is_apple = false;
    advice->saves = 0;
    for (guint i = 0; i < subject->devices->len; i++) {
        const sp_device *device = sp_device_at(subject->devices, i);
        const sp_survey *own = device->survey;
        sp_platform platform = sp_device_platform(own->main);
        if (!device->is_emulator || !has_real_device(subject->devices, platform) ||
            (platform != SP_PLATFORM_ANDROID && is_in_xcframework(subject->survey, own->main)))
            continue;
        is_android |= platform == SP_PLATFORM_ANDROID;
        is_apple |= platform != SP_PLATFORM_ANDROID;
        g_string_append_printf(names, "%s%s", names->len ? " and " : "", strchr(device->name, ' ') + 1);
        for (unsigned k = 0; k < own->binary_count; k++) {
            g_ptr_array_add(paths, own->profiles[k]->file.path);
            advice->saves += own->profiles[k]->total.file;
            advice->like = sp_sizes_plus(advice->like, own->profiles[k]->total);
        }
    }
    advice->names = list_paths(subject->table, paths);
    advice->found = sp_table_printf(subject->table, "code for emulators (%s)", names->str);
    if (is_android) {
        advice->how = sp_table_printf(
            subject->table, "in the release build, set ndk { abiFilters 'arm64-v8a', 'armeabi-v7a' }%s",
            is_apple ? "; and take the simulator's slices out with lipo -remove" : "");
        advice->cost =
            "The release no longer runs on x86 emulators and Chromebooks. Only an APK for all ABIs gains: "
            "from an app bundle, Google Play sends a phone its own ABI anyway.";
    } else {
        advice->how = "take the simulator's slices out with lipo -remove, or use an .xcframework";
        advice->cost = "None for a release: the App Store refuses an app with such slices.";
    }
    return paths->len > 0;
}
