/* Fitting beta and mu to a ping-pong benchmark's log. */
#ifndef CUBESIM_FIT_H
#define CUBESIM_FIT_H

#include <cubesim/measurement.h>

typedef struct cube_sample {
    double bytes, time;
} cube_sample;

typedef struct cube_fit {
    const char *benchmark;
    const cube_sample *samples; /* those within the range, in the scope's memory */
    size_t count;
    bool seconds;          /* false for a CSV that names no unit: times are then in its own */
    double beta, mu;       /* beta may be 0, and neither is negative */
    double peak_bandwidth; /* the best that any sample reached */
    double worst_error;    /* relative */
} cube_fit;

/* Fits the sizes from `min_bytes` to `max_bytes`, weighted by relative error. Refuses a log of another kind,
 * and one that no rising line fits. */
CUBE_API cube_fit cube_fit_log(cube_scope *scope, const char *path, double min_bytes, double max_bytes);

/* The same for the ping-pongs among some measurements, of which there is at least one. */
CUBE_API cube_fit cube_fit_line(cube_scope *scope, const char *benchmark,
                                const cube_measurement *measurements, size_t count);

#endif
