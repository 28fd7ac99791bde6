/* The commands of cubesim. Each fails its options' scope unless all is well. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "delivery.h"
#include "util/text.h"

void cli_run_table(const cli_options *options);
void cli_run_list(const cli_options *options);
void cli_run_best(const cli_options *options);
void cli_run_fit(const cli_options *options);
void cli_run_compare(const cli_options *options);

/* Rows from their cells, one row after another; and a whole report of at least one row. */
const cube_row *cli_make_rows(cube_scope *scope, const cube_columns *columns, const char *const *cells,
                              size_t count);
void cli_write_rows(cube_scope *scope, FILE *out, const cube_row *rows, size_t count,
                    const cube_report_options *format);

/* What --help prints for a command; for any other word, the program's own. */
const char *cli_format_help(cube_scope *scope, const char *command);

/* Where the example configs are installed. */
extern const char cli_config_directory[];

typedef CUBE_ARRAY(const char *) cli_cells;

static inline void cli_add_cell(cube_scope *scope, cli_cells *cells, const char *text)
{
    *CUBE_APPEND(scope, *cells) = text;
}

static inline const char *cli_format_cell(cube_scope *scope, const cube_row *row, const char *column)
{
    char buffer[CUBE_READABLE_SIZE];
    return cube_format(scope, "%s", cube_readable(row, column, buffer));
}

/* The column of a key that every sweep has. */
static inline const cube_column *cli_get_key_column(const cube_row *row, const char *name)
{
    const cube_column *keys = row->columns->at;
    return &keys[cs_find_name(keys, row->columns->keys, sizeof *keys, name)];
}

/* Sorts rows into groups that agree in every key but those named in `except` between spaces, and has each
 * written under a heading. */
typedef void cli_group_writer(cube_scope *scope, FILE *out, const cube_row *const *rows, size_t count,
                              cube_markup markup);
void cli_write_groups(cube_scope *scope, FILE *out, const cube_row *rows, size_t count, const char *except,
                      cli_group_writer *write, cube_markup markup);

/* Writes a paragraph in lines of at most 80 characters. */
void cli_write_paragraph(FILE *out, const char *text, cube_markup markup);

#endif
