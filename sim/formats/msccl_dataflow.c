#include "formats/msccl_dataflow.h"
#include "analysis/dataflow_tracker.h"

/* The dataflow tracker propagates value indices instead of data. */
typedef struct recorder {
    cube_scope *scope;
    cs_dataflow *flow;
    uint32_t *incoming, max_chunks; /* chunks, for each rank */
    bool begins_transfer;
} recorder;

static uint32_t new_value(const recorder *self, cube_rank rank, uint32_t input)
{
    *CUBE_APPEND(self->scope, self->flow->values) = (cs_chunk_value){rank, 0, input, CUBE_NONE};
    return (uint32_t)self->flow->values.count - 1;
}

static uint64_t record_input(const cs_dataflow_tracker *tracker, cube_rank rank, uint32_t block,
                             uint32_t part)
{
    const recorder *self = tracker->context;
    uint32_t chunk = block * self->flow->parts + part;
    return self->flow->inputs[(size_t)rank * self->flow->chunks + chunk] = new_value(self, rank, chunk);
}

static uint64_t record_assignment(cs_dataflow_tracker *tracker, cube_rank rank, cube_op_kind kind,
                                  uint64_t held, uint64_t incoming, bool first)
{
    recorder *self = tracker->context;
    cs_dataflow *flow = self->flow;
    self->begins_transfer |= first;
    held = cube_combines(kind) ? held : 0;
    if (!incoming)
        return held;
    if (!held && flow->values.at[incoming].rank == rank)
        return incoming;
    if (++self->incoming[rank] > self->max_chunks)
        cube_fail(self->scope, CUBE_REFUSED,
                  "GPU %u would get more than the %u chunks that its steps can move", rank, self->max_chunks);
    if (self->begins_transfer)
        *CUBE_APPEND(self->scope, flow->transfers) = (cube_range){(uint32_t)flow->assignments.count, 0};
    self->begins_transfer = false;
    flow->transfers.at[flow->transfers.count - 1].count++;
    flow->values.at[incoming].uses++;
    flow->values.at[held].uses++;
    uint32_t result = new_value(self, rank, CUBE_NONE);
    *CUBE_APPEND(self->scope, flow->assignments) =
        (cs_assignment){result, (uint32_t)incoming, (uint32_t)held};
    return result;
}

static void mark_outputs(cs_dataflow *flow, const cs_store *store, cube_rank rank)
{
    cube_range blocks = cube_outputs(flow->goal, rank);
    for (uint32_t chunk = blocks.first * flow->parts; chunk < (blocks.first + blocks.count) * flow->parts;
         chunk++) {
        uint32_t value = flow->outputs[(size_t)rank * flow->chunks + chunk] =
            (uint32_t)cs_store_get(store, rank, chunk);
        flow->values.at[value].output = chunk;
    }
}

cs_dataflow *cs_new_dataflow(cube_scope *scope, const cube_goal *goal, uint32_t parts)
{
    cs_dataflow *flow = CUBE_NEW(scope, cs_dataflow, 1);
    *flow = (cs_dataflow){goal, parts, cube_block_count(goal) * parts};
    flow->inputs = CUBE_NEW(scope, uint32_t, (size_t)goal->ranks * flow->chunks);
    flow->outputs = CUBE_NEW(scope, uint32_t, (size_t)goal->ranks * flow->chunks);
    *CUBE_APPEND(scope, flow->values) = (cs_chunk_value){CUBE_NONE, 0, CUBE_NONE, CUBE_NONE};
    return flow;
}

cs_dataflow *cs_record_dataflow(cube_scope *scope, const cs_job *job, const cube_plan *plan,
                                uint32_t max_chunks)
{
    cs_dataflow *flow = cs_new_dataflow(scope, &job->job.goal, plan->parts);
    cube_rank ranks = job->job.goal.ranks;
    recorder self = {scope, flow, CUBE_NEW(scope, uint32_t, ranks), max_chunks};

    cs_dataflow_tracker tracker = cs_make_dataflow_tracker(job, plan, CS_ADD_BITS);
    tracker.input = record_input;
    tracker.write = record_assignment;
    tracker.context = &self;
    cube_scope *run = cs_scope_child(scope);
    cs_outcome outcome;
    cs_simulate(job, plan, &tracker.observer, run, &outcome);
    if (outcome.error.status != CUBE_OK)
        cs_rethrow(scope, &outcome.error);
    for (cube_rank rank = 0; rank < ranks; rank++)
        mark_outputs(flow, &cs_get_rank_region(&tracker, rank)->store, rank);
    cs_scope_clear(run);
    return flow;
}
