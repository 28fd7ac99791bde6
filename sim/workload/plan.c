/* Making plans, and composing them in time. */
#include "config/point.h"
#include "util/number.h"
#include "workload/compose.h"

#include <stdckdint.h>
#include <string.h>

cube_plan cube_plan_for(const cube_shape *shape)
{
    return (cube_plan){.ranks = shape->nodes, .shape = shape, .lanes = 1, .parts = 1};
}

void cs_plan_with(cube_job *job, cube_plan *plan, const cs_entry *algorithm)
{
    cube_rank root = job->goal.root;
    bool at_zero = algorithm->algorithm->traits & CUBE_ROOT_AT_ZERO;
    job->goal.root = at_zero ? 0 : root;
    algorithm->algorithm->plan(job, plan);
    job->goal.root = root;
    if (!plan->step || !plan->parts)
        cube_fail(job->scope, CUBE_ERROR, "the plan of %s has no step function, or no parts",
                  algorithm->name);
    if (at_zero)
        cs_move_root(job, plan);
}

void cube_plan_as(cube_job *job, cube_plan *plan, const char *algorithm)
{
    const cs_entry *entry = cs_find_algorithm_for(job->point->registry, job->point->algorithm, algorithm);
    if (!entry)
        cube_fail(job->scope, CUBE_ERROR, "%s builds on %s, which is not registered",
                  job->point->algorithm->name, algorithm);
    cs_borrow_defaults(job->point, entry);
    if (entry->algorithm->read)
        cube_fail(job->scope, CUBE_ERROR, "%s builds on %s, which replays a file and cannot be composed",
                  job->point->algorithm->name, algorithm);
    /* The algorithm plans its own collective, which also determines whether blocks belong to ranks. */
    cube_collective collective = job->goal.collective;
    job->goal.collective = entry->collective;
    if (entry->algorithm->check)
        entry->algorithm->check(job);
    cs_plan_with(job, plan, entry);
    job->goal.collective = collective;
}

cube_step *cube_step_new(const cube_job *job, const cube_plan *plan, bool following)
{
    cube_step *step = CUBE_NEW(job->scope, cube_step, 1);
    step->scope = job->scope;
    step->following = following;
    step->keeps_local = following || job->gamma > 0;
    step->cut = cube_cut_into(job->size, plan->parts);
    step->view = (struct cube_view){.size = job->size, .parts = plan->parts};
    return step;
}

void cube_inherit(cube_plan *plan, const cube_plan *part)
{
    plan->scratch = CUBE_MAX(plan->scratch, part->scratch);
    plan->processors = CUBE_MAX(plan->processors, part->processors);
    plan->out_of_place |= part->out_of_place;
    plan->any_source |= part->any_source;
    plan->any_tag |= part->any_tag;
    plan->loose_sizes |= part->loose_sizes;
    plan->irregular |= part->irregular;
    plan->reads_unwritten |= part->reads_unwritten;
    uint64_t a = plan->per_nanosecond;
    uint64_t b = part->per_nanosecond;
    uint64_t both = a && b ? a / (uint64_t)cs_gcd(a, b) * b : a | b;
    plan->irregular |= both > UINT32_MAX;
    plan->per_nanosecond = both > UINT32_MAX ? 0 : (uint32_t)both;
}

static void require_schedule(cube_job *job, const cube_plan *plan)
{
    if (!cs_is_schedule(plan))
        cube_fail(job->scope, CUBE_ERROR,
                  "a plan with state or uneven lanes cannot be composed, or given a root");
}

void *cs_wrap(cube_job *job, cube_plan *plan, void (*step)(const cube_plan *plan, cube_step *step),
              size_t size)
{
    require_schedule(job, plan);
    plan->data = memcpy(cube_alloc(job->scope, 1, size), plan, sizeof *plan);
    plan->step = step;
    cube_set_symmetry(plan, cube_get_symmetry(plan->data));
    return plan->data;
}

static void require_step_count(cube_job *job, const cube_plan *plan)
{
    if (plan->steps >= CUBE_UNTIL_END / 2)
        cube_fail(job->scope, CUBE_ERROR,
                  "only a plan with a known number of steps can be reversed or followed");
}

typedef struct reversal {
    cube_plan forwards;
    cube_op_kind receive;
} reversal;

static void post_reversed_step(const cube_plan *plan, cube_step *step)
{
    const reversal *self = plan->data;
    uint32_t index = step->index;
    size_t first = step->ops.count;
    step->index = self->forwards.steps - 1 - index;
    bool keeps_local = step->keeps_local;
    step->keeps_local = true; /* so that copies are refused in runs that are not checked, too */
    self->forwards.step(&self->forwards, step);
    step->keeps_local = keeps_local;
    cs_require_full_lane(step);
    step->index = index;
    for (size_t i = first; i < step->ops.count; i++) {
        cube_op *op = &step->ops.at[i];
        if (!cube_is_message(op->kind))
            cube_fail(step->scope, CUBE_ERROR, "a plan that copies or waits cannot be reversed");
        op->kind = op->kind == CUBE_SEND ? self->receive : CUBE_SEND;
    }
}

void cube_reverse(cube_job *job, cube_plan *plan, bool combine)
{
    require_step_count(job, plan);
    if (plan->any_source || plan->any_tag || plan->out_of_place)
        cube_fail(job->scope, CUBE_ERROR,
                  "a plan that has wildcards, or is out of place, cannot be reversed");
    reversal *self = cs_wrap(job, plan, post_reversed_step, sizeof *self);
    self->receive = combine ? CUBE_RECV_COMBINE : CUBE_RECV;
}

static void post_sequenced_step(const cube_plan *plan, cube_step *step)
{
    const cube_plan *pair = plan->data;
    if (step->index < pair[0].steps) {
        pair[0].step(&pair[0], step);
        cs_require_full_lane(step);
        return;
    }
    size_t first = step->ops.count;
    step->index -= pair[0].steps;
    pair[1].step(&pair[1], step);
    step->index += pair[0].steps;
    for (size_t i = first; i < step->ops.count; i++)
        if (step->ops.at[i].kind == CUBE_WAIT && step->ops.at[i].tag < CUBE_UNTIL_END / 2)
            step->ops.at[i].tag += pair[0].steps;
}

void cube_then(cube_job *job, cube_plan *plan, const cube_plan *next)
{
    require_step_count(job, plan);
    require_step_count(job, next);
    require_schedule(job, next);
    if (next->ranks != plan->ranks || next->lanes != plan->lanes || next->parts != plan->parts)
        cube_fail(job->scope, CUBE_ERROR, "plans that follow each other need as many ranks, lanes and parts");
    cube_plan second = *next; /* which may be `plan` itself */
    cube_plan *pair = cs_wrap(job, plan, post_sequenced_step, 2 * sizeof *pair);
    pair[1] = second;
    plan->steps += second.steps;
    cube_inherit(plan, &second);
    cube_set_symmetry(plan, cube_intersect_symmetries(cube_get_symmetry(plan), cube_get_symmetry(&second)));
}

/* Converts a payload of the inner plan, whose blocks have `parts` parts each, to parts of the one vector. */
static cube_data map_to_vector(cube_step *step, cube_data data, uint32_t parts)
{
    if (!data.slices || step->slices.at[data.first].bytes)
        return data;
    cube_data mapped = cube_packets(0);
    for (uint32_t i = 0; i < data.slices; i++) {
        cube_runs runs = cube_runs_of(&step->slices.at[data.first + i], parts);
        for (uint64_t run = 0; run < runs.count; run++)
            mapped = cube_join(mapped, cube_parts(step, 0, (uint32_t)(runs.first + run * runs.stride),
                                                  (uint32_t)runs.length));
    }
    return mapped;
}

/* Block i is piece i of the vector, however the inner plan relabels its blocks or divides them into shares.
 */
static void post_split_step(const cube_plan *plan, cube_step *step)
{
    const cube_plan *inner = plan->data;
    struct cube_view view = step->view;
    bool following = step->following;
    size_t first = step->ops.count;
    step->view = (struct cube_view){
        .size = cube_cut_length(step->cut, 0, inner->parts), .parts = inner->parts, .pieces = true};
    step->following |= step->cut.remainder > 0; /* a payload's length then depends on its blocks */
    inner->step(inner, step);
    step->following = following;
    step->view = view;
    for (size_t i = first; i < step->ops.count; i++)
        step->ops.at[i].data = map_to_vector(step, step->ops.at[i].data, inner->parts);
}

/* Faster, as payloads address the vector directly, but relabelling and shares then permute the pieces. */
static void post_unordered_split_step(const cube_plan *plan, cube_step *step)
{
    const cube_plan *inner = plan->data;
    struct cube_view view = step->view;
    step->view.split = true;
    step->view.parts = inner->parts;
    inner->step(inner, step);
    step->view = view;
}

static void split_plan(cube_job *job, cube_plan *plan,
                       void (*post_step)(const cube_plan *plan, cube_step *step))
{
    if (plan->scratch)
        cube_fail(job->scope, CUBE_ERROR, "a plan that has scratch blocks cannot be split");
    cs_wrap(job, plan, post_step, sizeof *plan);
    cube_symmetry symmetry = cube_get_symmetry(plan);
    symmetry.has_pieces = true;
    cube_set_symmetry(plan, symmetry);
    if (ckd_mul(&plan->parts, plan->parts, plan->ranks))
        cube_fail(job->scope, CUBE_ERROR, "the vector would have more than 2^32 pieces");
}

void cube_split(cube_job *job, cube_plan *plan)
{
    split_plan(job, plan, post_split_step);
}

void cube_allreduce_from(cube_job *job, cube_plan *exchange)
{
    cube_plan forwards = *exchange;
    cube_reverse(job, exchange, true);
    cube_then(job, exchange, &forwards);
    split_plan(job, exchange, post_unordered_split_step); /* both halves permute the pieces alike */
}
