/* Queries on the columns of a report. */
#ifndef CS_REPORT_COLUMNS_H
#define CS_REPORT_COLUMNS_H

#include <cubesim/sweep.h>

/* A column's index, or -1. */
int cs_find_column(const cube_columns *columns, const char *name);

static inline bool cs_is_numeric(const cube_column *column)
{
    return column->kind <= CUBE_COLUMN_BANDWIDTH;
}

#endif
