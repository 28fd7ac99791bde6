/* Grids of text: aligned for a terminal, or as Markdown or LaTeX tables. */
#ifndef CS_TEXT_GRID_H
#define CS_TEXT_GRID_H

#include <cubesim/report.h>

constexpr int CS_MAX_COLUMNS = 192;

typedef struct cs_grid_format {
    size_t columns, widths[CS_MAX_COLUMNS];
    bool is_right_aligned[CS_MAX_COLUMNS];
    cube_markup markup;
} cs_grid_format;

void cs_write_grid_row(FILE *out, const char *const *cells, const cs_grid_format *grid, bool is_header);
void cs_end_grid(FILE *out, const cs_grid_format *grid);

#endif
