#include "output/explain_table.h"

#include <cubesim/report.h>

void cs_add_cells(const cs_inspection *run, cs_text_table *table, const char *const *cells, size_t count)
{
    table->columns = table->columns ? table->columns : count;
    for (size_t i = 0; i < count; i++)
        *CUBE_APPEND(run->scope, table->cells) = cells[i];
}

void cs_write_table(const cs_inspection *run, const cs_text_table *table)
{
    bool *used = CUBE_NEW(run->scope, bool, table->columns);
    for (size_t i = table->columns; i < table->cells.count; i++)
        used[i % table->columns] |= *table->cells.at[i] != '\0';
    const char **cells = CUBE_NEW(run->scope, const char *, table->cells.count);
    size_t kept = 0;
    for (size_t i = 0; i < table->cells.count; i++)
        if (used[i % table->columns])
            cells[kept++] = table->cells.at[i];
    size_t rows = table->cells.count / table->columns;
    if (kept)
        cube_write_grid(run->out, cells, rows, kept / rows, CUBE_NO_MARKUP);
}
