#include "output/text_grid.h"
#include "util/text.h"

#include <string.h>

static void write_markdown_line(FILE *out, const char *const *cells, const cs_grid_format *grid,
                                bool is_header)
{
    for (size_t i = 0; i < grid->columns; i++) {
        fputs("| ", out);
        cube_write_text(out, cells[i], CUBE_MARKDOWN_MARKUP);
        putc(' ', out);
    }
    fputs("|\n", out);
    for (size_t i = 0; is_header && i < grid->columns; i++)
        fputs(grid->is_right_aligned[i] ? "|---:" : "|---", out);
    fputs(is_header ? "|\n" : "", out);
}

static void write_latex_line(FILE *out, const char *const *cells, const cs_grid_format *grid, bool is_header)
{
    if (is_header) {
        fputs("\\noindent\\begin{tabular}{", out);
        for (size_t i = 0; i < grid->columns; i++)
            putc(grid->is_right_aligned[i] ? 'r' : 'l', out);
        fputs("}\n\\hline\n", out);
    }
    for (size_t i = 0; i < grid->columns; i++) {
        fputs(i ? " & " : *cells[i] == ' ' ? "\\quad" : "", out);
        cube_write_text(out, cells[i], CUBE_LATEX_MARKUP);
    }
    fputs(is_header ? " \\\\\n\\hline\n" : " \\\\\n", out);
}

static void write_aligned_line(FILE *out, const char *const *cells, const cs_grid_format *grid)
{
    int pending_spaces = 0; /* blanks, written only if text follows */
    for (size_t i = 0; i < grid->columns; i++, pending_spaces += 2) {
        size_t width = cs_text_width(cells[i]);
        int padding = (int)(CUBE_MAX(grid->widths[i], width) - width);
        pending_spaces += grid->is_right_aligned[i] ? padding : 0;
        if (*cells[i]) {
            fprintf(out, "%*s", pending_spaces, "");
            cube_write_text(out, cells[i], CUBE_NO_MARKUP);
            pending_spaces = 0;
        }
        pending_spaces += grid->is_right_aligned[i] ? 0 : padding;
    }
    putc('\n', out);
}

void cs_write_grid_row(FILE *out, const char *const *cells, const cs_grid_format *grid, bool is_header)
{
    if (grid->markup == CUBE_MARKDOWN_MARKUP)
        write_markdown_line(out, cells, grid, is_header);
    else if (grid->markup == CUBE_LATEX_MARKUP)
        write_latex_line(out, cells, grid, is_header);
    else
        write_aligned_line(out, cells, grid);
}

void cs_end_grid(FILE *out, const cs_grid_format *grid)
{
    if (grid->markup == CUBE_LATEX_MARKUP)
        fputs("\\hline\n\\end{tabular}\n\\medskip\n", out);
}

/* A number with perhaps a unit, but no formula or list. */
static bool is_quantity(const char *cell)
{
    return *cell >= '0' && *cell <= '9' && !strpbrk(cell, "(,\xCE"); /* the last begins a Greek letter */
}

void cube_write_grid(FILE *out, const char *const *cells, size_t rows, size_t columns, cube_markup markup)
{
    cs_grid_format grid = {.columns = CUBE_MIN(columns, CS_MAX_COLUMNS), .markup = markup};
    for (size_t c = 0; c < grid.columns; c++) {
        for (size_t r = 0; r < rows; r++) {
            size_t width = cs_text_width(cells[r * columns + c]);
            grid.widths[c] = CUBE_MAX(width, grid.widths[c]);
            grid.is_right_aligned[c] |= r > 0 && is_quantity(cells[r * columns + c]);
        }
    }
    for (size_t r = 0; r < rows; r++)
        cs_write_grid_row(out, cells + r * columns, &grid, r == 0);
    if (rows)
        cs_end_grid(out, &grid);
}
