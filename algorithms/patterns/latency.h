/* What all traffic patterns measure: their messages' latencies, and the throughput. */
#ifndef CS_LATENCY_H
#define CS_LATENCY_H

#include <cubesim/algorithm.h>

/* The first member of a pattern's `data`. */
typedef struct cs_latencies {
    const cube_job *job;
    uint64_t posted, arrived;
    uint64_t balance; /* of the posted messages' digests against the arrived ones' */
    long double sum;
    double packets, last_arrival;
    /* The 99th percentile lies among the longest hundredth, so only those are kept: up to twice `kept` of
     * them, all above `floor`. */
    double *longest;
    size_t count, kept;
    double floor;
} cs_latencies;

/* Makes the plan one-sided and has it measured. It will post at most `messages`. */
void cs_measure_latencies(cube_job *job, cube_plan *plan, double messages);

/* For the plan's `start`. */
void cs_reset_latencies(cs_latencies *latencies);

/* Posts a message, unless it is to the sender itself. */
void cs_post_measured(cs_latencies *latencies, cube_step *step, cube_rank to, uint64_t packets);

/* The mu of the fastest link of any rank's node. `load` and `throughput` are fractions of its bandwidth. */
double cs_get_nominal_mu(const cube_job *job);

#endif
