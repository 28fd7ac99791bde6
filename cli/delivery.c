#include "delivery.h"
#include "crash.h"
#include "output/text_markup.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

static void describe_failure(const cube_row *row, size_t row_number, char *out, size_t capacity)
{
    const char *algorithm = cube_row_text(row, "algorithm");
    const char *status = cube_row_text(row, "status");
    const char *note = cube_row_text(row, "note");
    bool has_run = strcmp(status, "deadlock") == 0 || strcmp(status, "wrong-data") == 0;
    if (strcmp(cube_row_text(row, "agrees"), "no") == 0)
        snprintf(out, capacity, "row %zu, %s: it took %s, but its closed form %s gives %s", row_number,
                 algorithm, cube_row_text(row, "time"), cube_row_text(row, "formula"),
                 cube_row_text(row, "predicted"));
    else if (*cube_row_text(row, "expect"))
        snprintf(out, capacity, "row %zu, %s: %s, where %s was expected%s%s", row_number, algorithm, status,
                 cube_row_text(row, "expect"), *note ? ": " : "", note);
    else if (strcmp(status, "ok") == 0)
        snprintf(out, capacity, "row %zu: a candidate failed; left out: %s", row_number,
                 cube_row_text(row, "left_out"));
    else
        snprintf(out, capacity, "row %zu, %s: %s: %s%s", row_number, algorithm, status, note,
                 has_run ? "; `cubesim explain` lists its messages" : "");
}

static void count_row(cli_delivery *self, const cube_row *row)
{
    self->rows++;
    if (cube_row_failed(row) && self->failures++ == 0)
        describe_failure(row, self->rows, self->first_failure, sizeof self->first_failure);
}

static bool take_old_row(void *context, const cube_row *row, cube_error *error)
{
    cli_delivery *self = context;
    count_row(self, row);
    return cube_sweep_recognise(self->sweep, row, &self->first_task, error);
}

static bool is_resumable(const cli_options *options)
{
    return options->output && (options->report.format == CUBE_CSV || options->report.format == CUBE_JSONL);
}

static void read_resumed_rows(cli_delivery *self)
{
    cube_error error;
    if (!cube_report_read(self->report, self->output->file, take_old_row, self, &self->output->resume_offset,
                          &error))
        cube_fail(self->options->scope, CUBE_REFUSED, "cannot resume %s: %s", self->options->output,
                  error.message);
}

static void release_delivery(void *context)
{
    cli_delivery *self = context;
    cube_report_free(self->report);
    for (size_t i = 0; self->buffered_rows && i < self->rows; i++)
        free((void *)self->buffered_rows[i].cells);
    free(self->buffered_rows);
}

cli_delivery *cli_delivery_start(const cli_options *options, cube_sweep *sweep, cli_view view)
{
    cube_scope *scope = options->scope;
    cube_report_format format = options->report.format;
    if (options->resume && !is_resumable(options))
        cube_fail(scope, CUBE_REFUSED, "--resume needs -o with a CSV or JSON Lines file");
    cli_delivery *self = CUBE_NEW(scope, cli_delivery, 1);
    *self = (cli_delivery){
        .options = options, .sweep = sweep, .view = view, .columns = *cube_sweep_columns(sweep)};
    cube_defer(scope, release_delivery, self);
    for (size_t i = 0; i < view.count; i++)
        if (cs_find_name(self->columns.at, self->columns.keys, sizeof(cube_column), view.columns[i].name) <
            self->columns.keys)
            cube_fail(scope, CUBE_REFUSED, "a plug-in's key '%s' has the name of a column of this command",
                      view.columns[i].name);
    cube_column *columns = CUBE_NEW(scope, cube_column, self->columns.count + view.count);
    for (size_t i = 0; i < self->columns.count + view.count; i++)
        columns[i] = i < self->columns.count ? self->columns.at[i] : view.columns[i - self->columns.count];
    self->columns = (cube_columns){columns, self->columns.count + view.count, self->columns.keys};
    if (format != CUBE_TABLE && cs_get_markup(format) == CUBE_NO_MARKUP)
        self->view.write = nullptr;

    cube_error error;
    self->report = cube_report_new(&self->columns, &options->report, &error);
    if (!self->report)
        cli_raise_error(scope, &error);
    self->output = cli_output_open(options, sweep);
    if (options->resume)
        read_resumed_rows(self);
    self->progress =
        cli_progress_start((double)self->first_task, (double)cube_sweep_tasks(sweep), options->quiet);
    return self;
}

static bool buffer_row(cli_delivery *self, const cube_row *row)
{
    if (self->rows == self->buffered_capacity) {
        cube_row *grown = realloc(self->buffered_rows, (self->buffered_capacity * 2 + 64) * sizeof *grown);
        if (!grown)
            return false;
        self->buffered_rows = grown;
        self->buffered_capacity = self->buffered_capacity * 2 + 64;
    }
    self->buffered_rows[self->rows] = (cube_row){row->columns, cube_row_copy(row)};
    return self->buffered_rows[self->rows].cells != nullptr;
}

bool cli_deliver(void *context, const cube_row *row)
{
    cli_delivery *self = context;
    const char *cells[CLI_MAX_CELLS];
    memcpy(cells, row->cells, row->columns->count * sizeof *cells);
    if (self->view.extend)
        self->view.extend(self->view.context, row, cells);
    cube_row extended_row = {&self->columns, cells};
    if (!self->options->output)
        cli_progress_clear(&self->progress);
    bool writes_at_end = self->options->report.format == CUBE_GNUPLOT; /* its script is written at the end */
    FILE *out = self->view.write || writes_at_end ? self->output->file : cli_output_begin(self->output);
    if (!out || (self->view.write && !buffer_row(self, &extended_row)))
        return cli_set_write_error(&self->error);
    count_row(self, &extended_row);
    return self->view.write || cube_report_row(self->report, &extended_row, out, &self->error);
}

bool cli_deliver_progress(void *context, double tasks)
{
    cli_delivery *self = context;
    if (!cli_output_flush(self->output, is_resumable(self->options)))
        return cli_set_write_error(&self->error);
    cli_set_flushed_tasks((size_t)tasks);
    return cli_progress_show(&self->progress, tasks);
}

void cli_delivery_finish(cli_delivery *self, const cube_error *run_status)
{
    const cli_options *options = self->options;
    cube_scope *scope = options->scope;
    cli_progress_clear(&self->progress);
    if (self->error.status != CUBE_OK)
        cli_raise_error(scope, &self->error);
    if (run_status->status != CUBE_OK && cli_output_has_old_file(self->output) && !is_resumable(options))
        cube_fail(scope, CUBE_ERROR, "%s after %zu rows; %s is unchanged", run_status->message, self->rows,
                  options->output);
    FILE *out = self->rows ? cli_output_require(self->output) : nullptr;
    if (out && self->view.write)
        self->view.write(scope, out, self->buffered_rows, self->rows, cs_get_markup(options->report.format));
    else if (out && !cube_report_end(self->report, out, &self->error))
        cube_fail(scope, CUBE_ERROR, "%s%s%s", self->error.message, self->failures ? "; " : "",
                  self->first_failure);
    cli_output_close(self->output);
    if (run_status->status != CUBE_OK)
        cube_fail(scope, CUBE_ERROR, "%s after %zu rows%s", run_status->message, self->rows,
                  !is_resumable(options)                  ? ""
                  : cli_output_has_old_file(self->output) ? "; the old file is unchanged"
                                                          : "; add --resume to go on");
    if (self->failures)
        cube_fail(scope, CUBE_ERROR, "%zu of %zu points failed; %s", self->failures, self->rows,
                  self->first_failure);
}

cube_error cli_delivery_run(cli_delivery *self)
{
    cube_runner runner = {cli_deliver, cli_deliver_progress, self, self->options->jobs, self->first_task};
    cube_error run_status;
    cli_set_flushed_tasks(self->first_task);
    cube_sweep_run(self->sweep, &runner, &run_status);
    return run_status;
}

void cli_run_locally(const cli_options *options, cube_sweep *sweep, cli_view view)
{
    cli_delivery *delivery = cli_delivery_start(options, sweep, view);
    cube_error run_status = cli_delivery_run(delivery);
    cli_delivery_finish(delivery, &run_status);
}
