/* GOAL, the schedule language of LogGOPSim: replaying a file's lanes. */
#include "schedule/goal_lanes.h"

typedef struct replay {
    const cs_goal_file *goal;
    double per_unit; /* nanoseconds in the run's unit of time */
} replay;

static uint32_t count_lanes(const cube_plan *plan, cube_rank rank)
{
    return ((const replay *)plan->data)->goal->lanes[rank].count;
}

static inline void post_op(const replay *self, cube_step *step, const cs_goal_op *op)
{
    if (op->kind == CS_GOAL_WAIT)
        cube_wait(step, op->peer, op->tag);
    else if (op->kind == CS_GOAL_TURN)
        cube_take_turn(step, op->peer, op->nanoseconds / self->per_unit);
    else if (op->kind == CS_GOAL_CALC)
        cube_compute(step, op->nanoseconds / self->per_unit);
    else
        cube_post(step, op->kind == CS_GOAL_SEND ? CUBE_SEND : CUBE_RECV,
                  op->peer == CS_GOAL_ANY ? CUBE_ANY : (uint32_t)op->peer, op->tag, cube_packets(op->bytes));
}

/* Predicts the operation to prefetch: ranks are scheduled in order and mostly advance together, a pattern
 * that the hardware prefetcher misses. */
static const cs_goal_op *predict_next_op(const cs_goal_file *file, const cube_step *step)
{
    constexpr int RANKS_AHEAD = 6;
    cube_range lanes = file->lanes[CUBE_MIN(step->rank + RANKS_AHEAD, file->schedule.ranks - 1)];
    size_t start = step->lane < lanes.count ? file->lane_starts.at[lanes.first + step->lane] : 0;
    return &file->steps.at[CUBE_MIN(start + step->index, file->steps.count)];
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const replay *self = plan->data;
    const cs_goal_file *file = self->goal;
    const uint32_t *starts = &file->lane_starts.at[file->lanes[step->rank].first + step->lane];
    if (starts[0] + step->index == starts[1]) {
        cube_end(step);
        return;
    }
    const cs_goal_op *op = &file->steps.at[starts[0] + step->index];
    __builtin_prefetch(predict_next_op(file, step));
    __builtin_prefetch(op + 4); /* for this rank's next turn */
    if (op->kind != CS_GOAL_BATCH) {
        post_op(self, step, op);
        return;
    }
    const cs_goal_op *members = &file->members.at[op->first];
    __builtin_prefetch(members + op->tag + 2);
    for (uint32_t i = 0; i < op->tag; i++)
        post_op(self, step, &members[i]);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    const cs_goal_file *file = (const cs_goal_file *)job->schedule;
    replay *self = plan->data = CUBE_NEW(job->scope, replay, 1);
    *self = (replay){file, job->seconds ? 1e9 : 1};
    plan->step = post_step;
    plan->steps = CUBE_UNTIL_END;
    plan->lanes_of = count_lanes;
    plan->processors = file->processors;
    plan->any_source = file->any_source;
    plan->any_tag = file->any_tag;
    plan->loose_sizes = true;
    plan->per_nanosecond = file->per_nanosecond;
    plan->irregular = file->per_nanosecond > CS_GOAL_MAX_RESOLUTION;
}

const cube_algorithm cs_schedule_goal = {
    .name = "schedule/goal",
    .summary = "a GOAL file, as LogGOPSim reads them",
    .traits = CUBE_UNSIZED,
    .plan = build_plan,
    .read = cs_read_goal,
};
