#include "common/shares.h"

typedef struct inner_plans {
    const cube_plan *plans;
    uint32_t segments;
} inner_plans;

/* Asks `inner` for a step on one share of the data. Its lanes are the outer plan's from `first_lane` on, and
 * its tags are raised alike, as the lanes of two ranks need not keep the same pace. */
static void post_share_step(const cube_plan *inner, cube_step *step, uint32_t share, uint32_t first_lane)
{
    struct cube_view view = step->view;
    size_t first_op = step->ops.count;
    step->view.part += share * inner->parts * (view.split ? inner->ranks : 1);
    step->view.parts = inner->parts;
    step->view.size = cube_cut_length(step->cut, step->view.part, inner->parts);
    step->lane -= first_lane;
    step->tag += first_lane;
    inner->step(inner, step);
    step->tag -= first_lane;
    step->lane += first_lane;
    step->view = view;
    for (size_t i = first_op; inner->lanes > 1 && i < step->ops.count; i++)
        if (step->ops.at[i].kind == CUBE_WAIT)
            step->ops.at[i].peer += first_lane;
}

static void cut_into_shares(cube_job *job, cube_plan *plan, const cube_plan *plans, uint32_t shares)
{
    inner_plans *self = plan->data = CUBE_NEW(job->scope, inner_plans, 1);
    *self = (inner_plans){plans, shares};
    if ((uint64_t)plans->parts * shares > INT32_MAX)
        cube_fail(job->scope, CUBE_SKIPPED, "the data would be cut into more than 2^31 pieces");
    plan->parts = plans->parts * shares;
    cube_inherit(plan, plans);
}

static void declare_common_symmetry(cube_plan *plan, const cube_plan *plans, uint32_t count)
{
    cube_symmetry symmetry = cube_get_symmetry(plans);
    for (uint32_t i = 1; i < count; i++)
        symmetry = cube_intersect_symmetries(symmetry, cube_get_symmetry(&plans[i]));
    cube_set_symmetry(plan, symmetry);
}

static void post_parallel_step(const cube_plan *plan, cube_step *step)
{
    const cube_plan *shares = ((const inner_plans *)plan->data)->plans;
    uint32_t share = shares->lanes == 1 ? step->lane : step->lane / shares->lanes;
    post_share_step(&shares[share], step, share, share * shares->lanes);
}

void cs_compose_parallel(cube_job *job, cube_plan *plan, const cube_plan *shares, uint32_t count)
{
    cut_into_shares(job, plan, shares, count);
    plan->step = post_parallel_step;
    plan->steps = shares->steps;
    plan->lanes = shares->lanes * count;
    declare_common_symmetry(plan, shares, count);
}

/* For each segment a stage first waits for the stage before it, and then takes its own steps. */
static void post_stage_step(const cube_plan *plan, cube_step *step)
{
    const inner_plans *self = plan->data;
    const cube_plan *stage = &self->plans[step->lane];
    uint32_t index = step->index;
    uint32_t segment = index / (stage->steps + 1);
    uint32_t within = index % (stage->steps + 1);
    if (segment >= self->segments) {
        cube_end(step);
    } else if (within > 0) {
        step->index = within - 1;
        post_share_step(stage, step, segment, step->lane);
        step->index = index;
    } else if (step->lane > 0) {
        cube_wait(step, step->lane - 1, (segment + 1) * (stage[-1].steps + 1));
    }
}

void cs_compose_pipeline(cube_job *job, cube_plan *plan, const cube_plan *stages, uint32_t count,
                         uint32_t segments)
{
    cut_into_shares(job, plan, stages, segments);
    for (uint32_t i = 0; i < count; i++)
        if ((uint64_t)segments * (stages[i].steps + 1) > INT32_MAX)
            cube_fail(job->scope, CUBE_SKIPPED, "so many segments would take more than 2^31 steps");
    plan->step = post_stage_step;
    plan->steps = CUBE_UNTIL_END;
    plan->lanes = count;
    declare_common_symmetry(plan, stages, count);
}

uint32_t cs_tune_segment_count(const cube_job *job, uint64_t shares, uint64_t pieces)
{
    /* A trial costs as much as all those with fewer segments together, so the search goes up from 1. */
    uint64_t max_segments = CUBE_MAX(job->size / shares, 1);
    uint64_t segments = (uint64_t)cube_tune(job, "segments", 1, (int64_t)CUBE_MAX(max_segments / pieces, 1));
    return (uint32_t)CUBE_MIN(segments, max_segments);
}

void cs_permute_dimensions(cube_job *job, cube_plan *plan, const cube_shape *shape, const uint32_t *along,
                           bool mirrored)
{
    /* Each dimension repeats the order of those below it. */
    cube_rank *order = CUBE_NEW(job->scope, cube_rank, plan->ranks);
    for (uint32_t j = 0, below = 1; j < shape->dimensions; below *= shape->radix[along[j++]]) {
        uint32_t side = shape->radix[along[j]];
        for (uint32_t digit = 1; digit < side; digit++)
            for (uint32_t i = 0; i < below; i++)
                order[digit * below + i] =
                    order[i] + (mirrored ? side - digit : digit) * shape->stride[along[j]];
    }
    cube_relabel(job, plan, order);
}

uint32_t cs_get_direction_count(const cube_job *job)
{
    /* A side of 2 is its own mirror image. */
    return cs_get_share_count(job, (uint64_t)job->shape->dimensions * (job->shape->base == 2 ? 1 : 2));
}

void cs_compose_directions(cube_job *job, cube_plan *plan, void (*make)(cube_job *job, cube_plan *plan))
{
    const cube_shape *outer = plan->shape;
    uint32_t count = cs_get_direction_count(job);
    cube_plan *shares = CUBE_NEW(job->scope, cube_plan, count);
    for (uint32_t share = 0; share < count; share++) {
        uint32_t along[CUBE_MAX_DIMENSIONS] = {};
        cube_shape *shape = cube_shape_new(job->scope);
        for (uint32_t j = 0; j < outer->dimensions; j++) {
            along[j] = (share + j) % outer->dimensions;
            cube_shape_extend(job->scope, shape, outer->radix[along[j]]);
        }
        shares[share] = cube_plan_for(shape);
        make(job, &shares[share]);
        cs_permute_dimensions(job, &shares[share], outer, along, share >= outer->dimensions);
    }
    cs_compose_parallel(job, plan, shares, count);
}
