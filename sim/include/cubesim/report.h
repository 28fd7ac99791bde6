/* Writing result rows as tables, CSV, JSON Lines or gnuplot scripts. */
#ifndef CUBESIM_REPORT_H
#define CUBESIM_REPORT_H

#include <cubesim/sweep.h>
#include <stdio.h>

typedef enum cube_report_format {
    CUBE_TABLE,
    CUBE_CSV,
    CUBE_JSONL,
    CUBE_MARKDOWN,
    CUBE_GNUPLOT,
    CUBE_LATEX
} cube_report_format;

typedef struct cube_report_options {
    cube_report_format format;
    const char *x, *y; /* for gnuplot; NULL for the defaults */
} cube_report_options;

typedef struct cube_report cube_report;

/* Checks the options, and writes nothing yet. The columns must outlive the report. NULL on failure. */
CUBE_API cube_report *cube_report_new(const cube_columns *columns, const cube_report_options *options,
                                      cube_error *error);
CUBE_API void cube_report_free(cube_report *report);

/* False if writing fails. Only the end flushes, and a gnuplot script is written only then. */
CUBE_API bool cube_report_row(cube_report *report, const cube_row *row, FILE *out, cube_error *error);
CUBE_API bool cube_report_end(cube_report *report, FILE *out, cube_error *error);

/* Parses a CSV or JSON Lines report and passes each complete row to `on_row`, which may return false, with
 * `error` set, to refuse it. `*length` receives the byte offset after the last complete row, where writing
 * can resume. */
typedef bool cube_row_taker(void *context, const cube_row *row, cube_error *error);
CUBE_API bool cube_report_read(cube_report *report, FILE *in, cube_row_taker *on_row, void *context,
                               size_t *length, cube_error *error);

/* Formats a cell with its unit: "68.91 µs", "4 KiB". Returns `out` or the cell itself. */
#define CUBE_READABLE_SIZE 48
CUBE_API const char *cube_readable(const cube_row *row, const char *column, char out[CUBE_READABLE_SIZE]);

/* The markup language of human-readable output. */
typedef enum cube_markup { CUBE_NO_MARKUP, CUBE_MARKDOWN_MARKUP, CUBE_LATEX_MARKUP } cube_markup;

/* Writes the rows' title, if they share one, and the keys that all rows share. */
CUBE_API void cube_write_heading(cube_scope *scope, FILE *out, const cube_row *row, cube_markup markup);

/* Writes `text` on one line, escaping the special characters of `markup`. */
CUBE_API void cube_write_text(FILE *out, const char *text, cube_markup markup);

/* Writes a grid of cells, row by row with the header first. */
CUBE_API void cube_write_grid(FILE *out, const char *const *cells, size_t rows, size_t columns,
                              cube_markup markup);

#endif
