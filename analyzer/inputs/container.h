// A container is a binary that holds others, and stays one row of the dimension `binary`. It is one file of
// code, and one row in inputs.c. For files that pack any others, see package.h.
#pragma once
#include "analyzer/facts/download.h"
#include "analyzer/facts/part.h"
#include "analyzer/facts/request.h"
#include "support/error.h"

// A file to read: the one that the user named, or one in a container.
typedef struct {
    GBytes *bytes;
    sp_part_file file;     // Borrowed.
    const char *disk_path; // For finding the files beside it. NULL if it was unpacked: then look for none.
    const sp_request *request;
    const struct sp_map *map;  // The request's link map, parsed. Or NULL.
    GBytes *deflated;          // The raw deflate stream in which a zip holds it, or NULL.
    sp_download_view download; // sp_read_member fills this in, unless it is a slice of a file that has one.
} sp_member_file;

typedef struct {
    bool (*recognize)(const uint8_t *data, uint64_t size);
    // Adds a part for its own bytes, and gives each file in it to sp_read_member. An error gives the cause.
    bool (*read)(const sp_member_file *file, sp_parts *parts, GError **error);
} sp_container;

extern const sp_container sp_container_fat;

// Whether a file starts like a binary or a container.
bool sp_member_recognize(const uint8_t *data, uint64_t size);

// Adds the parts of a binary or a container. An error gives the cause, without the file's name.
bool sp_read_member(const sp_member_file *file, sp_parts *parts, GError **error);
