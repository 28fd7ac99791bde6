/* Comparing simulated runs with measured ones, and fitting a machine's costs to the measurements. */
#ifndef CUBESIM_MACHINE_H
#define CUBESIM_MACHINE_H

#include <cubesim/measurement.h>
#include <cubesim/sweep.h>

/* Measurements, and for each the run that it stands for. */
typedef struct cube_measured {
    const cube_measurement *measurements;
    const cube_entry *runs; /* for a cube_request */
    size_t count;
    const char *const *arguments; /* without any range of sizes; NULL if there are no others */
    const char *benchmark;        /* of the first file */
    bool of_nccl, of_mpi;         /* some come from a log of that kind of library */
    bool only_ping_pongs;
    bool has_means_over_ranks;      /* a cube_request for the runs must set reports_mean_finish_time */
    const char *skipped_benchmarks; /* those that cannot be simulated, or NULL */
    /* Every file that a column names, even in a row outside the range of sizes. */
    CUBE_ARRAY(const char *) input_paths;
} cube_measured;

/* Reads `count` files. The arguments ("key=value", ending with NULL) give what a file does not say, and must
 * outlive the result. A range such as size=1KiB..1MiB keeps the measurements within it. The files are logs of
 * nccl-tests, rccl-tests, OSU, IMB or NetPIPE, or tables, of at most 64 MiB each. The keys of a table are
 * those of `registry` or, if that is NULL, the core's. */
CUBE_API cube_measured cube_read_measurements(cube_scope *scope, const char *const *paths, size_t count,
                                              const char *const *arguments, const cube_registry *registry);

/* Statistics of the absolute values of relative errors. */
typedef struct cube_errors {
    double median, percentile_90, worst;
} cube_errors;

typedef struct cube_fitter {
    const cube_registry *registry;
    unsigned jobs; /* threads; 0 for one a core */
    size_t memory; /* as for a sweep */
    /* Optional; told how many of a round's runs have been simulated. False stops the fit. */
    bool (*progress)(void *context, unsigned round, double done, double runs);
    void *context;
} cube_fitter;

typedef enum cube_cost_source {
    CUBE_FITTED,
    CUBE_UNDETERMINED, /* the measurements say little of it, so it depends on its prior */
    CUBE_GIVEN         /* as an argument */
} cube_cost_source;

typedef struct cube_fitted_cost {
    const char *name;  /* "flight", "bandwidth of dimension 1", "setup of LL" */
    const char *value; /* as a user would write it */
    cube_cost_source source;
} cube_fitted_cost;

typedef struct cube_machine {
    const char *config; /* JSON */
    CUBE_ARRAY(cube_fitted_cost) costs;
    cube_errors errors; /* on the measurements that were fitted */
    size_t runs;        /* that the fit simulated */
} cube_machine;

#define CUBE_MAX_FITTED 5000

/* Fits costs to at most CUBE_MAX_FITTED measurements, in seconds. A cost among the arguments is kept as it
 * is given. The same input gives the same machine. */
CUBE_API cube_machine cube_fit_machine(cube_scope *scope, const cube_measured *measured,
                                       const cube_fitter *fitter);

#endif
