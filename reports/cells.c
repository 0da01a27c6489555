#include "reports/cells.h"

#include "reports/text.h"

#include <inttypes.h>

static char *format_list(const char *const *list) {
    g_autofree char *joined = list ? g_strjoinv(", ", (char **)list) : g_strdup("unknown");
    return sp_text_printable(joined);
}

char *sp_cell_format(sp_cell cell, sp_column_type type) {
    if (sp_column_is_numeric(type) && cell.number == SP_NO_NUMBER)
        return g_strdup("");
    switch (type) {
    case SP_COLUMN_TEXTS:
    case SP_COLUMN_NUMBERS:
    case SP_COLUMN_RANGES:
        return format_list(cell.list);
    case SP_COLUMN_COUNT:
        return g_strdup_printf("%" PRId64, cell.number);
    case SP_COLUMN_BYTES:
        return sp_format_bytes(cell.number);
    case SP_COLUMN_CHANGE:
        return sp_format_change(cell.number);
    case SP_COLUMN_SHARE:
        return g_strdup_printf("%.1f%%", (double)cell.number / 1e4);
    case SP_COLUMN_GROWTH:
        if (cell.number == SP_GROWTH_ADDED || cell.number == SP_GROWTH_REMOVED)
            return g_strdup(cell.number == SP_GROWTH_ADDED ? "added" : "removed");
        return g_strdup_printf(cell.number ? "%+.1f%%" : "%.1f%%", (double)cell.number / 1e4);
    default:
        return sp_text_printable(cell.text ? cell.text : "");
    }
}

char *sp_cell_number(sp_cell cell, sp_column_type type) {
    if (type == SP_COLUMN_SHARE || type == SP_COLUMN_GROWTH)
        return g_strdup_printf("%.4f", (double)cell.number / 1e4);
    return g_strdup_printf("%" PRId64, cell.number);
}

bool sp_column_is_shown(const sp_table *table, unsigned column) {
    sp_column_type type = table->columns[column].type;
    if (!table->columns[column].heading)
        return false;
    if (column == 0 || sp_column_is_list(type))
        return true;
    for (unsigned row = 0; row <= sp_table_row_count(table); row++) {
        const sp_cell *cells = row < sp_table_row_count(table) ? sp_table_row(table, row) : table->total;
        if (cells && !sp_cell_is_empty(cells[column], type))
            return true;
    }
    return false;
}
