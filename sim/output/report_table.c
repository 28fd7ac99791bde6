/* The human-readable table, aligned, in Markdown or in LaTeX, with a subset of the columns. Rows are
 * streamed, so the column widths are fixed in advance. */
#include "output/report_table.h"
#include "output/report_columns.h"
#include "output/text_grid.h"
#include "output/text_markup.h"
#include "util/text.h"

#include <string.h>

constexpr int NUMBER_WIDTH = 9;
constexpr int RATE_WIDTH = 11;
constexpr int MAX_KEY_WIDTH = 32;
constexpr int CHOSEN_WIDTH = 32;

typedef struct table {
    cs_grid_format grid;
    const char *names[CS_MAX_COLUMNS];
    bool one_point;
} table;

static void add_column(table *self, const cube_column *column, size_t width)
{
    size_t at = self->grid.columns++;
    self->names[at] = column->name;
    self->grid.is_right_aligned[at] = cs_is_numeric(column);
    self->grid.widths[at] = width > strlen(column->name) ? width : strlen(column->name);
}

/* Returns the names of the result columns to show, or nullptr for all. */
static const char *select_result_columns(const cube_columns *columns)
{
    if (columns->keys == 0)
        return nullptr;
    if (cs_find_column(columns, "measured") >= 0)
        return "time mean_finish_time";
    if (cs_find_column(columns, "speedup") >= 0)
        return "time predicted speedup efficiency";
    if (cs_find_column(columns, "latency_p99") >= 0)
        return "time latency latency_p99 throughput";
    if (cs_find_column(columns, "total_size") >= 0 && cs_find_column(columns, "busbw") >= 0)
        return "time algbw busbw lower_bound";
    bool repeats = cs_find_column(columns, "time_sd") >= 0;
    if (cs_find_column(columns, "phases") >= 0 && !columns->at[cs_find_column(columns, "algorithm")].given)
        return repeats ? "time time_sd time_ci95 time_max" : "time";
    return repeats ? "time time_sd time_ci95 time_max lower_bound" : "time predicted lower_bound";
}

static size_t get_key_width(const cube_columns *columns, const cube_column *key)
{
    if (key->kind == CUBE_COLUMN_BYTES && cs_find_column(columns, "measured") >= 0)
        return sizeof "1.073741824 GB" - 1; /* a benchmark's sizes need not be round */
    bool has_unit = cs_is_numeric(key) && key->kind != CUBE_COLUMN_NUMBER;
    return has_unit ? NUMBER_WIDTH - 2 : CUBE_MIN(key->width, MAX_KEY_WIDTH);
}

static void prepare_table(cube_report *report)
{
    const cube_columns *columns = report->columns;
    table *self = report->state = CUBE_NEW(&report->scope, table, 1);
    self->grid.markup = cs_get_markup(report->options.format);
    bool network_varies = false;
    for (const cube_column *key = columns->at; key < columns->at + columns->keys; key++) {
        bool is_nodes = strcmp(key->name, "nodes") == 0; /* it follows the topology's keys */
        if (key->values > 1 || (is_nodes && network_varies && !key->given))
            add_column(self, key, get_key_width(columns, key));
        network_varies |= key->values > 1 && key->kind != CUBE_COLUMN_TEXT;
    }
    self->one_point = self->grid.columns == 0;
    const char *result_columns = select_result_columns(columns);
    const cube_column *added =
        columns->at + cs_find_column(columns, "note") + 1; /* a command's own follow it */
    for (const cube_column *column = columns->at + columns->keys; column < columns->at + columns->count;
         column++)
        if (!result_columns || column >= added || cs_find_word(result_columns, column->name) >= 0 ||
            (self->one_point && cs_find_word("messages hops", column->name) >= 0))
            add_column(self, column, column->kind == CUBE_COLUMN_BANDWIDTH ? RATE_WIDTH : NUMBER_WIDTH);
    if (cs_find_column(columns, "chosen") >= 0)
        add_column(self, &(cube_column){"chosen", .kind = CUBE_COLUMN_WORD}, CHOSEN_WIDTH);
    if (result_columns)
        add_column(self, &(cube_column){"status", .kind = CUBE_COLUMN_WORD}, 0);
    if (self->grid.markup != CUBE_NO_MARKUP && cs_find_column(columns, "result") >= 0)
        add_column(self, &(cube_column){"result", .kind = CUBE_COLUMN_WORD}, 0);
}

static void write_header(cube_report *report, const cube_row *first, FILE *out)
{
    const table *self = report->state;
    if (report->columns->keys)
        cube_write_heading(&report->scope, out, first, self->grid.markup);
    cs_write_grid_row(out, self->names, &self->grid, true);
}

static const char *format_status(cube_report *report, const cube_row *row, bool with_note)
{
    const char *note = with_note ? cube_row_text(row, "note") : "";
    report->line.count = 0;
    cs_add_format(&report->scope, &report->line, "%s%s%s%s%s%s", cube_row_text(row, "status"),
                  strcmp(cube_row_text(row, "approximate"), "yes") == 0 ? ", approximate" : "",
                  strcmp(cube_row_text(row, "verified"), "no") == 0 ? ", unchecked" : "",
                  strcmp(cube_row_text(row, "agrees"), "no") == 0 ? ", DISAGREES" : "", *note ? ": " : "",
                  note);
    return report->line.at;
}

static void write_detail_line(FILE *out, const cube_row *row, const char *column)
{
    if (!*cube_row_text(row, column))
        return;
    fprintf(out, "    %s: ", column);
    cube_write_text(out, cube_row_text(row, column), CUBE_NO_MARKUP);
    putc('\n', out);
}

static void write_row(cube_report *report, const cube_row *row, FILE *out)
{
    const table *self = report->state;
    const char *cells[CS_MAX_COLUMNS];
    char buffers[CS_MAX_COLUMNS][CUBE_READABLE_SIZE];
    for (size_t i = 0; i < self->grid.columns; i++)
        cells[i] = strcmp(self->names[i], "status") == 0
                       ? format_status(report, row, self->grid.markup != CUBE_NO_MARKUP)
                       : cube_readable(row, self->names[i], buffers[i]);
    cs_write_grid_row(out, cells, &self->grid, false);
    if (self->grid.markup != CUBE_NO_MARKUP)
        return;
    if (self->one_point)
        write_detail_line(out, row, "formula");
    write_detail_line(out, row, "result");
    write_detail_line(out, row, "note");
}

static void write_end(cube_report *report, FILE *out)
{
    if (report->started)
        cs_end_grid(out, &((const table *)report->state)->grid);
}

const cs_report_format cs_table_format = {
    .prepare = prepare_table, .header = write_header, .row = write_row, .end = write_end};
