/* Algorithm plug-ins. */
#ifndef CUBESIM_ALGORITHM_H
#define CUBESIM_ALGORITHM_H

#include <cubesim/plan.h>

enum cube_trait {
    CUBE_NEEDS_CUBE = 1,       /* works on the digits of `shape`; takes the key `radix` */
    CUBE_ROOT_AT_ZERO = 2,     /* written for root 0; the library moves it digit by digit to the real root */
    CUBE_WHOLE_NETWORK = 4,    /* takes no `window` or `along` */
    CUBE_NEEDS_BUFFERS = 8,    /* skipped unless sends are buffered */
    CUBE_UNSIZED = 16,         /* `size` does not matter */
    CUBE_SEARCHES = 32,        /* planning is costly, so `best` tries it after the others */
    CUBE_MEASURES_LATENCY = 64 /* a workload whose answer has latencies and a throughput, and no speedup */
};

/* A closed form and its value. No formula: none applies to this job. */
typedef struct cube_form {
    const char *formula;
    double time;
} cube_form;

/* Only `name`, `summary` and `plan` are required. Callbacks may run on several threads at once. */
typedef struct cube_algorithm {
    /* COLLECTIVE/TECHNIQUE. Any other first word makes it a workload, whose plan must have `finish`. */
    const char *name;
    const char *summary;
    const char *formula; /* for `cubesim list` */
    const cube_key *keys;
    unsigned traits;
    const char *placement; /* instead of "identity", as the default */

    /* Fails with CUBE_SKIPPED if the algorithm cannot run this job. Must be cheap. */
    void (*check)(const cube_job *job);
    void (*plan)(cube_job *job, cube_plan *plan);
    cube_form (*predict)(const cube_job *job);
    /* A time that no run without jitter can beat, so that `best` can prune a candidate without simulating it.
     */
    double (*at_least)(const cube_job *job);
    /* Makes this a schedule format, chosen by the key `schedule`. Returns a cube_schedule. */
    cube_reader *read;
} cube_algorithm;

/* For `plan`: the number of segments that a pipeline cuts its data into, which is the integer `key`. Unless
 * the user gave it, the job is simulated with several counts from `guess` on, and the fastest is kept and
 * shown in the row. `max_count` is the count at which each piece is one packet, or 0 if the guess is known to
 * be best. The key must be marked `is_tuned`. */
CUBE_API int64_t cube_tune(const cube_job *job, const char *key, int64_t guess, int64_t max_count);

static inline cube_form cube_form_if(bool holds, const char *formula, double time)
{
    cube_form form = {holds ? formula : NULL, time};
    return form;
}

#endif
