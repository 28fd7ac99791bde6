/* cubesim fit: beta and mu from a ping-pong log. */
#include "commands.h"
#include "machine.h"
#include "measurements.h"
#include "output/text_markup.h"

static const char *format_number(cube_scope *scope, double value)
{
    return cube_format(scope, "%.10g", value);
}

static void write_report(const cli_options *options, cli_output *output, const cube_columns *columns,
                         const char *const *cells, size_t rows)
{
    cli_write_rows(options->scope, cli_output_require(output),
                   cli_make_rows(options->scope, columns, cells, rows), rows, &options->report);
}

/* The samples as rows, for a figure or a table. */
enum sample_cell : uint8_t { TITLE, SIZE, MEASURED, FITTED, UNIT, SAMPLE_CELLS };
static const cube_column sample_column[SAMPLE_CELLS] = {
    [TITLE] = {"title", CUBE_COLUMN_TEXT, .given = true, .values = 1},
    [SIZE] = {"size", CUBE_COLUMN_BYTES, .given = true, .values = 2},
    [MEASURED] = {"time", .kind = CUBE_COLUMN_TIME},
    [FITTED] = {"fitted", .kind = CUBE_COLUMN_TIME},
    [UNIT] = {"unit", .kind = CUBE_COLUMN_WORD},
};
static const cube_columns sample_columns = {sample_column, SAMPLE_CELLS, MEASURED};

/* SAMPLE_CELLS cells for each sample. */
static const char **build_sample_cells(cube_scope *scope, const cube_fit *fit, const char *title)
{
    const char **cells = CUBE_NEW(scope, const char *, fit->count *SAMPLE_CELLS);
    for (size_t i = 0; i < fit->count; i++) {
        const cube_sample *sample = &fit->samples[i];
        const char **row = cells + i * SAMPLE_CELLS;
        row[TITLE] = title;
        row[SIZE] = format_number(scope, sample->bytes);
        row[MEASURED] = format_number(scope, sample->time);
        row[FITTED] = format_number(scope, fit->beta + fit->mu * sample->bytes);
        row[UNIT] = fit->seconds ? "s" : "";
    }
    return cells;
}

static void write_figure(const cli_options *options, cli_output *output, const cube_fit *fit,
                         const char *arguments)
{
    const char **cells = build_sample_cells(options->scope, fit,
                                            cube_format(options->scope, "%s: %s", fit->benchmark, arguments));
    size_t first = fit->count > 3 && fit->samples->bytes == 0; /* a logarithmic axis cannot show size 0 */
    write_report(options, output, &sample_columns, cells + first * SAMPLE_CELLS, fit->count - first);
}

static void write_residuals(cube_scope *scope, FILE *out, const cube_fit *fit, cube_markup markup)
{
    static const char *const header[] = {"size", "measured", "fitted", "error"};
    const char **rows = build_sample_cells(scope, fit, "");
    cli_cells displayed_cells = {};
    for (size_t i = 0; i < CUBE_COUNT(header); i++)
        cli_add_cell(scope, &displayed_cells, header[i]);
    for (size_t i = 0; i < fit->count; i++) {
        cube_row row = {&sample_columns, rows + i * SAMPLE_CELLS};
        cli_add_cell(scope, &displayed_cells, row.cells[SIZE]);
        cli_add_cell(scope, &displayed_cells, cli_format_cell(scope, &row, "time"));
        cli_add_cell(scope, &displayed_cells, cli_format_cell(scope, &row, "fitted"));
        cli_add_cell(
            scope, &displayed_cells,
            cube_format(scope, "%.1f%%", 100 * (cube_row_number(&row, "fitted") / fit->samples[i].time - 1)));
    }
    cube_write_grid(out, displayed_cells.at, fit->count + 1, CUBE_COUNT(header), markup);
}

static void write_summary(cube_scope *scope, FILE *out, const cube_fit *fit, const cube_row *row,
                          cube_markup markup)
{
    const char *text = cube_format(
        scope,
        "%zu samples (%s), weighted by relative error: beta is %s and mu %s a byte, a bandwidth of "
        "%s; the best measured is %s. The worst error is %.0f%%.%s A ping-pong cannot tell beta from "
        "flight.%s For cubesim run:",
        fit->count, fit->benchmark, cli_format_cell(scope, row, "beta"), cli_format_cell(scope, row, "mu"),
        cli_format_cell(scope, row, "bandwidth"), cli_format_cell(scope, row, "peak_bandwidth"),
        100 * fit->worst_error,
        fit->worst_error > 0.2
            ? " For a closer line, fit only the sizes that you need, as in size=64KiB..4MiB."
            : "",
        fit->seconds ? "" : " The file names no unit, so times are in its own.");
    putc('\n', out);
    cli_write_paragraph(out, text, markup);
    fprintf(out, "\n    %s\n", cube_row_text(row, "arguments"));
}

static void fit_ping_pong(const cli_options *options, const cube_measured *measured)
{
    cube_scope *scope = options->scope;
    cube_fit fit = cube_fit_line(scope, measured->benchmark, measured->measurements, measured->count);
    cube_column_kind rate = fit.seconds ? CUBE_COLUMN_BANDWIDTH : CUBE_COLUMN_NUMBER;
    const cube_column definitions[] = {
        {"beta", .kind = CUBE_COLUMN_TIME},
        {"mu", .kind = CUBE_COLUMN_TIME},
        {"bandwidth", .kind = rate},
        {"peak_bandwidth", .kind = rate},
        {"worst_error", .kind = CUBE_COLUMN_NUMBER},
        {"unit", .kind = CUBE_COLUMN_WORD},
        {"samples", .kind = CUBE_COLUMN_NUMBER},
        {"arguments", .kind = CUBE_COLUMN_WORD},
    };
    const char *arguments =
        fit.seconds ? cube_format(scope, "beta=%.4gus bandwidth=%.4gGB/s", fit.beta * 1e6, 1e-9 / fit.mu)
                    : cube_format(scope, "beta=%.4g mu=%.4g", fit.beta, fit.mu);
    const char *cells[] = {format_number(scope, fit.beta),          format_number(scope, fit.mu),
                           format_number(scope, 1 / fit.mu),        format_number(scope, fit.peak_bandwidth),
                           format_number(scope, fit.worst_error),   fit.seconds ? "s" : "",
                           format_number(scope, (double)fit.count), arguments};
    cube_columns columns = {definitions, CUBE_COUNT(definitions), 0};
    cube_row row = {&columns, cells};
    cli_output *output = cli_output_open(options, nullptr);
    cli_save_machine(cli_open_machine_file(options),
                     fit.seconds ? cube_format(scope, "{\"beta\": \"%.4gus\", \"bandwidth\": \"%.4gGB/s\"}\n",
                                               fit.beta * 1e6, 1e-9 / fit.mu)
                                 : cube_format(scope, "{\"beta\": %.4g, \"mu\": %.4g}\n", fit.beta, fit.mu));
    cube_report_format format = options->report.format;
    if (format == CUBE_CSV || format == CUBE_JSONL) {
        write_report(options, output, &columns, cells, 1);
    } else if (format == CUBE_GNUPLOT) {
        write_figure(options, output, &fit, arguments);
    } else {
        write_residuals(scope, cli_output_require(output), &fit, cs_get_markup(format));
        write_summary(scope, cli_output_require(output), &fit, &row, cs_get_markup(format));
    }
    cli_output_close(output);
}

void cli_run_fit(const cli_options *options)
{
    if (options->operands.count < 2)
        cube_fail(options->scope, CUBE_REFUSED,
                  "fit takes a benchmark's logs, as in: cubesim fit all_reduce.log --save machine.json");
    const cube_registry *registry = cli_load_registry(options);
    cube_measured measured = cli_read_measurements(options, registry, cli_find_first_log(options, false));
    bool has_ping_pong = false;
    for (size_t i = 0; i < measured.count; i++)
        has_ping_pong |= measured.measurements[i].ping_pong;
    /* One IMB log may hold a ping-pong among its collectives, which cannot be fitted without their network.
     */
    if (has_ping_pong && !measured.arguments &&
        (measured.only_ping_pongs || (options->operands.count == 2 && !options->save)))
        fit_ping_pong(options, &measured);
    else
        cli_fit_machine(options, registry, &measured);
}
