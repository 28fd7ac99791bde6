/* Delivering a sweep's rows: the report, resuming, progress and the exit status. */
#ifndef CLI_DELIVERY_H
#define CLI_DELIVERY_H

#include "output.h"
#include "progress.h"
#include "setup.h"

constexpr size_t CLI_MAX_CELLS = 320;

/* What a command adds to a plain `run`. Everything is optional. */
typedef struct cli_view {
    const cube_column *columns;
    size_t count;
    /* Fills in the added cells, which follow the row's own; it may replace those too. */
    void (*extend)(void *context, const cube_row *row, const char **cells);
    /* Lays out all the rows at once, for the formats that people read. */
    void (*write)(cube_scope *scope, FILE *out, const cube_row *rows, size_t count, cube_markup markup);
    void *context;
} cli_view;

typedef struct cli_delivery {
    const cli_options *options;
    cube_sweep *sweep;
    cli_view view;
    cube_columns columns;
    cube_report *report;
    cli_output *output;
    cli_progress progress;
    size_t first_task; /* after any that a resumed file has */
    size_t rows, failures;
    char first_failure[400];
    cube_error error;
    cube_row *buffered_rows; /* for the view's `write` */
    size_t buffered_capacity;
} cli_delivery;

cli_delivery *cli_delivery_start(const cli_options *options, cube_sweep *sweep, cli_view view);

/* A cube_runner's two functions. The second flushes the rows so far. */
bool cli_deliver(void *delivery, const cube_row *row);
bool cli_deliver_progress(void *delivery, double tasks);

/* Runs the rest of the sweep on this machine's threads, and returns its status. */
cube_error cli_delivery_run(cli_delivery *delivery);

/* Fails if `run_status` is an error, or if any point failed. */
void cli_delivery_finish(cli_delivery *delivery, const cube_error *run_status);

/* Starts, runs and finishes. */
void cli_run_locally(const cli_options *options, cube_sweep *sweep, cli_view view);

#endif
