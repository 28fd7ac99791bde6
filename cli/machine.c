#include "machine.h"
#include "commands.h"
#include "measurements.h"
#include "output/text_markup.h"

typedef struct fit_progress {
    cli_progress progress;
    unsigned round;
    char label[32];
} fit_progress;

static bool show_progress(void *context, unsigned round, double finished_count, double run_count)
{
    fit_progress *self = context;
    if (round != self->round) {
        self->round = round;
        snprintf(self->label, sizeof self->label, "fitting, round %u: ", round);
        cli_progress_restart(&self->progress, self->label, run_count);
    }
    return cli_progress_show(&self->progress, finished_count);
}

typedef struct fit_call {
    const cube_measured *measured;
    cube_fitter fitter;
    cube_machine machine;
} fit_call;

static void run_fit(cube_scope *scope, void *context)
{
    fit_call *self = context;
    self->machine = cube_fit_machine(scope, self->measured, &self->fitter);
}

cli_output *cli_open_machine_file(const cli_options *options)
{
    if (!options->save)
        return nullptr;
    cli_options *save_options = CUBE_NEW(options->scope, cli_options, 1);
    *save_options = *options;
    save_options->output = options->save;
    return cli_output_open(save_options, nullptr);
}

void cli_save_machine(cli_output *file, const char *config)
{
    if (file) {
        fputs(config, cli_output_require(file));
        cli_output_close(file);
    }
}

static void write_summary(const cli_options *options, FILE *out, const fit_call *call)
{
    cube_scope *scope = options->scope;
    const cube_machine *machine = &call->machine;
    bool has_undetermined_cost = false;
    for (size_t i = 0; i < machine->costs.count; i++)
        has_undetermined_cost |= machine->costs.at[i].source == CUBE_UNDETERMINED;
    putc('\n', out);
    cli_write_paragraph(
        out,
        cube_format(
            scope, "On the %zu measurements that were fitted, %s; expect more on others.%s %s",
            call->measured->count, cli_format_errors(scope, machine->errors),
            has_undetermined_cost
                ? " The measurements say little of the undetermined costs, which rest on typical "
                  "values: measure shorter messages, other collectives or more servers to determine them."
                : "",
            options->save ? cube_format(scope, "The machine is in %s.", options->save)
                          : "Add --save machine.json to keep the machine."),
        cs_get_markup(options->report.format));
}

void cli_fit_machine(const cli_options *options, const cube_registry *registry, const cube_measured *measured)
{
    static const cube_column definitions[] = {{"cost", .kind = CUBE_COLUMN_TEXT},
                                              {"value", .kind = CUBE_COLUMN_WORD},
                                              {"source", .kind = CUBE_COLUMN_WORD}};
    static const cube_columns columns = {definitions, CUBE_COUNT(definitions), 0};
    static const char *const sources[] = {
        [CUBE_FITTED] = "fitted", [CUBE_UNDETERMINED] = "undetermined", [CUBE_GIVEN] = "given"};
    cube_scope *scope = options->scope;
    cube_report_format format = options->report.format;
    if (format == CUBE_GNUPLOT)
        cube_fail(scope, CUBE_REFUSED,
                  "for a figure of a machine, --save it, and then use compare --format gnuplot");
    cli_output *output = cli_output_open(options, nullptr);
    cli_output *file = cli_open_machine_file(options);
    fit_progress display = {cli_progress_start(0, 1, options->quiet)};
    fit_call self = {measured, {registry, options->jobs, options->memory, show_progress, &display}};
    cube_error error;
    bool is_fitted = cube_catch(scope, run_fit, &self, &error);
    cli_progress_clear(&display.progress);
    if (!is_fitted)
        cli_raise_error(scope, &error);
    cli_save_machine(file, self.machine.config);

    size_t count = self.machine.costs.count;
    cli_cells cells = {};
    for (size_t i = 0; i < columns.count; i++)
        cli_add_cell(scope, &cells, definitions[i].name);
    for (const cube_fitted_cost *cost = self.machine.costs.at; cost < self.machine.costs.at + count; cost++) {
        cli_add_cell(scope, &cells, cost->name);
        cli_add_cell(scope, &cells, cost->value);
        cli_add_cell(scope, &cells, sources[cost->source]);
    }
    FILE *out = cli_output_require(output);
    if (format == CUBE_CSV || format == CUBE_JSONL) {
        cli_write_rows(scope, out, cli_make_rows(scope, &columns, cells.at + columns.count, count), count,
                       &options->report);
    } else {
        cube_write_grid(out, cells.at, count + 1, columns.count, cs_get_markup(format));
        write_summary(options, out, &self);
    }
    cli_output_close(output);
}
