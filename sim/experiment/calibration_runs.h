/* Simulating measured runs with a model's costs, through the public sweep API. */
#ifndef CS_CALIBRATION_RUNS_H
#define CS_CALIBRATION_RUNS_H

#include "experiment/calibration_model.h"

typedef struct cs_calibration {
    cube_scope *scope;
    const cube_measured *measured;
    const cube_fitter *fitter;
    unsigned batch_count;
    size_t run_count, last_batch_size;
} cs_calibration;

/* One simulation of one algorithm with one protocol's costs. */
typedef struct cs_calibration_run {
    size_t measurement;
    const char *algorithm; /* for the key `library` */
    double costs[CS_COST_COUNT];
    uint64_t segments; /* 0 leaves them to a search; then set to the row's, or 0 if it has none */
    double time;       /* the result; infinite if the run was skipped */
} cs_calibration_run;

typedef CUBE_ARRAY(cs_calibration_run) cs_calibration_batch;

/* Sets each run's `time` and `segments`. Equal runs, as of repeated measurements, are simulated once. Only a
 * batch that has every candidate can show that no run uses some key; the others `allow_unused` keys. */
void cs_simulate_batch(cs_calibration *calibration, const cs_model *model, cs_calibration_batch batch,
                       bool allow_unused);

/* Refuses the measurement of a run that was skipped, with the sweep's reason. */
[[noreturn]] void cs_refuse_skipped_run(const cs_calibration *calibration, const cs_model *model,
                                        const cs_calibration_run *run);

/* Between batches, lets the caller stop the fit. */
void cs_poll_calibration(const cs_calibration *calibration);

#endif
