/* Rings within the lines of one dimension after another, for networks whose lowest dimensions are the
 * fastest, such as the links inside a server. A total exchange begins at the highest dimension, while a rank
 * holds the fewest blocks. A reduce-scatter runs that backwards, and an allreduce both ways. Segments keep
 * all the dimensions busy at once. */
#include "common/at_least.h"
#include "common/lines.h"
#include "common/pipeline.h"
#include "common/shares.h"

#include <math.h>

#define ONE_PASS "N(b-1)β + (k-1)mμ"
#define TWO_PASSES "2N(b-1)β + 2((k-1)/k)mμ"

typedef struct bound {
    cs_pipeline_bound pipeline;
    const cube_job *job;
    cs_cost_bound edges[CUBE_MAX_DIMENSIONS]; /* the cheapest of each dimension's rings */
} bound;

/* One segment passes through every stage, and all the others through the slowest. */
static double bound_segmented_time(const cs_pipeline_bound *pipeline, double segments, double packets)
{
    const bound *self = (const bound *)pipeline;
    const cube_shape *shape = self->job->shape;
    double pass = 0;
    double slowest = 0;
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        double blocks = cube_above(shape, shape->nodes, d + 1);
        double stage = (shape->radix[d] - 1) * cs_get_delivery_time(self->edges[d], blocks * packets);
        pass += stage;
        slowest = fmax(slowest, stage);
    }
    return cs_get_pass_count(self->job) * pass + (segments - 1) * slowest;
}

static double get_lower_bound(const cube_job *job)
{
    bound self = {{1, cs_get_blocks_per_size(job), bound_segmented_time}, job};
    bool is_fixed = cs_has_fixed_placement(job);
    bool alike = cs_lines_are_ideal(job);
    for (uint32_t d = 0; d < job->shape->dimensions; d++) {
        self.edges[d] =
            is_fixed ? cs_get_route_cost(job, 0, job->shape->stride[d]) : cs_get_min_message_cost(job);
        for (cube_rank rank = 0; is_fixed && !alike && rank < job->goal.ranks; rank++) {
            cube_rank next = cube_along(job->shape, rank, d, 1);
            self.edges[d] = cs_get_min_cost(self.edges[d], cs_get_edge_cost(job, rank, next));
        }
        cube_poll(job->scope, 0);
    }
    return cs_bound_pipeline(job, &self.pipeline);
}

/* The rings are planned on a cube whose dimensions are in the opposite order, as there the blocks that travel
 * together lie in a row. */
static void plan_passes(cube_job *job, cube_plan *plan, bool reduces, bool shares)
{
    const cube_shape *real = plan->shape;
    uint32_t along[CUBE_MAX_DIMENSIONS] = {};
    cube_shape *shape = cube_shape_new(job->scope);
    for (uint32_t d = 0; d < real->dimensions; d++) {
        along[d] = real->dimensions - 1 - d;
        cube_shape_extend(job->scope, shape, real->radix[along[d]]);
    }
    uint32_t levels = CUBE_MAX(shape->dimensions, 1);
    cube_plan *stages = CUBE_NEW(job->scope, cube_plan, (size_t)2 * levels);
    uint32_t count = 0;
    for (uint32_t d = levels; reduces && d-- > 0; count++) {
        stages[count] = cs_build_line_rings(job, shape, d);
        cube_reverse(job, &stages[count], true);
    }
    for (uint32_t d = 0; shares && d < levels; d++)
        stages[count++] = cs_build_line_rings(job, shape, d);
    for (uint32_t i = 0; reduces && shares && i < count; i++)
        cube_split(job, &stages[i]);
    cs_compose_pipeline(job, plan, stages, count, cs_tune_segment_count(job, 1, cs_get_blocks_per_size(job)));
    cs_permute_dimensions(job, plan, real, along, false);
}

static void plan_exchange(cube_job *job, cube_plan *plan)
{
    plan_passes(job, plan, false, true);
}

static void plan_reduce_scatter(cube_job *job, cube_plan *plan)
{
    plan_passes(job, plan, true, false);
}

static void plan_allreduce(cube_job *job, cube_plan *plan)
{
    plan_passes(job, plan, true, true);
}

static cube_form predict_time(const cube_job *job)
{
    uint64_t blocks = cs_get_blocks_per_size(job);
    bool holds = cs_lines_are_ideal(job) && cube_integer(job->point, "segments") == 1 &&
                 job->size % blocks == 0 && job->gamma == 0;
    double pass =
        job->shape->degree * job->beta + (job->goal.ranks - 1) * cs_get_min_piece_size(job, blocks) * job->mu;
    return cube_form_if(holds, cs_get_pass_count(job) == 1 ? ONE_PASS : TWO_PASSES,
                        cs_get_pass_count(job) * pass);
}

const cube_algorithm cs_total_exchange_hierarchical = {
    .name = "total-exchange/hierarchical",
    .summary = "rings in one dimension after another, the lowest last",
    .formula = ONE_PASS,
    .keys = cs_pipeline_keys,
    .traits = CUBE_NEEDS_CUBE,
    .plan = plan_exchange,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

const cube_algorithm cs_reduce_scatter_hierarchical = {
    .name = "reduce-scatter/hierarchical",
    .summary = "rings in one dimension after another, the lowest first",
    .formula = ONE_PASS,
    .keys = cs_pipeline_keys,
    .traits = CUBE_NEEDS_CUBE,
    .plan = plan_reduce_scatter,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

const cube_algorithm cs_allreduce_hierarchical = {
    .name = "allreduce/hierarchical",
    .summary = "rings up through the dimensions, and down again",
    .formula = TWO_PASSES,
    .keys = cs_pipeline_keys,
    .traits = CUBE_NEEDS_CUBE,
    .plan = plan_allreduce,
    .predict = predict_time,
    .at_least = get_lower_bound,
};
