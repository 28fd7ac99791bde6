/* The derivatives of each measurement's simulated time with respect to the costs.
 *
 * A run's time is a sum of costs along its critical path, so it is locally linear in them. Finite differences
 * give its gradient, after which least squares can evaluate many thousands of models without simulating. When
 * that has moved the costs, the runs are simulated again, and stale gradients are recomputed. */
#ifndef CS_JACOBIAN_H
#define CS_JACOBIAN_H

#include "experiment/calibration_runs.h"

/* The time of one algorithm, with one protocol and one number of segments, as a linear function of the costs.
 */
typedef struct cs_linearization {
    double intercept; /* infinite if the algorithm cannot run */
    double gradient[CS_COST_COUNT];
    uint64_t segments;                     /* 0 if the algorithm has none */
    double searched_costs[CS_COST_COUNT];  /* those for which `segments` was found */
    double simulated_costs[CS_COST_COUNT]; /* those of the last run that it was matched to */
} cs_linearization;

/* An algorithm that the library might run for a measurement. */
typedef struct cs_fit_candidate {
    size_t measurement;
    const char *algorithm; /* for the key `library` */
    cs_linearization linearizations[CS_FITTED_PROTOCOLS];
} cs_fit_candidate;

typedef struct cs_jacobian {
    cs_calibration calibration;
    CUBE_ARRAY(cs_fit_candidate) candidates; /* in the order of their measurements */
    size_t protocol_count;                   /* that have linearizations */
} cs_jacobian;

/* Discards all candidates, and linearizes those of `model`. Refuses a measurement that cannot be simulated.
 */
void cs_compute_jacobian(cs_jacobian *jacobian, const cs_model *model);

/* Simulates the model's runs whose costs have moved by enough to matter, so that the linearizations give
 * their times. One whose relative error exceeded `tolerance` gets a new gradient. Returns whether any did. */
bool cs_update_jacobian(cs_jacobian *jacobian, const cs_model *model, double tolerance);

/* A measurement's minimum linearized time over its candidates and a model's protocols. */
typedef struct cs_prediction {
    double time;
    size_t protocol;        /* that attains it */
    const double *gradient; /* with respect to that protocol's costs; nullptr if `time` is infinite */
} cs_prediction;

/* Writes one prediction for each measurement. */
void cs_predict_times(const cs_jacobian *jacobian, const cs_model *model, cs_prediction *predictions);

#endif
