/* cubesim: the command-line program. */
#include "commands.h"
#include "util/text.h"

#include <string.h>

typedef struct invocation {
    int argc;
    char **argv;
    cli_options options; /* here, as the scope's cleanups outlast `dispatch` */
} invocation;

typedef struct export_context {
    cli_output *output;
    cli_progress progress;
} export_context;

static void run_command(const cli_options *options)
{
    cli_run_locally(options,
                    cli_load_sweep(options, (cube_request){.configs = cli_get_configs(
                                                               options, 1, options->operands.count)}),
                    (cli_view){});
}

static FILE *open_export(void *context)
{
    export_context *self = context;
    cli_progress_clear(&self->progress);
    self->progress.visible = false;
    return cli_output_begin(self->output);
}

static bool show_export(void *context, double done)
{
    return cli_progress_show(&((export_context *)context)->progress, done);
}

static void show_remark(void *, const char *text)
{
    fprintf(stderr, "cubesim: %s\n", text);
}

static void export_run(const cli_options *options, cube_export_format format, size_t first_config_operand)
{
    if (options->has_format && !(format == CUBE_EXPLANATION && options->report.format == CUBE_TABLE))
        cube_fail(options->scope, CUBE_REFUSED, "%s has a format of its own, and takes no --format",
                  options->operands.at[0]);
    /* Every point needs an algorithm, and this one runs on any network. */
    static const char *const any_algorithm[] = {"algorithm=barrier/dissemination", nullptr};
    cube_sweep *sweep = cli_load_sweep(
        options,
        (cube_request){.configs = cli_get_configs(options, first_config_operand, options->operands.count),
                       .defaults = format == CUBE_NETWORK_SVG ? any_algorithm : nullptr});
    export_context self = {cli_output_open(options, sweep), cli_progress_start(0, 1, options->quiet)};
    cube_error error;
    bool done = cube_sweep_export(
        sweep,
        &(cube_exporter){format, open_export, show_export, &self, options->quiet ? nullptr : show_remark},
        &error);
    cli_progress_clear(&self.progress);
    /* A run that deadlocks or holds wrong data is exported in full, and then reported as an error. */
    if (done || (error.status == CUBE_ERROR && self.output->begun && !ferror(self.output->file)))
        cli_output_close(self.output);
    if (!done)
        cli_raise_error(options->scope, &error);
}

static void explain_command(const cli_options *options)
{
    export_run(options, CUBE_EXPLANATION, 1);
}

static void export_command(const cli_options *options)
{
    static const struct {
        const char *name;
        cube_export_format format;
    } kinds[] = {{"trace", CUBE_TRACE},        {"dot", CUBE_DOT}, {"goal", CUBE_GOAL_TEXT},
                 {"msccl", CUBE_MSCCL_XML},    {"svg", CUBE_SVG}, {"html", CUBE_HTML},
                 {"network", CUBE_NETWORK_SVG}};
    size_t kind = CS_FIND_NAME(kinds, options->operands.count > 1 ? options->operands.at[1] : "");
    if (kind == CUBE_COUNT(kinds))
        cube_fail(options->scope, CUBE_REFUSED,
                  "export is followed by svg, html, network, dot, trace, goal or msccl");
    export_run(options, kinds[kind].format, 2);
}

static void dispatch_command(cube_scope *scope, void *context)
{
    static const struct {
        const char *name;
        void (*run)(const cli_options *options);
        bool resumes;
    } commands[] = {{"run", run_command, true},          {"table", cli_run_table, true},
                    {"best", cli_run_best, true},        {"list", cli_run_list, false},
                    {"explain", explain_command, false}, {"export", export_command, false},
                    {"fit", cli_run_fit, false},         {"compare", cli_run_compare, true}};
    invocation *given = context;
    given->options = cli_parse_options(scope, given->argc, given->argv);
    const cli_options *options = &given->options;
    const char *name = options->operands.count ? options->operands.at[0] : "";
    if (options->version || options->help || strcmp(name, "help") == 0) {
        const char *topic =
            strcmp(name, "help") == 0 && options->operands.count > 1 ? options->operands.at[1] : name;
        const char *text = options->version ? cube_format(scope, "cubesim %s\n", cube_version())
                                            : cli_format_help(scope, topic);
        if (fputs(text, stdout) < 0 || fflush(stdout) != 0)
            cube_fail(scope, CUBE_ERROR, "cannot write to standard output");
        return;
    }
    size_t command = CS_FIND_NAME(commands, name);
    if (command == CUBE_COUNT(commands))
        cube_fail(scope, CUBE_REFUSED,
                  "%s; the commands are run, table, list, best, explain, export, fit and compare, and --help "
                  "says more",
                  *name ? cube_format(scope, "'%.80s' is not a command", name) : "no command");
    if (options->resume && !commands[command].resumes)
        cube_fail(scope, CUBE_REFUSED, "--resume goes with run, table, best and compare");
    commands[command].run(options);
}

int main(int argc, char **argv)
{
    cube_error error;
    int status = cube_try(dispatch_command, &(invocation){.argc = argc, .argv = argv}, &error)
                     ? CLI_OK
                     : cli_report_error(&error);
    cli_reraise_signal();
    return status;
}
