// A package is a folder, or a file that packs others: a zip under any of its names, a tar or a deb. Unpacking
// one gives a flat list of its files, with those of the packages in it. A nested package that holds no
// binary, such as an .aar's classes.jar, stays one file.
#pragma once
#include "analyzer/facts/part.h"
#include "support/error.h"

// For each input, with all that is nested in it. They are well above any real app or wheel.
enum { SP_MAX_PACKAGE_DEPTH = 8, SP_MAX_PACKAGE_FILES = 250000, SP_MAX_UNPACKED_GIB = 16 };

// The code of the error for a compressed file that holds no tar.
enum { SP_ERROR_NO_PACKAGE = 1 };

typedef struct {
    sp_part_file file;
    uint64_t size;
    GBytes *bytes;     // NULL unless it is a binary, or was asked for.
    GBytes *deflated;  // With `bytes`: the raw stream, if a zip holds it deflated. Else NULL.
    uint64_t download; // If it is opaque, and the options count that.
    char *disk_path;   // NULL unless it lies in a folder.
} sp_unpacked_file;

// A list that owns its files.
GPtrArray *sp_unpacked_files_new(void);

typedef struct {
    const char *const *choices; // Only the files that these choose; see sp_path_is_chosen. NULL for all.
    bool (*wants_bytes)(const char *path); // Of a file that is no binary. May be NULL.
    bool counts_download;
} sp_unpack_options;

// The download size of a file that is not read as a binary. One that could not be unpacked counts in full.
uint64_t sp_opaque_download(const sp_unpacked_file *file);

// Whether it starts like a package. A compressed file may still turn out to hold something else.
bool sp_package_recognize(const uint8_t *data, uint64_t size);

// Each returns sp_unpacked_files in the order of their paths. An error gives the cause, without the name.
GPtrArray *sp_unpack_bytes(GBytes *package, const sp_unpack_options *options, GError **error);
GPtrArray *sp_unpack_folder(const char *folder, const sp_unpack_options *options, GError **error);

// Whether any of the globs matches some whole names in a path. Each of these chooses "jni/x86/liba.so":
// "jni/x86/liba.so", "liba.so", "x86", "x86/*.so". NULL chooses all.
bool sp_path_is_chosen(const char *const *choices, const char *path);

// For `wants_bytes`.
static inline bool sp_wants_any(G_GNUC_UNUSED const char *path) {
    return true;
}
