/* Runs all ranks' lanes without time or data, until none can advance. */
#include "rendezvous.h"
#include "util/string_table.h"

/* The messages of one source, destination and tag, which match in order. */
typedef struct channel {
    uint64_t posted_counts[2]; /* receives, then sends */
} channel;

/* An operation that keeps its step open until the other side has posted `required_count`. */
typedef struct blocking_op {
    uint32_t channel;
    bool is_send;
    uint64_t required_count;
} blocking_op;

typedef struct lane {
    uint32_t index;
    bool is_open, has_ended;
    CUBE_ARRAY(blocking_op) blocking_ops;
    CUBE_ARRAY(cube_op) lane_waits;
} lane;

typedef struct dry_run {
    const cube_job *job;
    const cube_plan *plan;
    cube_step *step;
    cs_string_table *channel_indices;
    CUBE_ARRAY(channel) channels;
} dry_run;

static void post_message(dry_run *self, lane *current_lane, const cube_op *op)
{
    cube_scope *scope = self->job->scope;
    const cube_step *step = self->step;
    bool is_send = op->kind == CUBE_SEND;
    uint32_t key[] = {is_send ? step->rank : op->peer, is_send ? op->peer : step->rank, op->tag};
    uint32_t index = cs_intern_string(self->channel_indices, (const char *)key, sizeof key);
    if (index == self->channels.count)
        *CUBE_APPEND(scope, self->channels) = (channel){};
    uint64_t count = ++self->channels.at[index].posted_counts[is_send];
    if (!is_send || step->waits_for_sends || !cube_is_buffered(self->job, op->data.packets))
        *CUBE_APPEND(scope, current_lane->blocking_ops) = (blocking_op){index, is_send, count};
}

static void post_step(dry_run *self, lane *current_lane, cube_rank rank, uint32_t lane_index)
{
    current_lane->is_open = cube_ask(self->plan, self->step, rank, lane_index, current_lane->index);
    current_lane->has_ended = !current_lane->is_open;
    current_lane->blocking_ops.count = current_lane->lane_waits.count = 0;
    for (size_t i = 0; current_lane->is_open && i < self->step->ops.count; i++) {
        const cube_op *op = &self->step->ops.at[i];
        if (cube_is_message(op->kind))
            post_message(self, current_lane, op);
        else if (op->kind == CUBE_WAIT)
            *CUBE_APPEND(self->job->scope, current_lane->lane_waits) = *op;
    }
}

static bool is_step_complete(const dry_run *self, const lane *rank_lanes, const lane *current_lane)
{
    for (size_t i = 0; i < current_lane->blocking_ops.count; i++) {
        const blocking_op *op = &current_lane->blocking_ops.at[i];
        if (self->channels.at[op->channel].posted_counts[!op->is_send] < op->required_count)
            return false;
    }
    for (size_t i = 0; i < current_lane->lane_waits.count; i++) {
        const cube_op *op = &current_lane->lane_waits.at[i];
        if (!rank_lanes[op->peer].has_ended && rank_lanes[op->peer].index < op->tag)
            return false;
    }
    return true;
}

/* True if the lane posted or finished a step. */
static bool advance_lane(dry_run *self, lane *rank_lanes, cube_rank rank, uint32_t lane_index)
{
    lane *current_lane = &rank_lanes[lane_index];
    bool has_advanced = false;
    for (; !current_lane->has_ended; has_advanced = true) {
        if (!current_lane->is_open) {
            post_step(self, current_lane, rank, lane_index);
        } else if (is_step_complete(self, rank_lanes, current_lane)) {
            current_lane->is_open = false;
            current_lane->index++;
        } else {
            break;
        }
    }
    return has_advanced;
}

bool cli_can_wait_for_sends(const cube_job *job, const cube_plan *plan)
{
    if (plan->start || plan->any_source || plan->any_tag)
        return false;
    dry_run self = {job, plan, cube_step_new(job, plan, false), cs_create_string_table(job->scope)};
    self.channels.at = cube_grow(job->scope, nullptr, &self.channels.capacity, 1, sizeof(channel));
    lane **lanes = CUBE_NEW(job->scope, lane *, plan->ranks);
    for (cube_rank rank = 0; rank < plan->ranks; rank++)
        lanes[rank] = CUBE_NEW(job->scope, lane, cube_lanes_of(plan, rank));
    bool have_all_ended = false;
    for (bool has_advanced = true; has_advanced && !have_all_ended;) {
        has_advanced = false;
        have_all_ended = true;
        for (cube_rank rank = 0; rank < plan->ranks; rank++) {
            for (uint32_t i = 0; i < cube_lanes_of(plan, rank); i++) {
                has_advanced |= advance_lane(&self, lanes[rank], rank, i);
                have_all_ended &= lanes[rank][i].has_ended;
            }
        }
    }
    return have_all_ended;
}
