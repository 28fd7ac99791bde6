/* Fitting a machine: which models are tried, and which is kept. */
#include "experiment/calibration_config.h"
#include "experiment/error_summary.h"
#include "experiment/key_list.h"
#include "experiment/least_squares.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* Another library or switching than the likeliest must reduce the misfit to this fraction to be selected. */
constexpr double REQUIRED_MISFIT_RATIO = 0.7;
/* The maximum relative error of a linearization against its simulated run. */
constexpr double MAX_TOLERANCE = 0.01;
/* The measurements may come from a simulation. Below this median error the fit searches for costs that
 * reproduce them exactly, and below this misfit it has found them. */
constexpr double NEAR_EXACT_ERROR = 0.02;
constexpr double EXACT_MISFIT = 0.001;
constexpr unsigned MAX_ROUNDS = 4;
constexpr unsigned MAX_EXACT_ROUNDS = 10;
constexpr unsigned RESTART_COUNT = 24;
/* Any model fits fewer measurements than this, so they cannot select one. */
constexpr size_t MIN_MEASUREMENTS_TO_SELECT = 10;

typedef struct fit_result {
    cs_model model;
    double misfit;
    cube_errors errors;
} fit_result;

static fit_result evaluate_model(const cs_jacobian *jacobian, const cs_model *model)
{
    const cube_measured *measured = jacobian->calibration.measured;
    double *errors = CUBE_NEW(jacobian->calibration.scope, double, measured->count);
    cs_prediction *predictions = CUBE_NEW(jacobian->calibration.scope, cs_prediction, measured->count);
    cs_predict_times(jacobian, model, predictions);
    for (size_t i = 0; i < measured->count; i++)
        errors[i] = predictions[i].time / measured->measurements[i].time - 1;
    fit_result current = {*model, cs_compute_misfit(jacobian, model),
                          cs_summarise_errors(jacobian->calibration.scope, errors, measured->count)};
    cube_release(jacobian->calibration.scope, predictions);
    cube_release(jacobian->calibration.scope, errors);
    return current;
}

/* The dimensions that have costs of their own: none without switches. */
static size_t count_levels(const cube_measured *measured)
{
    unsigned level_mask = 0;
    for (size_t i = 0; i < measured->count; i++)
        level_mask |= cs_get_switched_levels(&measured->runs[i]);
    return cube_log2_up(level_mask + 1);
}

/* Solves and simulates in turn, until the Jacobian is valid at the solution. `prior_scale` weights the
 * priors. */
static fit_result refine_model(cs_jacobian *jacobian, cs_model model, double prior_scale)
{
    fit_result best = {.misfit = INFINITY};
    for (unsigned round = 1;; round++) {
        cs_solve_least_squares(jacobian, &model, round <= 2 ? RESTART_COUNT : 0, prior_scale);
        double tolerance = fmax(1e-5, fmin(MAX_TOLERANCE, cs_compute_misfit(jacobian, &model) / 2));
        bool was_stale = cs_update_jacobian(jacobian, &model, tolerance);
        fit_result current = evaluate_model(jacobian, &model);
        /* Near an exact fit each round also weakens the priors, and so reduces the misfit. */
        bool is_converging =
            current.misfit < 0.7 * best.misfit && current.misfit < NEAR_EXACT_ERROR && current.misfit > 1e-5;
        best = current.misfit < best.misfit ? current : best;
        if (round >= (is_converging ? MAX_EXACT_ROUNDS : was_stale ? MAX_ROUNDS : 1))
            return best;
    }
}

static fit_result fit_model(cs_jacobian *jacobian, cs_model model)
{
    cs_compute_jacobian(jacobian, &model);
    fit_result single_protocol = refine_model(jacobian, model, 1);
    if (cs_find_key_value(jacobian->calibration.measured->arguments, "protocols"))
        return single_protocol;
    cs_add_protocols(&single_protocol.model);
    return refine_model(jacobian, single_protocol.model, 1);
}

/* One protocol, and weak priors. Beta starts as all the latency, and stays so unless `fits_all_costs`. */
static fit_result fit_exactly(cs_jacobian *jacobian, const cs_model *initial, bool fits_all_costs)
{
    constexpr size_t EXTRA_COST_COUNT = 3; /* the first so many of these */
    static const size_t optional_costs[] = {CS_FIT_COPY,  CS_FIT_OVERHEAD, CS_FIT_FLIGHT,
                                            CS_FIT_GAMMA, CS_FIT_SETUP,    CS_FIT_BETA};
    cs_model model = cs_create_model(jacobian->calibration.scope, &cs_mpi_priors,
                                     count_levels(jacobian->calibration.measured),
                                     jacobian->calibration.measured->arguments);
    model.algorithms = initial->algorithms;
    model.switching = initial->switching;
    for (size_t cost = CS_FIT_MU; cost < CS_FIT_MU + model.level_count; cost++)
        model.values[cost] = initial->values[cost];
    if (!model.is_given[CS_FIT_BETA])
        model.values[CS_FIT_BETA] = 1e-6;
    for (size_t i = 0; i < EXTRA_COST_COUNT; i++)
        if (!model.is_given[optional_costs[i]])
            model.values[optional_costs[i]] = fits_all_costs ? model.values[optional_costs[i]] / 10 : 0;
    cs_compute_jacobian(jacobian, &model);
    fit_result best = refine_model(jacobian, model, 0.01);
    /* Least squares takes the costs that the runs did not have only towards 0. */
    for (size_t i = 0; i < CUBE_COUNT(optional_costs); i++) {
        cs_model reduced = best.model;
        reduced.values[optional_costs[i]] = 0;
        if (cs_is_free(&best.model, optional_costs[i]) &&
            cs_compute_misfit(jacobian, &reduced) < best.misfit + 1e-4)
            best.model = reduced;
    }
    return best;
}

static void check_input(cube_scope *scope, const cube_measured *measured)
{
    if (measured->count > CUBE_MAX_FITTED)
        cube_fail(scope, CUBE_REFUSED,
                  "%zu measurements are more than a fit's limit of %d; give fewer files, or a "
                  "range such as size=1MiB..1GiB",
                  measured->count, CUBE_MAX_FITTED);
    static const char *const derived_keys[] = {"links", "protocol", "node_bandwidth", "total_bandwidth"};
    const char *protocols = cs_find_key_value(measured->arguments, "protocols");
    if (protocols && strcmp(protocols, "[]") != 0)
        cube_fail(scope, CUBE_REFUSED,
                  "argument: a fit finds the protocols itself; protocols=[] asks for none");
    for (size_t i = 0; i < measured->count; i++) {
        const cube_entry *run = &measured->runs[i];
        if (!measured->measurements[i].seconds)
            cube_fail(scope, CUBE_REFUSED,
                      "%s: a machine's times need a unit; head the column as in: measured (us)",
                      run->location);
        for (const char *const *key = measured->measurements[i].keys; *key; key++)
            if (cs_is_cost_key(*key))
                cube_fail(scope, CUBE_REFUSED,
                          "%s: %.80s: a fit finds the costs, so its table has none; give one that "
                          "you know as an argument",
                          run->location, *key);
        for (size_t key = 0; key < CUBE_COUNT(derived_keys); key++)
            if (cs_find_key_value(run->keys, derived_keys[key]))
                cube_fail(scope, CUBE_REFUSED,
                          "%s cannot be given to a fit, which finds each link's costs; edit the "
                          "machine file afterwards",
                          derived_keys[key]);
    }
}

/* The models worth trying, the likeliest first. A table does not say whose collectives it measured. */
static size_t list_models(cube_scope *scope, const cube_measured *measured, cs_model *models)
{
    bool has_switches = true;
    bool has_bare_collective = false;
    for (const cube_entry *run = measured->runs; run < measured->runs + measured->count; run++) {
        const char *algorithm = cs_find_key_value(run->keys, "algorithm");
        has_switches &= cs_get_switched_levels(run) != 0;
        has_bare_collective |= algorithm && !strchr(algorithm, '/');
    }
    const char *const *arguments = measured->arguments;
    const char *switching = cs_find_key_value(arguments, "switching");
    bool is_library_known = measured->of_nccl || measured->of_mpi || measured->only_ping_pongs;
    bool is_nccl = measured->of_nccl || (!is_library_known && has_switches);
    size_t count = 0;
    models[count++] =
        cs_create_model(scope, is_nccl ? &cs_nccl_priors : &cs_mpi_priors, count_levels(measured), arguments);
    if (is_nccl && !is_library_known && !(has_bare_collective && cs_find_key_value(arguments, "library")))
        models[count++] = cs_create_model(scope, &cs_mpi_priors, count_levels(measured), arguments);
    const char *ports = cs_find_key_value(arguments, "ports");
    bool has_one_port = ports && cs_is_same_name(ports, "one");
    for (size_t i = 0; i < count; i++)
        models[i].switching = switching ? switching : has_one_port ? "store-and-forward" : "flow";
    if (!switching && !has_one_port && !count_levels(measured) && !is_library_known) {
        models[count] = models[0];
        models[count++].switching = "store-and-forward";
    }
    return count;
}

cube_machine cube_fit_machine(cube_scope *scope, const cube_measured *measured, const cube_fitter *fitter)
{
    check_input(scope, measured);
    cs_jacobian jacobian = {{scope, measured, fitter}};
    cs_model models[3];
    size_t count = list_models(scope, measured, models);
    fit_result best = fit_model(&jacobian, models[0]);
    bool can_select = measured->count >= MIN_MEASUREMENTS_TO_SELECT;
    for (size_t i = 1; can_select && i < count && best.misfit > NEAR_EXACT_ERROR; i++) {
        fit_result other = fit_model(&jacobian, models[i]);
        best = other.misfit < REQUIRED_MISFIT_RATIO * best.misfit ? other : best;
    }
    bool may_be_exact = can_select && best.errors.median < NEAR_EXACT_ERROR;
    for (size_t i = 0; may_be_exact && i < 2 * count; i++) {
        cs_model initial = best.model;
        initial.algorithms = models[i % count].algorithms;
        initial.switching = models[i % count].switching;
        fit_result exact = fit_exactly(&jacobian, &initial, i >= count);
        may_be_exact = exact.misfit >= EXACT_MISFIT;
        best = may_be_exact ? best : exact;
    }
    cube_machine machine = {.errors = best.errors, .runs = jacobian.calibration.run_count};
    cs_describe_machine(scope, &best.model, measured->arguments, &machine);
    return machine;
}
