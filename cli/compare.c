/* cubesim compare: a machine's predictions beside measurements. */
#include "commands.h"
#include "experiment/error_summary.h"
#include "measurements.h"
#include "output/text_markup.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

typedef struct comparison {
    const cube_measured *measured;
    bool is_figure;
    size_t next_index;
    const cube_measurement *unit_mismatch; /* the first whose unit is not its row's */
    char cells[2][CUBE_READABLE_SIZE];
} comparison;

static void add_error_cells(void *context, const cube_row *row, const char **cells)
{
    comparison *self = context;
    const cube_measurement *measurement = &self->measured->measurements[self->next_index++];
    double error = cube_row_number(row, cube_get_compared_column(measurement)) / measurement->time - 1;
    if (!isnan(error) && measurement->seconds != (*cube_row_text(row, "unit") != '\0')) {
        self->unit_mismatch = self->unit_mismatch ? self->unit_mismatch : measurement;
        error = NAN;
    }
    if (self->is_figure) /* it draws `time` against `measured` */
        cells[cs_find_name(row->columns->at, row->columns->count, sizeof(cube_column), "time")] =
            cube_row_text(row, cube_get_compared_column(measurement));
    snprintf(self->cells[0], sizeof self->cells[0], "%.12g", measurement->time);
    snprintf(self->cells[1], sizeof self->cells[1], "%.6g", fabs(error) < 1e-11 ? 0 : error);
    cells[row->columns->count] = self->cells[0];
    cells[row->columns->count + 1] = isnan(error) ? "" : self->cells[1];
}

/* Shows the errors as percentages. */
static void write_table(cube_scope *scope, FILE *out, const cube_row *rows, size_t count, cube_markup markup)
{
    size_t column_count = rows->columns->count;
    cube_row *displayed_rows = CUBE_NEW(scope, cube_row, count);
    CUBE_ARRAY(double) errors = {};
    for (size_t i = 0; i < count; i++) {
        const char **cells =
            memcpy(CUBE_NEW(scope, const char *, column_count), rows[i].cells, column_count * sizeof *cells);
        double error = cube_row_number(&rows[i], "error");
        if (!isnan(error)) {
            *CUBE_APPEND(scope, errors) = error;
            cells[column_count - 1] = cube_format(scope, "%.1f%%", 100 * error);
        }
        displayed_rows[i] = (cube_row){rows->columns, cells};
    }
    cube_report_options format = {CUBE_TABLE};
    while (cs_get_markup(format.format) != markup)
        format.format++;
    cli_write_rows(scope, out, displayed_rows, count, &format);
    if (!errors.count)
        return;
    putc('\n', out);
    cli_write_paragraph(
        out,
        cube_format(scope, "Over %zu%s measurements, %s.", errors.count,
                    errors.count < count ? cube_format(scope, " of the %zu", count) : "",
                    cli_format_errors(scope, cs_summarise_errors(scope, errors.at, errors.count))),
        markup);
}

void cli_run_compare(const cli_options *options)
{
    static const cube_column columns[] = {{"measured", .kind = CUBE_COLUMN_TIME},
                                          {"error", .kind = CUBE_COLUMN_NUMBER}};
    /* Without a list of its own, a machine's library has every algorithm. */
    static const char *const defaults[] = {"library=*", nullptr};
    cube_scope *scope = options->scope;
    size_t first_log = cli_find_first_log(options, true);
    if (options->operands.count <= first_log)
        cube_fail(
            scope, CUBE_REFUSED,
            "compare takes a machine and measurements, as in: cubesim compare machine.json all_reduce.log");
    const cube_registry *registry = cli_load_registry(options);
    cube_measured measured = cli_read_measurements(options, registry, first_log);
    bool has_bare_collective = false;
    for (size_t i = 0; i < measured.count; i++)
        for (const char *const *key = measured.runs[i].keys; key && *key; key++)
            has_bare_collective |=
                strncmp(*key, "algorithm=", strlen("algorithm=")) == 0 && !strchr(*key, '/');
    cube_sweep *sweep =
        cli_create_sweep(options, registry,
                         (cube_request){.configs = cli_get_configs(options, 1, first_log),
                                        .defaults = has_bare_collective ? defaults : nullptr,
                                        .entries = measured.runs,
                                        .entry_count = measured.count,
                                        .reports_mean_finish_time = measured.has_means_over_ranks});
    comparison self = {&measured, options->report.format == CUBE_GNUPLOT};
    cli_delivery *delivery = cli_delivery_start(
        options, sweep, (cli_view){columns, CUBE_COUNT(columns), add_error_cells, write_table, &self});
    self.next_index = delivery->first_task;
    cube_error outcome = cli_delivery_run(delivery);
    cli_delivery_finish(delivery, &outcome);
    if (self.unit_mismatch)
        cube_fail(scope, CUBE_REFUSED, "%s:%zu: the time is %s, but the machine's times are %s",
                  self.unit_mismatch->path, self.unit_mismatch->line,
                  self.unit_mismatch->seconds ? "in seconds" : "without a unit",
                  self.unit_mismatch->seconds ? "without a unit"
                                              : "in seconds; head the column as in: measured (us)");
}
