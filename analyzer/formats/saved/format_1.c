// The migration from format 1. Its tables are those of one part today, and it differs in three ways. What is
// true of the binary is a table of notes, which are pairs of strings. Edges have no kind.
// And the slices of a fat file are in one
// set of tables, told apart only by the `arch` of their sections.
#include "analyzer/facts/adjacency.h"
#include "analyzer/facts/builder.h"
#include "analyzer/formats/saved/fields.h"
#include "analyzer/formats/saved/lines.h"
#include "analyzer/formats/saved/schema.h"

enum { MAX_SLICES = 33 }; // With the fat header.

// ---- Notes

static unsigned index_of(const char *name, const char *const *names, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return 0;
}

// "4096", or "4096 aarch64" where the count is of one slice.
static void add_bytes(uint64_t *sum, const char *value, const char *slice) {
    char *cpu = NULL;
    uint64_t bytes = g_ascii_strtoull(value, &cpu, 10);
    if (!slice || *cpu != ' ' || g_str_equal(cpu + 1, slice))
        *sum = MIN(*sum + MIN(bytes, SP_REPORT_MOST_BYTES), SP_REPORT_MOST_BYTES);
}

// Its name, then its exports, each after a space.
static void add_symbol_version(sp_binary *binary, const char *value) {
    g_auto(GStrv) words = g_strsplit(value, " ", -1);
    if (words[0])
        sp_binary_add_symbol_version(binary, words[0], g_strdupv(words + 1));
}

// `slice` is the binary's CPU if it is one of a fat file, and else NULL.
static void apply_note(sp_binary *binary, const char *key, const char *value, const char *slice) {
    if (g_str_equal(key, "format") && !binary->format)
        binary->format = index_of(value, sp_binary_format_names, SP_BINARY_FORMAT_COUNT);
    else if (g_str_equal(key, "type") && !binary->type)
        binary->type = index_of(value, sp_binary_type_names, SP_BINARY_TYPE_COUNT);
    else if (g_str_equal(key, "build-id") && !slice) // Nothing says which slice's it is.
        sp_binary_set_once(&binary->build_id, value);
    else if (g_str_equal(key, "stripped"))
        binary->stripped = true;
    else if (g_str_equal(key, "references")) // Nor here, so the worst holds for all.
        binary->traced = MIN(binary->traced, index_of(value, sp_traced_names, SP_TRACED_COUNT));
    else if (g_str_equal(key, "warning"))
        sp_text_set_add(&binary->warnings, value);
    else if (g_str_equal(key, "producer"))
        sp_text_set_add(&binary->producers, value);
    else if (g_str_equal(key, "build-folder"))
        sp_text_set_add(&binary->build_folders, value);
    else if (g_str_equal(key, "needs"))
        sp_text_set_add(&binary->needs, value);
    else if (g_str_equal(key, "page-size") && !binary->page_size)
        add_bytes(&binary->page_size, value, slice);
    else if (g_str_equal(key, "relative-relocations"))
        add_bytes(&binary->relative_relocation_bytes, value, slice);
    else if (g_str_equal(key, "version"))
        add_symbol_version(binary, value);
    else if (g_str_equal(key, "timestamp"))
        binary->timestamp = (uint32_t)g_ascii_strtoull(value, NULL, 16);
    else if (g_str_equal(key, "strippable"))
        add_bytes(&binary->strippable_bytes, value, slice);
    else if (g_str_equal(key, "ir-bytes"))
        add_bytes(&binary->ir_bytes, value, slice);
    else if (g_str_equal(key, "only-ir"))
        binary->only_ir = index_of(value, sp_only_ir_names, SP_ONLY_IR_COUNT);
    else if (g_str_equal(key, "shared-sections"))
        binary->shared_sections = true;
    else if (g_str_equal(key, "codeview") && g_str_equal(value, "/Z7"))
        binary->has_debug_types = true;
    else if (g_str_equal(key, "codeview"))
        binary->needs_type_server = true;
}

// `notes` are keys and values in turn.
static void apply_notes(sp_facts *facts, const GPtrArray *notes, bool is_slice) {
    sp_binary *binary = &facts->binary;
    for (sp_id i = 0; i < facts->sections->len; i++)
        sp_binary_set_once(&binary->cpu, sp_facts_section(facts, i)->arch);
    binary->traced = SP_TRACED_FULLY;
    for (guint i = 0; i < notes->len; i += 2)
        apply_note(binary, notes->pdata[i], notes->pdata[i + 1], is_slice ? binary->cpu : NULL);
}

static bool read_notes(sp_line_reader *lines, double count, GPtrArray *notes, GError **error) {
    while (notes->len < 2 * count && lines->next < lines->end) {
        g_autoptr(cJSON) line = sp_line_parse(lines->next++);
        const cJSON *keys = cJSON_GetObjectItemCaseSensitive(line, "key");
        const cJSON *values = cJSON_GetObjectItemCaseSensitive(line, "value");
        if (!cJSON_IsArray(keys) || !cJSON_IsArray(values))
            break;
        for (const cJSON *key = keys->child, *value = values->child; key && value;
             key = key->next, value = value->next) {
            g_ptr_array_add(notes, sp_text_from_json(key));
            g_ptr_array_add(notes, sp_text_from_json(value));
        }
    }
    return (notes->len == 2 * count && !g_ptr_array_find(notes, NULL, NULL)) ||
           sp_fail(error, "it has bad notes");
}

// ---- Edges

// Format 1 does not say what an edge is. One that no bytes spell is a tie if it leads to the next item, or
// back to where a chain of such ties began.
static void infer_edge_kinds(sp_facts *facts) {
    sp_edge_kind tie = sp_binary_is_linked(&facts->binary) ? SP_EDGE_ADJACENT : SP_EDGE_SAME_SECTION;
    sp_id chain_start = SP_NONE, chain_end = SP_NONE;
    for (sp_id i = 0; i < facts->edges->len; i++) {
        sp_edge *edge = sp_facts_edit_edge(facts, i);
        if (edge->offset != SP_NO_OFFSET) {
            if (!(sp_facts_item(facts, edge->from)->flags & SP_ITEM_FUNCTION))
                edge->kind = SP_EDGE_POINTER;
        } else if (edge->to == edge->from + 1) {
            edge->kind = tie;
            if (edge->from != chain_end)
                chain_start = edge->from;
            chain_end = edge->to;
        } else if (edge->from == chain_end && edge->to == chain_start) {
            edge->kind = tie;
        }
    }
}

// ---- Fat files
//
// A slice is the sections of one CPU with their pieces and items, and every row that those lead to. The
// schema says which columns lead to other rows, and so which to renumber.

typedef struct {
    const sp_facts *whole;
    sp_id *ids[SP_TABLE_COUNT]; // For each row of the whole, its id in the slice or SP_NONE.
} slicer;

enum { TAKEN = 0 }; // An id until the rows are numbered.

static bool is_taken(const slicer *self, sp_report_table_id table, sp_id id) {
    return id != SP_NONE && self->ids[table][id] != SP_NONE;
}

// From the last row up, since an origin's caller is an earlier origin.
static void take_referenced(slicer *self, sp_report_table_id table) {
    const sp_report_table *schema = &sp_report_tables[table];
    const GArray *rows = sp_report_array(self->whole, table);
    for (sp_id row = rows->len; row-- > 0;)
        for (const sp_report_column *column = schema->columns; is_taken(self, table, row) && column->key;
             column++) {
            if (!(column->flags & SP_FIELD_ID))
                continue;
            sp_id id = (sp_id)sp_report_load(column, rows->data + row * schema->row_size + column->offset);
            if (id != SP_NONE)
                self->ids[column->bound][id] = TAKEN;
        }
}

// Takes each row of a table whose id at `offset` is that of a taken row of the table `owner`.
static void take_owned(slicer *self, sp_report_table_id table, size_t offset, sp_report_table_id owner) {
    const GArray *rows = sp_report_array(self->whole, table);
    for (sp_id row = 0; row < rows->len; row++)
        if (is_taken(self, owner,
                     *(const sp_id *)(rows->data + row * sp_report_tables[table].row_size + offset)))
            self->ids[table][row] = TAKEN;
    take_referenced(self, table);
}

static void take_slice(slicer *self, const char *cpu) {
    for (sp_id id = 0; id < self->whole->sections->len; id++)
        if (g_strcmp0(sp_facts_section(self->whole, id)->arch, cpu) == 0)
            self->ids[SP_TABLE_SECTIONS][id] = TAKEN;
    for (sp_id id = 0; id < self->whole->pieces->len; id++)
        if (is_taken(self, SP_TABLE_SECTIONS, sp_facts_piece(self->whole, id)->section))
            self->ids[SP_TABLE_PIECES][id] = TAKEN;
    take_referenced(self, SP_TABLE_PIECES);
    take_owned(self, SP_TABLE_ITEMS, offsetof(sp_item, section), SP_TABLE_SECTIONS);
    take_owned(self, SP_TABLE_EDGES, offsetof(sp_edge, from), SP_TABLE_ITEMS);
    take_owned(self, SP_TABLE_ALIASES, offsetof(sp_alias, item), SP_TABLE_ITEMS);
    take_owned(self, SP_TABLE_ROOTS, offsetof(sp_root, item), SP_TABLE_ITEMS);
    take_referenced(self, SP_TABLE_ITEMS);
    take_referenced(self, SP_TABLE_ORIGINS);
}

static void copy_taken(const slicer *self, sp_report_table_id table, sp_facts *slice) {
    const sp_report_table *schema = &sp_report_tables[table];
    const GArray *rows = sp_report_array(self->whole, table);
    GArray *copies = sp_report_array(slice, table);
    for (sp_id row = 0; row < rows->len; row++) {
        if (!is_taken(self, table, row))
            continue;
        g_array_append_vals(copies, rows->data + row * schema->row_size, 1);
        for (const sp_report_column *column = schema->columns; column->key; column++) {
            char *field = copies->data + (copies->len - 1) * schema->row_size + column->offset;
            sp_id id = column->flags & SP_FIELD_ID ? (sp_id)sp_report_load(column, field) : SP_NONE;
            if (id != SP_NONE)
                sp_report_store(column, field, self->ids[column->bound][id]);
        }
    }
}

// Its strings are borrowed from the whole.
static sp_facts *cut_slice(const sp_facts *whole, const char *cpu) {
    slicer self = {.whole = whole};
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++)
        self.ids[table] = sp_ids_new(sp_report_row_count(whole, table));
    take_slice(&self, cpu);
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++)
        for (sp_id row = 0, next = 0; row < sp_report_row_count(whole, table); row++)
            if (is_taken(&self, table, row))
                self.ids[table][row] = next++;

    sp_facts *slice = sp_facts_new();
    for (sp_id id = 0; id < whole->sources->len; id++)
        if (is_taken(&self, SP_TABLE_SOURCES, id))
            sp_facts_source(slice, whole->sources->pdata[id]);
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++)
        if (table != SP_TABLE_SOURCES)
            copy_taken(&self, table, slice);
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++)
        g_free(self.ids[table]);
    return slice;
}

// The CPUs of a fat file's sections, starting with the NULL of its header. Empty for any other file.
static GPtrArray *list_cpus(const sp_facts *facts) {
    GPtrArray *cpus = g_ptr_array_new();
    const sp_section *first = facts->sections->len > 0 ? sp_facts_section(facts, 0) : NULL;
    if (!first || first->arch || !g_str_equal(first->name, "[fat header]"))
        return cpus;
    for (sp_id id = 0; id < facts->sections->len && cpus->len <= MAX_SLICES; id++) {
        const char *cpu = g_intern_string(sp_facts_section(facts, id)->arch);
        if (!g_ptr_array_find(cpus, cpu, NULL))
            g_ptr_array_add(cpus, (char *)cpu);
    }
    return cpus;
}

static void add_slices(sp_parts *parts, sp_facts *whole, const GPtrArray *cpus, const GPtrArray *notes) {
    g_autoptr(GBytes) strings = g_bytes_new_with_free_func(whole, 0, (GDestroyNotify)sp_facts_free, whole);
    for (guint i = 0; i < cpus->len; i++) {
        sp_facts *slice = cut_slice(whole, cpus->pdata[i]);
        sp_facts_retain(slice, strings);
        if (cpus->pdata[i])
            apply_notes(slice, notes, true);
        infer_edge_kinds(slice);
        sp_parts_add(parts, &(sp_part_file){0}, cpus->pdata[i] != NULL, slice);
    }
}

// ---- The report

static double count_of(const cJSON *header, const char *table) {
    return cJSON_GetNumberValue(
        cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(header, "rows"), table));
}

// The first line as a part's heading, for the tables that follow the notes.
static cJSON *heading_of(const cJSON *header) {
    static const char *const names[] = {"sections", "sources", "objects", "origins", "items",
                                        "aliases",  "roots",   "edges",   "pieces"};
    cJSON *heading = cJSON_Duplicate(header, true), *tables = cJSON_AddArrayToObject(heading, "tables");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        cJSON *table = cJSON_CreateObject();
        cJSON_AddStringToObject(table, "name", names[i]);
        double count = count_of(header, names[i]);
        cJSON_AddNumberToObject(table, "rows", count >= 0 ? count : -1);
        cJSON_AddItemToArray(tables, table);
    }
    return heading;
}

sp_parts *sp_format_1_read(const cJSON *header, sp_line_reader *lines, GError **error) {
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (!read_notes(lines, count_of(header, "notes"), notes, error))
        return NULL;
    g_autoptr(cJSON) heading = heading_of(header);
    sp_facts *facts = sp_tables_read(heading, lines, error);
    if (!facts)
        return NULL;
    sp_parts *parts = sp_parts_new();
    g_autoptr(GPtrArray) cpus = list_cpus(facts);
    if (cpus->len > 1 && cpus->len <= MAX_SLICES) {
        add_slices(parts, facts, cpus, notes);
    } else {
        apply_notes(facts, notes, false);
        infer_edge_kinds(facts);
        sp_parts_add(parts, &(sp_part_file){0}, true, facts);
    }
    return parts;
}
