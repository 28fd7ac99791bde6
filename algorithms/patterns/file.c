/* Traffic from a table of flows, with the columns from, to, size and perhaps start. Without starts, this is
 * MPI's alltoallv with every send posted at once. */
#include "patterns/flow_table.h"
#include "patterns/latency.h"
#include "plugin/builtin_api.h"

#include <stdlib.h>
#include <string.h>

typedef struct traffic {
    cs_latencies latencies;
    cs_table_flow *flows;           /* `to` is a rank; sorted by sender, start and line */
    size_t *first_flow, *next_flow; /* indices, for each sender */
} traffic;

static void check_job(const cube_job *job)
{
    const cs_flow_table *table = cube_load(job->point, "flows", cs_read_flow_table);
    const char *mismatch_location = job->seconds ? table->bare_start_location : table->unit_start_location;
    if (mismatch_location)
        cube_fail(
            job->scope, CUBE_REFUSED, "%s: %s", mismatch_location,
            job->seconds
                ? "this start has no unit, but the run's times have; add one, or head the column start (us)"
                : "this start has a unit, so the run's times need one, as in beta=2us bandwidth=50GB/s");
    cube_release(job->scope, cs_resolve_ranks(job, table->endpoints.at, table->endpoints.count));
}

/* Posts the flows that start now, and waits for the next. */
static void post_step(const cube_plan *plan, cube_step *step)
{
    traffic *self = plan->data;
    size_t *next = &self->next_flow[step->rank];
    size_t end = self->first_flow[step->rank + 1];
    if (*next == end) {
        cube_end(step);
        return;
    }
    double now = step->index ? self->flows[*next].start : 0;
    for (; *next < end && self->flows[*next].start == now; ++*next)
        cs_post_measured(&self->latencies, step, self->flows[*next].to, self->flows[*next].packets);
    if (*next < end)
        cube_compute(step, self->flows[*next].start - now);
}

static void reset_traffic(const cube_plan *plan)
{
    traffic *self = plan->data;
    cs_reset_latencies(&self->latencies);
    memcpy(self->next_flow, self->first_flow, plan->ranks * sizeof *self->next_flow);
}

/* Among one sender's flows, `from` holds the row index, so that ties keep its order. */
static int compare_starts(const void *left, const void *right)
{
    const cs_table_flow *a = left;
    const cs_table_flow *b = right;
    return a->start != b->start ? CUBE_COMPARE(a->start, b->start) : CUBE_COMPARE(a->from, b->from);
}

static void sort_by_sender(traffic *self, const cs_flow_table *table, const cube_rank *endpoint_ranks,
                           cube_rank rank_count)
{
    const cs_table_flow *end = table->flows.at + table->flows.count;
    for (const cs_table_flow *flow = table->flows.at; flow < end; flow++)
        self->first_flow[endpoint_ranks[flow->from] + 1] +=
            endpoint_ranks[flow->from] != endpoint_ranks[flow->to];
    for (cube_rank rank = 0; rank < rank_count; rank++) {
        self->next_flow[rank] = self->first_flow[rank];
        self->first_flow[rank + 1] += self->first_flow[rank];
    }
    for (const cs_table_flow *flow = table->flows.at; flow < end; flow++)
        if (endpoint_ranks[flow->from] != endpoint_ranks[flow->to])
            self->flows[self->next_flow[endpoint_ranks[flow->from]]++] = (cs_table_flow){
                (uint32_t)(flow - table->flows.at), endpoint_ranks[flow->to], flow->packets, flow->start};
    for (cube_rank rank = 0; (table->unit_start_location || table->bare_start_location) && rank < rank_count;
         rank++)
        qsort(self->flows + self->first_flow[rank], self->first_flow[rank + 1] - self->first_flow[rank],
              sizeof(cs_table_flow), compare_starts);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_scope *scope = job->scope;
    const cs_flow_table *table = cube_load(job->point, "flows", cs_read_flow_table);
    traffic *self = plan->data = CUBE_NEW(scope, traffic, 1);
    self->flows = CUBE_NEW(scope, cs_table_flow, table->flows.count);
    self->first_flow = CUBE_NEW(scope, size_t, (size_t)plan->ranks + 1);
    self->next_flow = CUBE_NEW(scope, size_t, plan->ranks);
    sort_by_sender(self, table, cs_resolve_ranks(job, table->endpoints.at, table->endpoints.count),
                   plan->ranks);
    cs_measure_latencies(job, plan, (double)table->flows.count);
    plan->step = post_step;
    plan->start = reset_traffic;
    plan->per_nanosecond =
        table->unit_start_location || table->bare_start_location ? (uint32_t)table->tick_count : 0;
    plan->irregular = !table->tick_count;
}

static const cube_key keys[] = {
    {"flows", CUBE_KEY_FILE, .help = "a table with the columns from, to, size and perhaps start",
     .required = true, .defines_job = true},
    {},
};

const cube_algorithm cs_pattern_file = {
    .name = "pattern/file",
    .summary = "the flows that a table lists; also MPI's alltoallv",
    .keys = keys,
    .traits = CUBE_MEASURES_LATENCY | CUBE_UNSIZED,
    .check = check_job,
    .plan = build_plan,
};
