// The central directory of a zip. libarchive unpacks each member, but tells neither how long it is as stored
// nor where it lies, which is what lets members be unpacked side by side.
#pragma once
#include "support/error.h"

#include <stdint.h>

enum { SP_ZIP_LOCAL_HEADER = 0x04034b50, SP_ZIP_CENTRAL_HEADER = 0x02014b50, SP_ZIP_END = 0x06054b50 };
enum { SP_ZIP_STORED = 0, SP_ZIP_DEFLATED = 8 };

typedef struct {
    char *name; // As the zip has it, in whatever encoding. That of a folder ends in '/'.
    uint64_t header_offset, data_offset;
    uint64_t stored_bytes, size;
    uint16_t method;
    bool is_encrypted;

    // Only of use for writing it again.
    uint16_t version_made_by, version_needed, flags;
    uint32_t time_and_date, crc, attributes;
} sp_zip_entry;

bool sp_zip_recognize(const uint8_t *data, uint64_t size);

// An array of sp_zip_entry, whose data all lies within the zip. An error gives the cause alone.
GArray *sp_zip_directory(const uint8_t *data, uint64_t size, GError **error);
