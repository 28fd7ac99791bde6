/* Composing plans in space: giving their ranks, and the blocks that belong to ranks, other numbers. */
#include "engine/plan_errors.h"
#include "plugin/collective.h"
#include "workload/compose.h"
#include "workload/plan_symmetry.h"

typedef struct relabelling relabelling;
typedef cube_rank rank_mapping(const relabelling *self, cube_rank rank);

struct relabelling {
    cube_plan inner;
    bool per_rank; /* blocks belong to ranks */
    const cube_rank *order, *position;
    const cube_shape *outer; /* for a rotation: the real shape, */
    uint32_t rotation;       /* and its dimension that the inner plan calls 0 */
};

/* Adds a block to the slice that is being listed if it keeps that one's stride. */
static bool extend_slice(cube_slice *slice, uint32_t block)
{
    if (slice->count == 1 && block > slice->block)
        slice->stride = block - slice->block;
    bool fits = block == slice->block + (uint64_t)slice->count * slice->stride;
    slice->count += fits;
    return fits;
}

/* Lists the blocks anew, since consecutive blocks need not stay consecutive. */
static inline void map_blocks(const relabelling *self, cube_step *step, cube_data *data,
                              rank_mapping *map_rank)
{
    uint32_t first = (uint32_t)step->slices.count;
    cube_rank ranks = self->inner.ranks;
    for (uint32_t s = 0; s < data->slices; s++) {
        cube_slice slice = step->slices.at[data->first + s];
        for (uint32_t i = 0, block = slice.block; i < slice.count; i++, block += slice.stride) {
            uint32_t rank = block < ranks ? block : block % ranks; /* scratch repeats the layout */
            uint32_t mapped = block - rank + map_rank(self, rank);
            if (i == 0 || !extend_slice(&step->slices.at[step->slices.count - 1], mapped))
                *CUBE_APPEND(step->scope, step->slices) =
                    (cube_slice){mapped, 1, 1, slice.part, slice.parts, nullptr};
        }
    }
    data->first = first;
    data->slices = (uint32_t)step->slices.count - first;
}

/* Inlined into each caller, so that `map_rank` is too. */
[[gnu::always_inline]] static inline void post_mapped_step(const relabelling *self, cube_step *step,
                                                           cube_rank inner_rank, rank_mapping *map_rank)
{
    cube_rank rank = step->rank;
    size_t first = step->ops.count;
    size_t slices = step->slices.count;
    step->rank = inner_rank;
    self->inner.step(&self->inner, step);
    step->rank = rank;
    bool has_blocks =
        step->slices.count > slices && (self->per_rank || step->view.pieces) && !step->view.split;
    for (size_t i = first; i < step->ops.count; i++) {
        cube_op *op = &step->ops.at[i];
        if (cube_is_message(op->kind) && op->peer != CUBE_ANY) {
            if (op->peer >= self->inner.ranks)
                cs_fail_invalid_peer(step, op, self->inner.ranks);
            op->peer = map_rank(self, op->peer);
        }
        if (has_blocks)
            map_blocks(self, step, &op->data, map_rank);
    }
}

static bool has_block_per_rank(const cube_job *job)
{
    return cs_get_collective(job->goal.collective)->per_rank;
}

static cube_rank get_listed_rank(const relabelling *self, cube_rank rank)
{
    return self->order[rank];
}

static void post_relabelled_step(const cube_plan *plan, cube_step *step)
{
    const relabelling *self = plan->data;
    post_mapped_step(self, step, self->position[step->rank], get_listed_rank);
}

void cube_relabel(cube_job *job, cube_plan *plan, const cube_rank *order)
{
    cube_rank *position = CUBE_NEW(job->scope, cube_rank, plan->ranks);
    for (cube_rank i = 0; i < plan->ranks; i++) {
        if (order[i] >= plan->ranks)
            cube_fail(job->scope, CUBE_ERROR, "an order of ranks names rank %u, which is out of range",
                      order[i]);
        position[order[i]] = i;
    }
    for (cube_rank i = 0; i < plan->ranks; i++)
        if (position[order[i]] != i)
            cube_fail(job->scope, CUBE_ERROR, "an order of ranks names rank %u twice", order[i]);
    relabelling *self = cs_wrap(job, plan, post_relabelled_step, sizeof *self);
    self->per_rank = has_block_per_rank(job);
    self->order = order;
    self->position = position;
    cube_set_symmetry(plan, cs_relabel_symmetry(cube_get_symmetry(plan), order, position, plan->ranks));
}

void cs_move_root(cube_job *job, cube_plan *plan)
{
    if (job->goal.root == 0)
        return;
    /* Add the root to every rank, digit by digit. From the top, each dimension repeats the order below it. */
    const cube_shape *shape = plan->shape;
    cube_rank *order = CUBE_NEW(job->scope, cube_rank, plan->ranks);
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        uint32_t stride = shape->stride[d];
        uint32_t shift = cube_digit(shape, job->goal.root, d);
        for (uint32_t digit = shape->radix[d]; digit-- > 0;)
            for (uint32_t i = 0; i < stride; i++)
                order[digit * stride + i] = order[i] + cube_wrap(digit, shift, shape->radix[d]) * stride;
    }
    cube_relabel(job, plan, order);
}

/* Moves the digits of `rank` from dimension `rotation` up to the bottom, and the others above them. */
static cube_rank rotate_digits(const cube_shape *shape, cube_rank rank, uint32_t rotation,
                               uint32_t high_nodes)
{
    return cube_above(shape, rank, rotation) + cube_below(shape, rank, rotation) * high_nodes;
}

static cube_rank unrotate_digits(const relabelling *self, cube_rank rank)
{
    return rotate_digits(self->inner.shape, rank, self->outer->dimensions - self->rotation,
                         self->outer->stride[self->rotation]);
}

/* The shares go in lock-step. In lanes of their own, a sender that runs ahead in one would take links that
 * the others need first. */
static void post_rotated_step(const cube_plan *plan, cube_step *step)
{
    const relabelling *rotations = plan->data;
    const cube_shape *outer = rotations->outer;
    struct cube_view view = step->view;
    uint32_t shares = plan->parts / rotations->inner.parts;
    step->view.parts = rotations->inner.parts;
    for (const relabelling *self = rotations; self < rotations + shares; self++) {
        step->view.size = cube_cut_length(step->cut, step->view.part, step->view.parts);
        uint32_t high_nodes = self->inner.shape->stride[outer->dimensions - self->rotation];
        post_mapped_step(self, step, rotate_digits(outer, step->rank, self->rotation, high_nodes),
                         unrotate_digits);
        step->view.part += step->view.parts * (view.split ? plan->ranks : 1);
    }
    cs_require_full_lane(step);
    step->view = view;
}

/* A rotation of the digits keeps only a symmetry that holds for each digit. */
static void declare_rotated_symmetry(cube_plan *plan, const relabelling *rotations, uint32_t shares)
{
    uint32_t digit_period = 1;
    bool has_pieces = false;
    for (const relabelling *self = rotations; self < rotations + shares; self++) {
        cube_symmetry inner = cube_get_symmetry(&self->inner);
        digit_period =
            cs_combine_periods(digit_period, inner.shape == self->inner.shape ? inner.digit_period : 0);
        has_pieces |= inner.has_pieces;
    }
    cube_declare_digit_period(plan, digit_period);
    cube_symmetry symmetry = cube_get_symmetry(plan);
    symmetry.has_pieces = has_pieces;
    cube_set_symmetry(plan, symmetry);
}

void cube_rotate(cube_job *job, cube_plan *plan, void (*make)(cube_job *job, cube_plan *plan))
{
    const cube_shape *outer = plan->shape;
    uint32_t shares =
        job->size < outer->dimensions ? (uint32_t)job->size : outer->dimensions; /* no empty shares */
    shares += shares == 0;
    relabelling *rotations = CUBE_NEW(job->scope, relabelling, shares);
    for (uint32_t rotation = 0; rotation < shares; rotation++) {
        cube_shape *shape = cube_shape_new(job->scope);
        for (uint32_t d = 0; d < outer->dimensions; d++)
            cube_shape_extend(job->scope, shape, outer->radix[(rotation + d) % outer->dimensions]);
        rotations[rotation] = (relabelling){.inner = cube_plan_for(shape),
                                            .per_rank = has_block_per_rank(job),
                                            .outer = outer,
                                            .rotation = rotation};
        cube_plan *inner = &rotations[rotation].inner;
        make(job, inner);
        if (inner->lanes != 1 || !cs_is_schedule(inner) || inner->steps != rotations[0].inner.steps ||
            inner->parts != rotations[0].inner.parts)
            cube_fail(job->scope, CUBE_ERROR,
                      "only a schedule of one lane, whose steps do not depend on the order of dimensions, "
                      "can be rotated");
    }
    *plan = rotations[0].inner;
    plan->shape = outer;
    plan->step = post_rotated_step;
    plan->data = rotations;
    plan->parts *= shares;
    for (uint32_t rotation = 1; rotation < shares; rotation++)
        cube_inherit(plan, &rotations[rotation].inner);
    declare_rotated_symmetry(plan, rotations, shares);
}
