#include "config/point_observer.h"
#include "experiment/rows.h"
#include "experiment/sweep_task.h"
#include "formats/msccl_export.h"
#include "output/explain.h"
#include "output/export_dot.h"
#include "output/export_goal.h"
#include "output/export_html.h"
#include "output/export_network.h"
#include "output/export_svg.h"
#include "output/export_trace.h"
#include "output/report_columns.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* A limit of 0 is none. */
static const struct format {
    const char *name;
    void (*write)(cs_inspection *run);
    cube_rank max_ranks_with_blocks; /* the ranks up to which it names blocks */
    uint64_t max_nodes, max_switches, max_edges, max_rounds, max_hops;
} formats[] = {
    [CUBE_EXPLANATION] = {"explain", cs_write_explanation, 64},
    [CUBE_TRACE] = {"export trace", cs_write_trace},
    [CUBE_DOT] = {"export dot", cs_write_dot, .max_edges = 100000},
    [CUBE_GOAL_TEXT] = {"export goal", cs_write_goal},
    [CUBE_MSCCL_XML] = {"export msccl"},
    [CUBE_SVG] = {"export svg", cs_write_svg, 64, 64, 128, 4096, 128, 100000},
    [CUBE_HTML] = {"export html", cs_write_html, 1024, 1024, 1024, 40000, 0, 300000},
    [CUBE_NETWORK_SVG] = {"export network", cs_write_network, 0, 1024, 1024, 40000},
};

typedef struct request {
    cube_sweep *sweep;
    const cube_exporter *exporter;
    size_t task;
    cube_plan_user *use;
    void *context;
} request;

static cube_point *prepare_task(cube_scope *scope, const cube_sweep *sweep, size_t task, cs_result *result)
{
    if (sweep->list.chooses || task >= sweep->list.points.count)
        cube_fail(scope, CUBE_REFUSED, "there is no such point to look into");
    cs_notify_task_started(scope, &sweep->list, task);
    cube_point *point = cs_point_at(&sweep->list, sweep->list.points.at[task], scope);
    if (!cs_prepare_point(result, point))
        cs_rethrow(scope, &result->error);
    return point;
}

static void prepare_fastest(cube_scope *scope, cs_result *result)
{
    if (!cs_prepare_fastest(result))
        cs_rethrow(scope, &result->error);
}

/* Names the first key in which two rows differ. */
[[noreturn]] static void refuse_sweep(cube_scope *scope, const cube_sweep *sweep, const char **first,
                                      const char **second)
{
    const char *advice = "give each key one value";
    for (size_t i = sweep->columns.keys; i-- > 0;)
        if (sweep->columns.at[i].values > 1 && strcmp(first[i], second[i]) != 0)
            advice =
                *first[i] && !strpbrk(first[i], "=;")
                    ? cube_format(scope, "choose one value of %s, as in '%s=%.80s'",
                                  sweep->columns.at[i].name, sweep->columns.at[i].name,
                                  cube_readable(&(cube_row){&sweep->columns, first},
                                                sweep->columns.at[i].name, (char[CUBE_READABLE_SIZE]){0}))
                    : cube_format(scope, "choose one value of %s", sweep->columns.at[i].name);
    cube_fail(scope, CUBE_REFUSED, "this command takes one run, but the input is a sweep; %s", advice);
}

/* The one task that gives a row. */
static size_t find_only_task(cube_scope *scope, const cube_sweep *sweep)
{
    size_t found = SIZE_MAX;
    cube_scope *work = cs_scope_child(scope);
    for (size_t i = 0; i < cube_sweep_tasks(sweep); i++) {
        cs_sweep_task task = {.sweep = sweep, .index = i, .keys_only = true};
        cs_run_sweep_task(work, &task);
        if (task.cells && found != SIZE_MAX) {
            cs_sweep_task first = {.sweep = sweep, .index = found, .keys_only = true};
            cs_run_sweep_task(work, &first);
            refuse_sweep(scope, sweep, first.cells, task.cells);
        }
        found = task.cells ? i : found;
        cs_scope_clear(work);
    }
    return found;
}

static bool poll_export(void *context, double done)
{
    const cube_exporter *exporter = ((const request *)context)->exporter;
    return !exporter->progress || exporter->progress(exporter->context, done);
}

static void check_written(cube_scope *scope, FILE *out)
{
    if (!out || fflush(out) != 0 || ferror(out))
        cube_fail(scope, CUBE_ERROR, "cannot write the results: %s", strerror(errno));
}

/* It needs no trace, but only a plan that ran well. */
static void export_msccl(const cs_inspection *run, const cube_exporter *exporter, const cs_job *job,
                         const cube_plan *plan)
{
    const char *status = cube_row_text(&run->row, "status");
    if (strcmp(status, "ok") != 0)
        cube_fail(run->scope, CUBE_ERROR, "%s: %s", status, cube_row_text(&run->row, "note"));
    const cube_columns *columns = run->row.columns;
    bool is_in_bytes = columns->at[cs_find_column(columns, "size")].kind == CUBE_COLUMN_BYTES;
    cs_msccl_export file =
        cs_export_msccl(run->scope, job, plan, cube_row_number(&run->row, "time"), is_in_bytes);
    FILE *out = exporter->open(exporter->context);
    if (out)
        fputs(file.text, out);
    check_written(run->scope, out);
    if (exporter->remark)
        exporter->remark(exporter->context, file.summary);
}

static void check_limit(cube_scope *scope, const struct format *format, uint64_t count, uint64_t limit,
                        const char *things)
{
    if (limit && count > limit)
        cube_fail(
            scope, CUBE_REFUSED, "%s draws up to a limit of %" PRIu64 " %s, and this run has %" PRIu64 "; %s",
            format->name, limit, things, count,
            format == &formats[CUBE_SVG] ? "export html shows larger ones" : "export trace has no limit");
}

/* Works out from the trace what the writers need. */
static void analyse_trace(cs_inspection *run, const struct format *format)
{
    const cube_error *ending = &run->trace.outcome.error;
    /* A schedule that stopped part of the way would not be the algorithm. */
    if (ending->status > CUBE_ERROR || (ending->status != CUBE_OK && format->write == cs_write_goal))
        cs_rethrow(run->scope, ending);
    if (format->write == cs_write_goal)
        return;
    run->rounds = cs_find_rounds(&run->trace);
    check_limit(run->scope, format, run->rounds.count, format->max_rounds, "rounds");
    if (!run->contents.omission_reason)
        run->contents = cs_find_contents(&run->trace, &run->rounds);
    if (!run->contents.omission_reason)
        run->namer = cs_namer_new(run->scope, run->trace.job, &run->contents);
}

static void write_run(cs_inspection *run, const cube_exporter *exporter)
{
    run->labels = CUBE_NEW(run->scope, const char *, cube_vertices(run->trace.job->job.graph));
    run->out = exporter->open(exporter->context);
    if (run->out)
        formats[exporter->format].write(run);
    check_written(run->scope, run->out);
}

static void export_run(cube_scope *scope, void *context)
{
    request *arguments = context;
    cube_sweep *sweep = arguments->sweep;
    const cube_exporter *exporter = arguments->exporter;
    const struct format *format = &formats[exporter->format];
    scope->budget = &sweep->budget;
    scope->poll_callback = (cs_poll_callback){poll_export, arguments};
    cs_result result;
    cube_point *point = prepare_task(scope, sweep, find_only_task(scope, sweep), &result);
    const cs_job *job = result.program->job;
    check_limit(scope, format, job->job.graph->nodes, format->max_nodes, "nodes");
    check_limit(scope, format, job->job.graph->switches, format->max_switches, "switches");
    check_limit(scope, format, job->job.graph->edges, format->max_edges, "edges");
    cs_inspection run = {
        scope, {&sweep->columns}, {.scope = cs_scope_child(scope), .job = job, .max_hops = format->max_hops}};
    if (exporter->format == CUBE_NETWORK_SVG) {
        run.row.cells = cs_format_row(sweep, point, &result);
        run.trace.job =
            cs_plan_repeat(scope, result.program, 0, &run.trace.plan); /* which draws the failures */
        write_run(&run, exporter);
        return;
    }
    prepare_fastest(scope, &result);
    job = result.program->job;
    bool is_msccl = exporter->format == CUBE_MSCCL_XML;
    if (is_msccl)
        cs_check_msccl_job(scope, &job->job);
    run.contents.omission_reason = cs_get_omission_reason(job, format->max_ranks_with_blocks);
    run.trace.keeps_slices = !run.contents.omission_reason;
    cs_planned_job planned = cs_inspect_point(&result, is_msccl ? nullptr : &run.trace);
    cube_status status = result.error.status;
    bool is_unfinished = status == CUBE_STOPPED || status == CUBE_NO_MEMORY || status == CUBE_REFUSED;
    if (!planned.plan || is_unfinished || (!is_msccl && !run.trace.latest))
        cs_rethrow(scope, &result.error);
    run.row.cells = cs_format_row(sweep, point, &result);
    if (is_msccl) {
        export_msccl(&run, exporter, planned.job, planned.plan);
        return;
    }
    analyse_trace(&run, format);
    write_run(&run, exporter);
    if (cube_row_failed(&run.row))
        cube_fail(scope, CUBE_ERROR, "%s: %s", cube_row_text(&run.row, "status"),
                  *cube_row_text(&run.row, "note") ? cube_row_text(&run.row, "note")
                                                   : "not what was predicted or expected");
}

bool cube_sweep_export(cube_sweep *sweep, const cube_exporter *exporter, cube_error *error)
{
    bool is_exported = cube_try(export_run, &(request){.sweep = sweep, .exporter = exporter}, error);
    cs_notify_points_finished(sweep->list.registry);
    return is_exported;
}

static void pass_plan(cube_scope *scope, void *context)
{
    request *arguments = context;
    scope->budget = &arguments->sweep->budget;
    cs_result result;
    prepare_task(scope, arguments->sweep, arguments->task, &result);
    prepare_fastest(scope, &result);
    const cube_plan *plan;
    const cs_job *job = cs_plan_repeat(scope, result.program, 0, &plan);
    arguments->use(arguments->context, &job->job, plan);
}

bool cube_sweep_plan(cube_sweep *sweep, size_t task, cube_plan_user *use, void *context, cube_error *error)
{
    bool is_planned =
        cube_try(pass_plan, &(request){.sweep = sweep, .task = task, .use = use, .context = context}, error);
    cs_notify_points_finished(sweep->list.registry);
    return is_planned;
}
