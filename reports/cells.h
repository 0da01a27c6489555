// The values of a table as text, the same in every format.
#pragma once
#include "reports/table.h"

// A cell as people read it: printable, but not yet escaped for any markup. The caller frees it.
char *sp_cell_format(sp_cell cell, sp_column_type type);

// A numeric cell as programs read it: exact, and in percent for a ratio. The caller frees it.
char *sp_cell_number(sp_cell cell, sp_column_type type);

// Whether people see a column: it has a heading, and something in it.
bool sp_column_is_shown(const sp_table *table, unsigned column);
