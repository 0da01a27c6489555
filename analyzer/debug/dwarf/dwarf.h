// What DWARF knows: the source of each item, the functions inlined into it, the source that each debug byte
// describes, and compiler flags. A reader hands over the bytes of the debug sections, whatever its format,
// after the cut and before it sweeps up the bytes that nothing has claimed.
//
// Nothing here fails. Missing debug info changes nothing, and damaged debug info gives a warning.
#pragma once
#include "analyzer/debug/dwarf/sections.h"
#include "analyzer/image/image.h"

// The DWARF of one linked file or object. Its addresses must be those of the items.
typedef struct {
    sp_debug_sections *sections;
    sp_debug_sections *package; // The split units of a .dwp file, or NULL.
    sp_debug_sections *shared;  // The supplementary file that dwz makes, or NULL.
    sp_split_files split_files;
} sp_dwarf_file;

// Frees the sections.
void sp_dwarf_file_clear(sp_dwarf_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_dwarf_file, sp_dwarf_file_clear)

// Whether the request needs anything that DWARF knows.
bool sp_dwarf_is_wanted(const sp_input *input);

void sp_dwarf_read(const sp_input *input, const sp_dwarf_file *file);

// Most objects were compiled from one source, which then owns even what DWARF does not describe. One from
// `ld -r` or link-time optimization has several, and is read like a linked file.
typedef struct {
    sp_id object;
    uint64_t size;
    bool has_several_sources; // The caller sets this if it knows; the reader sets it if it finds so.
    sp_id source;             // The result: the only source, or SP_NONE.
} sp_dwarf_object;

// Gives the DWARF of the object at `index`, relocated. False if it has some that cannot be made readable.
// It is called in a worker process, and again in this one if the object has several sources.
typedef bool sp_dwarf_opener(void *context, size_t index, sp_dwarf_file *file);

// Takes all the objects of an input at once, since it reads them in parallel.
void sp_dwarf_read_objects(const sp_input *input, sp_dwarf_object *objects, size_t count,
                           sp_dwarf_opener *open, void *context);

// The release of libdwarf in use, such as "20210528" or "2.1.0".
const char *sp_dwarf_version(void);
