/* Reading what benchmarks measured. */
#ifndef CUBESIM_MEASUREMENT_H
#define CUBESIM_MEASUREMENT_H

#include <cubesim/plugin.h>

/* One timing, and as much as its file says of the run. */
typedef struct cube_measurement {
    const char *path;
    size_t line;
    const char *const *keys; /* "key=value", ending with NULL */
    double time;
    bool seconds;   /* false for a table that names no unit */
    bool ping_pong; /* the time is one message's, one way */
    double bytes;   /* the size as the file gives it; 0 if it gives none */
    uint32_t ranks; /* 0 unless a log counts them */
    uint32_t hosts; /* 0 unless a log shows them, with equally many ranks on each */
    /* Where a log does not declare its collective, a bit for each cube_collective that its figures allow.
     * Otherwise 0. */
    uint32_t possible_collectives;
    bool is_mean_over_ranks; /* the time is the mean of the ranks' times, and not their maximum */
} cube_measurement;

/* The column of a simulated row that corresponds to a measurement's time. */
static inline const char *cube_get_compared_column(const cube_measurement *measurement)
{
    return measurement->is_mean_over_ranks ? "mean_finish_time" : "time";
}

#endif
