// sections -> units -> (in workers: skim, decode, scan) -> findings -> facts
#include "analyzer/debug/dwarf/dwarf.h"

#include "analyzer/debug/dwarf/merge.h"
#include "analyzer/debug/dwarf/scan.h"
#include "analyzer/debug/dwarf/workers.h"
#include "support/progress.h"

void sp_dwarf_file_clear(sp_dwarf_file *file) {
    sp_debug_sections_free(file->sections);
    sp_debug_sections_free(file->package);
    sp_debug_sections_free(file->shared);
    g_free(file->split_files.folder);
}

bool sp_dwarf_is_wanted(const sp_input *input) {
    return input->request->needs & (SP_NEED_SOURCES | SP_NEED_INLINES);
}

static bool has_units(const sp_dwarf_file *file) {
    return file->sections && file->sections->of[SP_DEBUG_INFO].file_size > 0;
}

static bool has_overlays(const sp_facts *facts) {
    for (sp_id id = 0; id < facts->sections->len; id++)
        if (sp_facts_section(facts, id)->shift)
            return true;
    return false;
}

static sp_scanner scanner_for(const sp_input *input, const sp_dwarf_file *file) {
    return (sp_scanner){.facts = input->facts,
                        .needs = input->request->needs,
                        .sections = file->sections,
                        .package = file->package,
                        .split_files = &file->split_files,
                        .cache.shared = file->shared};
}

// ---- One file, with a task for each unit

static void scan_unit(void *scanner, size_t index, GByteArray *out) {
    sp_scan_unit(scanner, (sp_id)index, out);
}

// Returns the source of each unit, or SP_NONE. The caller frees them.
static sp_id *read_units(const sp_input *input, const sp_dwarf_file *file, sp_id object, sp_merger *merger) {
    sp_debug_sections *sections = file->sections;
    sp_debug_sections_load(sections);
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
        if (sections->of[id].problem)
            sp_facts_warn(input->facts, "the debug info is damaged: .debug_%s %s", sp_debug_name(id),
                          sections->of[id].problem);
    sp_scanner scanner = scanner_for(input, file);
    scanner.has_overlays = has_overlays(input->facts);
    scanner.reports_bytes = sections->of[SP_DEBUG_INFO].claim.measures != 0;
    g_autoptr(sp_charges) charges = scanner.reports_bytes ? sp_charges_new(sections) : NULL;
    g_autoptr(GPtrArray) results = sp_workers_run(sp_units_of(sections)->len, scan_unit, &scanner);
    sp_id *sources = g_new(sp_id, results->len);
    for (sp_id unit = 0; unit < results->len; unit++)
        sources[unit] = sp_merger_add(merger, results->pdata[unit], charges, unit);
    if (charges)
        sp_charges_claim(charges, input->facts, input->ledger, object);
    return sources;
}

void sp_dwarf_read(const sp_input *input, const sp_dwarf_file *file) {
    if (!sp_dwarf_is_wanted(input) || !has_units(file))
        return;
    sp_progress("reading debug info");
    g_autoptr(sp_merger) merger = sp_merger_new(input->facts);
    g_free(read_units(input, file, SP_NONE, merger));
    sp_merger_warn(merger);
}

// ---- Objects, with a task for each

typedef struct {
    const sp_input *input;
    sp_dwarf_object *objects;
    sp_dwarf_opener *open;
    void *context;
} object_job;

static void scan_object(void *context, size_t index, GByteArray *out) {
    const object_job *job = context;
    sp_workers_allow(job->objects[index].size);
    g_auto(sp_dwarf_file) file = {0};
    bool is_readable = job->open(job->context, index, &file);
    if (!has_units(&file))
        return;
    if (!is_readable || sp_units_of(file.sections)->len == 0) {
        sp_findings_add(out, SP_FOUND_UNIT, 0, 0);
        sp_findings_add(out, SP_FOUND_DAMAGE, 0, 0);
    } else if (sp_units_of(file.sections)->len > 1 || job->objects[index].has_several_sources) {
        sp_findings_add(out, SP_FOUND_PARTIAL_LINK, 0, 0);
    } else {
        sp_scanner scanner = scanner_for(job->input, &file);
        sp_scan_unit(&scanner, 0, out);
        sp_unit_cache_clear(&scanner.cache);
    }
}

static bool is_partial_link(GBytes *result) {
    sp_cursor stream = sp_findings_open(result);
    sp_finding first;
    return sp_findings_next(&stream, &first) && first.kind == SP_FOUND_PARTIAL_LINK;
}

static void read_partial_link(const object_job *job, size_t index, sp_merger *merger) {
    sp_dwarf_object *object = &job->objects[index];
    g_auto(sp_dwarf_file) file = {0};
    if (!job->open(job->context, index, &file) || !has_units(&file))
        return;
    g_autofree sp_id *sources = read_units(job->input, &file, object->object, merger);
    sp_id first = SP_NONE;
    for (sp_id unit = 0; unit < sp_units_of(file.sections)->len; unit++) {
        if (sp_units_at(file.sections, unit)->is_type)
            continue;
        if (first == SP_NONE)
            first = sources[unit];
        object->has_several_sources |= sources[unit] == SP_NONE || sources[unit] != first;
    }
    object->source = object->has_several_sources ? SP_NONE : first;
}

void sp_dwarf_read_objects(const sp_input *input, sp_dwarf_object *objects, size_t count,
                           sp_dwarf_opener *open, void *context) {
    if (count == 0)
        return;
    sp_progress("reading debug info");
    object_job job = {.input = input, .objects = objects, .open = open, .context = context};
    g_autoptr(GPtrArray) results = sp_workers_run(count, scan_object, &job);
    g_autoptr(sp_merger) merger = sp_merger_new(input->facts);
    for (size_t i = 0; i < count; i++) {
        objects[i].source = SP_NONE;
        if (is_partial_link(results->pdata[i]))
            read_partial_link(&job, i, merger);
        else
            objects[i].source = sp_merger_add(merger, results->pdata[i], NULL, 0);
    }
    sp_merger_warn(merger);
}
