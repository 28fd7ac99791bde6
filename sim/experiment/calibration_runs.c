#include "experiment/calibration_runs.h"
#include "experiment/key_list.h"
#include "util/map.h"
#include "util/scope.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct row_collector {
    const cs_calibration *calibration;
    cs_calibration_batch batch;
    size_t row_count;
    cube_error failure; /* of a run whose status is neither ok nor skipped */
} row_collector;

static void add_cost_keys(cube_scope *scope, cs_key_list *keys, const double *costs, size_t level_count)
{
    static const char *const names[] = {[CS_FIT_SETUP] = "setup",       [CS_FIT_GAMMA] = "gamma",
                                        [CS_FIT_OVERHEAD] = "overhead", [CS_FIT_BETA] = "beta",
                                        [CS_FIT_FLIGHT] = "flight",     [CS_FIT_MU] = "mu"};
    for (size_t cost = 0; cost < CUBE_COUNT(names); cost++)
        if (names[cost])
            cs_add_key(scope, keys, cube_format(scope, "%s=%.7gs", names[cost], costs[cost]));
    if (costs[CS_FIT_COPY] > 0)
        cs_add_key(scope, keys, cube_format(scope, "copy_bandwidth=%.7gB/s", 1 / costs[CS_FIT_COPY]));
    const char *links = "";
    for (size_t level = 1; level < level_count; level++)
        links = cube_format(
            scope, "%s%s{\"dimension\":%zu,\"optional\":true,\"flight\":\"%.7gs\",\"mu\":\"%.7gs\"}", links,
            *links ? "," : "", level, costs[CS_FIT_FLIGHT + level], costs[CS_FIT_MU + level]);
    if (*links)
        cs_add_key(scope, keys, cube_format(scope, "links=[%s]", links));
}

/* The library has only the run's algorithm and no protocols, so nothing but `segments` can be searched. */
static cube_entry build_entry(cube_scope *scope, const cube_measured *measured, const cs_model *model,
                              const cs_calibration_run *run)
{
    const cube_entry *measured_run = &measured->runs[run->measurement];
    cs_key_list keys = {};
    add_cost_keys(scope, &keys, run->costs, model->level_count);
    cs_add_key(scope, &keys, cube_format(scope, "library=%s", run->algorithm));
    cs_add_key(scope, &keys, "verify=never");
    for (const char *const *key = measured_run->keys; *key; key++)
        if (!cs_is_cost_key(*key))
            cs_add_key(scope, &keys, *key);
    cs_add_key(scope, &keys, cube_format(scope, "switching=%s", model->switching));
    if (run->segments)
        cs_add_key(scope, &keys, cube_format(scope, "segments=%" PRIu64, run->segments));
    return (cube_entry){measured_run->location, keys.at};
}

static bool collect_row(void *context, const cube_row *row)
{
    row_collector *self = context;
    const cube_measured *measured = self->calibration->measured;
    cs_calibration_run *run = &self->batch.at[self->row_count++];
    double time = cube_row_number(row, cube_get_compared_column(&measured->measurements[run->measurement]));
    double segments = cube_row_number(row, "segments");
    run->time = isnan(time) ? INFINITY : time;
    run->segments = segments >= 1 ? (uint64_t)segments : 0;
    if (isnan(time) && strcmp(cube_row_text(row, "status"), "skipped") != 0) {
        cs_set_error(&self->failure, CUBE_ERROR, "%s: %s", measured->runs[run->measurement].location,
                     cube_row_text(row, "note"));
        return false;
    }
    return true;
}

static bool report_progress(const cs_calibration *calibration, double finished_count)
{
    const cube_fitter *fitter = calibration->fitter;
    return !fitter->progress || fitter->progress(fitter->context, calibration->batch_count, finished_count,
                                                 (double)calibration->last_batch_size);
}

static bool report_sweep_progress(void *context, double finished_count)
{
    return report_progress(((const row_collector *)context)->calibration, finished_count);
}

void cs_poll_calibration(const cs_calibration *calibration)
{
    if (!report_progress(calibration, (double)calibration->last_batch_size))
        cube_fail(calibration->scope, CUBE_STOPPED, "stopped");
}

static void free_sweep(void *sweep)
{
    cube_sweep_free(sweep);
}

static void run_sweep(cube_scope *scope, cs_calibration *calibration, const cs_model *model,
                      cs_calibration_batch batch, bool allow_unused)
{
    cube_entry *entries = CUBE_NEW(scope, cube_entry, batch.count);
    for (size_t i = 0; i < batch.count; i++)
        entries[i] = build_entry(scope, calibration->measured, model, &batch.at[i]);
    cube_request request = {.memory = calibration->fitter->memory,
                            .entries = entries,
                            .entry_count = batch.count,
                            .allow_unused = allow_unused,
                            .reports_mean_finish_time = calibration->measured->has_means_over_ranks};
    cube_error error;
    cube_sweep *sweep = cube_sweep_new(calibration->fitter->registry, &request, &error);
    if (!sweep)
        cs_rethrow(scope, &error);
    cube_defer(scope, free_sweep, sweep);
    calibration->batch_count++;
    calibration->run_count += calibration->last_batch_size = batch.count;
    row_collector collector = {calibration, batch};
    if (!cube_sweep_run(
            sweep, &(cube_runner){collect_row, report_sweep_progress, &collector, calibration->fitter->jobs},
            &error))
        cs_rethrow(scope, collector.failure.status == CUBE_ERROR ? &collector.failure : &error);
}

/* Covers all that a run's result depends on within one batch. */
static uint64_t digest_run(const cube_measured *measured, const cs_calibration_run *run)
{
    const char *column = cube_get_compared_column(&measured->measurements[run->measurement]);
    uint64_t digest = cube_digest(0, column, strlen(column) + 1);
    digest = cube_digest(digest, run->algorithm, strlen(run->algorithm) + 1);
    for (const char *const *key = measured->runs[run->measurement].keys; *key; key++)
        digest = cube_digest(digest, *key, strlen(*key) + 1);
    digest = cube_digest(digest, run->costs, sizeof run->costs);
    return cube_digest(digest, &run->segments, sizeof run->segments) >> 1;
}

void cs_simulate_batch(cs_calibration *calibration, const cs_model *model, cs_calibration_batch batch,
                       bool allow_unused)
{
    if (!batch.count)
        return;
    cube_scope *scope = cs_scope_child(calibration->scope);
    cs_calibration_batch distinct_runs = {CUBE_NEW(scope, cs_calibration_run, batch.count), 0, batch.count};
    cs_map numbers = {}; /* from a digest to an index in `distinct_runs`, plus 1 */
    size_t *indices = CUBE_NEW(scope, size_t, batch.count);
    for (size_t i = 0; i < batch.count; i++) {
        uint64_t *number = cs_map_at(scope, &numbers, digest_run(calibration->measured, &batch.at[i]));
        if (!*number) {
            distinct_runs.at[distinct_runs.count++] = batch.at[i];
            *number = distinct_runs.count;
        }
        indices[i] = *number - 1;
    }
    run_sweep(scope, calibration, model, distinct_runs, allow_unused);
    for (size_t i = 0; i < batch.count; i++) {
        batch.at[i].time = distinct_runs.at[indices[i]].time;
        batch.at[i].segments = distinct_runs.at[indices[i]].segments;
    }
    cs_scope_clear(scope);
}

void cs_refuse_skipped_run(const cs_calibration *calibration, const cs_model *model,
                           const cs_calibration_run *run)
{
    cube_entry entry = build_entry(calibration->scope, calibration->measured, model, run);
    cube_error error;
    cube_sweep *sweep =
        cube_sweep_new(calibration->fitter->registry,
                       &(cube_request){.entries = &entry, .entry_count = 1, .allow_unused = true}, &error);
    const char *reason = sweep ? "its run is skipped" : error.message;
    cube_sweep_free(sweep);
    cube_fail(calibration->scope, CUBE_REFUSED, "%s: this cannot be simulated: %s", entry.location, reason);
}
