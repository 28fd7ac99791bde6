/* Sweeps: from a config and arguments to rows of results. A single run is a sweep of one point. */
#ifndef CUBESIM_SWEEP_H
#define CUBESIM_SWEEP_H

#include <cubesim/plugin.h>

typedef enum cube_column_kind {
    CUBE_COLUMN_NUMBER,
    CUBE_COLUMN_TIME,  /* in the row's `unit` */
    CUBE_COLUMN_BYTES, /* a size that was given in bytes */
    CUBE_COLUMN_BANDWIDTH,
    CUBE_COLUMN_WORD,
    CUBE_COLUMN_TEXT /* may hold anything that a user typed */
} cube_column_kind;

typedef struct cube_column {
    const char *name;
    cube_column_kind kind;
    bool given;      /* a key that the user set */
    bool chosen;     /* a key that each row is the best choice over */
    uint32_t values; /* how many different ones the user gave it */
    uint32_t width;  /* characters in the longest of them */
} cube_column;

typedef struct cube_columns {
    const cube_column *at;
    size_t count;
    size_t keys; /* the number of key columns, which come first */
} cube_columns;

/* Cells are text, as in the CSV; "" is no value. A row lasts until the function that is given it returns. */
typedef struct cube_row {
    const cube_columns *columns;
    const char *const *cells;
} cube_row;

/* A cell; "" if there is no such column. */
CUBE_API const char *cube_row_text(const cube_row *row, const char *column);
/* A cell's number; NaN if it has none. */
CUBE_API double cube_row_number(const cube_row *row, const char *column);
/* The cells and their text, in one block to free(); NULL if there is no memory. */
CUBE_API const char **cube_row_copy(const cube_row *row);
/* Whether the point ended otherwise than expected, or disagreed with its closed form. */
CUBE_API bool cube_row_failed(const cube_row *row);

/* One point that a program gives, as a config gives an entry of `sweeps`. */
typedef struct cube_entry {
    const char *location;    /* for messages, such as "log.txt:12" */
    const char *const *keys; /* "key=value", ending with NULL */
} cube_entry;

/* Everything is optional and copied. Lists of "key=value" end with NULL. */
typedef struct cube_request {
    const char *config;           /* a JSON file */
    const char *const *arguments; /* override the configs */
    const char *const *defaults;  /* yield to them */
    const char *over;             /* keys, with commas between: makes each row the best choice over them */
    size_t memory;                /* the budget in bytes; 0 for four fifths of the machine's */
    unsigned processes;           /* that share the machine's memory, if more than one */
    /* Each must make exactly one point, and so gives one row. If a config has `sweeps`, each inherits from
     * the one with its label. */
    const cube_entry *entries;
    size_t entry_count;
    bool allow_unused; /* keys that no point uses are not refused */
    /* Adds the column mean_finish_time: the mean over the ranks of the times at which they finish. */
    bool reports_mean_finish_time;
    /* More JSON files, after `config`, ending with NULL. A later one overrides an earlier one, key by key. */
    const char *const *configs;
} cube_request;

typedef struct cube_sweep cube_sweep;

/* Reads and checks the input. NULL, with `error` set, if it is refused or none of its points can run.
 * The registry must outlive the sweep. */
CUBE_API cube_sweep *cube_sweep_new(const cube_registry *registry, const cube_request *request,
                                    cube_error *error);
CUBE_API void cube_sweep_free(cube_sweep *sweep);

CUBE_API const cube_columns *cube_sweep_columns(const cube_sweep *sweep);

/* Its configs, and every file that they or the arguments name for reading, used or not; NULL past the last.
 */
CUBE_API const char *cube_sweep_input_at(const cube_sweep *sweep, size_t index);

/* A digest of the points, plug-ins, input files and version: equal only for sweeps that give the
 * same rows. */
CUBE_API uint64_t cube_sweep_identity(const cube_sweep *sweep);

/* The number of tasks. Each gives one row, or none if a wildcard named it and it does not apply. */
CUBE_API size_t cube_sweep_tasks(const cube_sweep *sweep);

typedef struct cube_runner {
    /* Takes the rows in order, one at a time, on any of the threads. False stops the sweep. */
    bool (*row)(void *context, const cube_row *row);
    /* Optional; called often and after each burst of rows, but never alongside `row`, with the tasks done and
     * a fraction. False stops. */
    bool (*progress)(void *context, double tasks);
    void *context;
    unsigned jobs;       /* threads; 0 for one a core */
    size_t first, count; /* the tasks to run; a count of 0 runs to the end */
} cube_runner;

/* False, with `error` set, if it was stopped or could not continue. A point that fails is a row, not this. */
CUBE_API bool cube_sweep_run(cube_sweep *sweep, const cube_runner *runner, cube_error *error);

/* For resuming: checks that `row` is what the first task from `*task` on that gives a row would give, by its
 * keys and version, and moves `*task` past it. */
CUBE_API bool cube_sweep_recognise(cube_sweep *sweep, const cube_row *row, size_t *task, cube_error *error);

#endif
