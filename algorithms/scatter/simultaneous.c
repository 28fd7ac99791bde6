/* Down the simultaneous broadcast's tree, the farthest level first: each step gives each child one message
 * with its subtree's blocks of one level. The root's busiest link carries k/b blocks. Reconstructed from
 * the paper's technique and cost. */
#include "common/forms.h"
#include "common/payloads.h"

/* count[d][l]: the labels that have exactly l digits other than 0, all in dimension d or above. */
typedef struct levels {
    uint32_t count[CUBE_MAX_DIMENSIONS + 1][CUBE_MAX_DIMENSIONS + 2];
} levels;

/* The blocks that lie `level` levels under `top`, whose digits from dimension `free` up are 0. */
static cube_data get_level_blocks(const cube_plan *plan, cube_step *step, cube_rank top, uint32_t free,
                                  uint32_t level)
{
    const cube_shape *shape = plan->shape;
    if (!step->following)
        return cube_unlisted(step, ((const levels *)plan->data)->count[free][level]);
    if (level == 0)
        return cube_block(step, top);
    cube_data data = cube_packets(0);
    for (uint32_t d = free; d + level <= shape->dimensions; d++)
        for (cs_peers child = cs_get_peers(shape, top, d); cs_next_peer(&child);)
            data = cube_join(data, get_level_blocks(plan, step, child.rank, d + 1, level - 1));
    return data;
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_shape *shape = plan->shape;
    uint32_t level = shape->dimensions - step->index; /* received now; the one below it is passed on */
    uint32_t free = cs_count_significant_digits(shape, step->rank);
    for (uint32_t d = free; d + level < shape->dimensions; d++)
        for (cs_peers child = cs_get_peers(shape, step->rank, d); cs_next_peer(&child);)
            cube_send(step, child.rank, get_level_blocks(plan, step, child.rank, d + 1, level));
    if (free > 0 && free + level <= shape->dimensions)
        cube_recv(step, cube_below(shape, step->rank, free - 1),
                  get_level_blocks(plan, step, step->rank, free, level));
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    uint32_t n = plan->shape->dimensions;
    levels *table = plan->data = CUBE_NEW(job->scope, levels, 1);
    table->count[n][0] = 1;
    for (uint32_t d = n; d-- > 0;)
        for (uint32_t l = 0; l <= n; l++)
            table->count[d][l] =
                table->count[d + 1][l] + (l ? (plan->shape->radix[d] - 1) * table->count[d + 1][l - 1] : 0);
    plan->step = post_step;
    plan->steps = n + 1;
}

const cube_algorithm cs_scatter_simultaneous = {
    .name = "scatter/simultaneous",
    .summary = "down the spanning tree, the farthest level first",
    .formula = CS_ONE_BUSY_LINK,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_one_busy_link,
};
