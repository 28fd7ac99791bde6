/* Pipelines s segments down each of D spanning trees that share no directed link. Tree (d, v) goes from the
 * root to the node with digit v in dimension d, spans that node's subcube through dimensions d+1, d+2, ...
 * cyclically, and last crosses dimension d to every other digit. Segment j leaves depth h in step j + h. It
 * is fastest when mμ is large against β. The reduce runs it backwards. */
#include "common/payloads.h"
#include "common/pipeline.h"

/* A rank as the trees of one dimension d see it. */
typedef struct position {
    uint32_t d, first_tree;
    uint32_t others; /* digits that are not 0, besides d's */
    uint32_t last;   /* how far after d, cyclically, the last of those lies; 0 if there is none */
} position;

/* The part that crosses into `depth` of a tree in this step, if there is one. */
static bool find_part_at_depth(const cube_plan *plan, cube_step *step, uint32_t tree, uint32_t depth,
                               uint32_t *part)
{
    uint64_t wide = (uint64_t)(step->index + 1 - depth) * plan->shape->degree + tree;
    *part = (uint32_t)wide;
    return step->index + 1 >= depth && wide < plan->parts;
}

/* The one tree of this dimension in which a rank is more than a leaf. */
static void post_relay(const cube_plan *plan, cube_step *step, position at, uint32_t digit)
{
    const cube_shape *shape = plan->shape;
    uint32_t tree = at.first_tree + digit - 1;
    uint32_t part = 0;
    if (find_part_at_depth(plan, step, tree, at.others + 1, &part))
        cube_recv(step, cube_with_digit(shape, step->rank, cube_wrap(at.d, at.last, shape->dimensions), 0),
                  cube_parts(step, 0, part, 1));
    if (!find_part_at_depth(plan, step, tree, at.others + 2, &part))
        return;
    for (uint32_t after = at.last + 1; after <= shape->dimensions; after++)
        for (cs_peers child = cs_get_peers(shape, step->rank, cube_wrap(at.d, after, shape->dimensions));
             cs_next_peer(&child);)
            if (child.rank != 0)
                cube_send(step, child.rank, cube_parts(step, 0, part, 1));
}

static void post_dimension(const cube_plan *plan, cube_step *step, position at)
{
    cs_peers peer = cs_get_peers(plan->shape, step->rank, at.d);
    uint32_t part = 0;
    if (peer.digit)
        post_relay(plan, step, at, peer.digit);
    uint32_t depth = step->rank ? at.others + 2 : 1;
    if (!find_part_at_depth(plan, step, at.first_tree, depth, &part))
        return;
    while (cs_next_peer(&peer))
        if (peer.digit && find_part_at_depth(plan, step, at.first_tree + peer.digit - 1, depth, &part))
            cube_post(step, step->rank ? CUBE_RECV : CUBE_SEND, peer.rank, step->tag,
                      cube_parts(step, 0, part, 1));
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_shape *shape = plan->shape;
    uint32_t n = shape->dimensions;
    uint64_t set = 0; /* a bit for each digit that is not 0 */
    uint32_t count = 0;
    for (uint32_t d = 0; d < n; d++) {
        bool is_set = cube_digit(shape, step->rank, d) != 0;
        set |= (uint64_t)is_set << d;
        count += is_set;
    }
    position at = {};
    for (; at.d < n; at.first_tree += shape->radix[at.d++] - 1) {
        uint64_t after = ((set | set << n) >> at.d & (((uint64_t)1 << n) - 1)) | 1;
        at.others = count - (set >> at.d & 1);
        at.last = 63 - (uint32_t)__builtin_clzll(after);
        post_dimension(plan, step, at);
    }
}

static void plan_broadcast(cube_job *job, cube_plan *plan)
{
    uint64_t trees = plan->shape->degree + (plan->ranks == 1);
    uint64_t parts = trees * cs_tune_tree_segments(job);
    parts = job->size < parts ? job->size + !job->size : parts; /* no empty messages */
    if (parts > INT32_MAX)
        cube_fail(job->scope, CUBE_SKIPPED, "so many segments would make more than 2^31 pieces");
    plan->step = post_step;
    plan->parts = (uint32_t)parts;
    plan->steps = (uint32_t)((parts + trees - 1) / trees) + plan->shape->dimensions;
}

static void plan_reduce(cube_job *job, cube_plan *plan)
{
    plan_broadcast(job, plan);
    cube_reverse(job, plan, true);
}

const cube_algorithm cs_broadcast_pipelined = {
    .name = "broadcast/pipelined",
    .summary = "pipelined over arc-disjoint spanning trees",
    .formula = CS_PIPELINE,
    .keys = cs_pipeline_keys,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = plan_broadcast,
    .predict = cs_predict_pipeline,
};

const cube_algorithm cs_reduce_pipelined = {
    .name = "reduce/pipelined",
    .summary = "pipelined over arc-disjoint spanning trees",
    .formula = CS_PIPELINE,
    .keys = cs_pipeline_keys,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = plan_reduce,
    .predict = cs_predict_pipeline,
};
