// What the kinds of package share. Each kind lists its members, and gives them to sp_take_member.
#pragma once
#include "analyzer/inputs/package.h"

#include <archive.h>
#include <stdatomic.h>

typedef struct archive sp_archive_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_archive_reader, archive_read_free)

// One for each input. Threads share it.
typedef struct {
    const sp_unpack_options *options;
    atomic_uint_fast64_t files, bytes;
    // A damaged member only gets a warning, but a limit or a full disk ends it all. This is the first such.
    GError *_Atomic fatal;
} sp_unpacking;

// One package, or one folder.
typedef struct {
    sp_unpacking *all;
    const char *prefix; // Of the paths in it: "" or "libs/a.aar!".
    unsigned depth;     // How many packages are around it.
} sp_package;

typedef struct {
    const char *name;
    uint64_t size;
    GBytes *deflated;          // Or NULL.
    uint64_t apk_offset;       // As in sp_part_file.
    const char *disk_path;     // Or NULL.
    const char *damage;        // Why it cannot be read, or NULL.
    sp_archive_reader *reader; // At its data. Or NULL, and then:
    GBytes *bytes;
} sp_package_member;

// Takes the error.
void sp_give_up_unpacking(sp_unpacking *all, GError *error);

// Counts members against the limits. Do so before unpacking them.
bool sp_admit_members(const sp_package *package, uint64_t count, uint64_t bytes);

// Adds the member to `files`, or what is in it.
void sp_take_member(const sp_package *package, const sp_package_member *member, GPtrArray *files);

// Calls `take` for each index, side by side, and adds what the calls gave to `files`, in order.
typedef void sp_member_taker(const sp_package *package, const void *list, size_t index, GPtrArray *files);
void sp_take_members(const sp_package *package, const void *list, size_t count, sp_member_taker *take,
                     GPtrArray *files);

// An error gives the cause alone.
bool sp_unpack_zip(const sp_package *package, GBytes *bytes, GPtrArray *files, GError **error);
bool sp_unpack_tar(const sp_package *package, GBytes *bytes, GPtrArray *files, GError **error); // Or a deb.
bool sp_unpack_tree(const sp_package *package, const char *folder, GPtrArray *files, GError **error);

bool sp_tar_recognize(const uint8_t *data, uint64_t size);

// What libarchive says went wrong.
const char *sp_archive_fault(sp_archive_reader *reader);
