#include "analyzer/formats/objects/link.h"

#include "analyzer/facts/footprint.h"
#include "analyzer/formats/objects/reading.h"
#include "support/file.h"
#include "support/progress.h"

enum { RECENT_SECTIONS = 251 };

// ---- Output sections

static guint hash_section(const void *key) {
    return g_str_hash(((const sp_link_section *)key)->key.name);
}

static gboolean equal_sections(const void *left, const void *right) {
    const sp_section *a = &((const sp_link_section *)left)->key, *b = &((const sp_link_section *)right)->key;
    return (a->name == b->name || g_str_equal(a->name, b->name)) &&
           (a->arch == b->arch || g_strcmp0(a->arch, b->arch) == 0);
}

static sp_link_section *find_section(const sp_linker *link, sp_section key) {
    sp_link_section wanted = {.key = key};
    sp_link_section *section = g_hash_table_lookup(link->sections, &wanted);
    if (!section) {
        wanted.id = sp_facts_add_section(link->input->facts, wanted.key);
        section = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(link->sections, section);
    }
    return section;
}

// Every claim asks for a section, and nearly always with the same few pointers.
sp_link_section *sp_link_section_named(const sp_linker *link, const char *name) {
    sp_section key = {.name = name, .arch = link->file && link->file->arch ? link->file->arch : link->arch};
    sp_link_section **recent = &link->recent_sections[(uintptr_t)name % RECENT_SECTIONS];
    if (!*recent || (*recent)->key.name != name || (*recent)->key.arch != key.arch) {
        *recent = find_section(link, key);
        (*recent)->key = key;
    }
    return *recent;
}

// ---- Resolving

static void survey_and_resolve(sp_linker *link) {
    const sp_object_file *file = link->file;
    sp_facts *facts = link->input->facts;
    if (facts->binary.format == SP_BINARY_UNKNOWN_FORMAT)
        facts->binary.format = file->format;
    link->member->has_several_sources = file->has_several_sources;
    if (file->source && !file->has_several_sources)
        link->member->source = sp_facts_source(facts, file->source);
    if (!link->arch && file->arch) {
        link->arch = file->arch;
        link->machine.pointer_size = file->pointer_size == 4 ? 4 : 8;
        link->machine.big_endian = file->bytes.big_endian;
    }
    link->only_ir += file->only_ir;
    sp_link_resolve(link);
}

static void warn_of_compiler_ir(const sp_linker *link, guint count) {
    if (link->only_ir == 0)
        return;
    link->input->facts->binary.only_ir = link->only_ir == count ? SP_ONLY_IR_ALL : SP_ONLY_IR_SOME;
    sp_facts_warn(link->input->facts,
                  "compiler IR (-flto or /GL) takes the place of machine code in %u of %u objects: their "
                  "linked size is unknown, not zero, and ship_bytes leaves it out",
                  link->only_ir, count);
}

static void claim_unreadable(const sp_linker *link, GArray *members, const GError *first_error) {
    sp_facts *facts = link->input->facts;
    const char *first_name = NULL;
    unsigned count = 0;
    for (sp_id i = 0; i < members->len; i++) {
        const sp_link_member *member = sp_link_member_at(members, i);
        if (member->readable)
            continue;
        first_name = count++ == 0 ? sp_facts_object(facts, member->object)->name : first_name;
        sp_id section = sp_link_section_named(link, "[unreadable members]")->id;
        sp_piece piece = sp_piece_of(SP_NONE, section, SP_KIND_OTHER, member->external ? 0 : SP_IN_FILE);
        piece.origin = member->origin;
        sp_ledger_claim(link->input->ledger, piece, member->offset, member->size);
    }
    if (first_name && first_error)
        sp_facts_warn(facts, "%u of %u members could not be read, and count as 'other' (%s: %s)", count,
                      members->len, first_name, first_error->message);
}

// ---- The link

static void clear_member(sp_link_member *member) {
    g_clear_pointer(&member->symbol_names, g_free);
    g_clear_pointer(&member->atom_names, g_free);
    g_clear_pointer(&member->section_addresses, g_free);
}

// The members' tables make way for their pieces.
static void charge_and_clear(sp_linker *link) {
    enum { SHRINK_EVERY = 64 << 20 };
    sp_link_charge(link);
    sp_link_member *member = link->member;
    clear_member(member);
    if (member->offset / SHRINK_EVERY != (member->offset + member->size) / SHRINK_EVERY)
        sp_facts_shrink_footprint(link->input->facts);
}

static void clear_link(sp_linker *link, GArray *members) {
    for (sp_id i = 0; i < members->len; i++)
        clear_member(sp_link_member_at(members, i));
    g_hash_table_unref(link->names);
    g_hash_table_unref(link->contents);
    g_hash_table_unref(link->sections);
    g_free(link->recent_sections);
}

static void add_totals(const sp_linker *link) {
    sp_binary *binary = &link->input->facts->binary;
    binary->traced = SP_TRACED_FULLY;
    binary->strippable_bytes += link->bytes_for_kind[SP_KIND_DEBUG];
    binary->ir_bytes += link->bytes_for_kind[SP_KIND_COMPILER_IR];
    // A little assembly or prebuilt code does not speak for the whole archive.
    binary->shared_sections |= link->shared_code_bytes > link->code_bytes / 10;
}

static bool finish_link(sp_linker *link, sp_reading *reading, GArray *members, GError **error) {
    g_autoptr(sp_image) image = sp_image_new(link->input, link->machine);
    link->image = image;
    sp_binary_set_once(&link->input->facts->binary.cpu, link->arch);
    sp_progress("following relocations");
    sp_reading_run(reading, link, false, sp_link_describe);
    sp_image_cut(image, NULL);
    if (!sp_link_find_sources(link, members, error))
        return false;
    sp_file_release(link->input->data, link->input->size);
    sp_progress("charging tables");
    sp_reading_run(reading, link, true, charge_and_clear);
    claim_unreadable(link, members, sp_reading_first_error(reading));
    warn_of_compiler_ir(link, members->len);
    add_totals(link);
    return true;
}

bool sp_link_objects(const sp_input *input, GArray *members, const char **arch, GError **error) {
    sp_linker link = {
        .input = input,
        .machine.pointer_size = 8,
        .names = sp_link_name_set_new(),
        .contents = sp_link_name_set_new(),
        .sections = g_hash_table_new_full(hash_section, equal_sections, g_free, NULL),
        .recent_sections = g_new0(sp_link_section *, RECENT_SECTIONS),
    };
    for (sp_id i = 0; i < members->len; i++) {
        sp_link_member *member = sp_link_member_at(members, i);
        sp_origin origin = {.caller = SP_NONE, .source = SP_NONE, .object = member->object};
        member->origin = sp_facts_add_origin(input->facts, origin);
        member->source = SP_NONE;
    }
    g_autoptr(sp_reading) reading = sp_reading_new(input->facts, members);
    sp_progress("resolving symbols");
    sp_reading_run(reading, &link, false, survey_and_resolve);
    const GError *first_error = sp_reading_first_error(reading);
    bool failed =
        first_error && !sp_facts_object(input->facts, sp_link_member_at(members, 0)->object)->archive;
    if (failed) {
        sp_set_error(error, "%s", first_error->message);
    } else {
        *arch = link.arch = link.arch ? link.arch : "unknown";
        failed = !finish_link(&link, reading, members, error);
    }
    clear_link(&link, members);
    return !failed;
}
