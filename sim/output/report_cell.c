/* Formats one cell of a row for display, with its unit. */
#include "output/report_columns.h"
#include "output/text_units.h"
#include "util/scope.h"

#include <cubesim/report.h>
#include <math.h>
#include <string.h>

/* Its name is nullptr if the column has none. */
static cs_unit select_unit(const cube_row *row, const cube_column *column, double value)
{
    if (column->kind == CUBE_COLUMN_BANDWIDTH)
        return cs_select_rate_unit(value);
    if (column->kind == CUBE_COLUMN_TIME && *cube_row_text(row, "unit"))
        return cs_select_time_unit(value);
    return column->kind == CUBE_COLUMN_BYTES ? cs_select_size_unit(value) : (cs_unit){1, nullptr};
}

const char *cube_readable(const cube_row *row, const char *column, char out[CUBE_READABLE_SIZE])
{
    int index = cs_find_column(row->columns, column);
    if (index < 0)
        return "";
    const cube_column *definition = &row->columns->at[index];
    const char *cell = row->cells[index];
    double value = cs_is_numeric(definition) ? cube_row_number(row, column) : NAN;
    if (isnan(value) || value == 0)
        return cell;
    /* What the user gave keeps its digits, as they tell one row or curve from another. */
    cs_unit unit = select_unit(row, definition, value);
    if (!unit.name && (definition->given || !strchr(cell, '.') || strlen(cell) <= 8))
        return cell;
    locale_t caller_locale = cs_use_c_locale();
    if (unit.name)
        snprintf(out, CUBE_READABLE_SIZE, "%.*g %s", definition->given ? 12 : 5, value / unit.size,
                 unit.name);
    else
        snprintf(out, CUBE_READABLE_SIZE, value >= 1e5 && value < 1e12 ? "%.0f" : "%.5g", value);
    uselocale(caller_locale);
    return out;
}
