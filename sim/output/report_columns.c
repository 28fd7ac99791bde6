#include "output/report_columns.h"
#include "util/text.h"

int cs_find_column(const cube_columns *columns, const char *name)
{
    size_t index = cs_find_name(columns->at, columns->count, sizeof *columns->at, name);
    return index < columns->count ? (int)index : -1;
}
