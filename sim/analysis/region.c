#include "analysis/region.h"

#include <inttypes.h>
#include <math.h>

static cs_region describe_region(const cs_job *job, const cube_plan *plan, uint32_t index)
{
    const cs_communicators *communicators = &job->communicators;
    cs_region region = {job, plan, .rows = job->job.all_ranks, .width = 1};
    if (communicators->count > 1) {
        region.job = job->group_plans[index].job;
        region.plan = &job->group_plans[index].plan;
        region.rows /= job->group_plan_count;
        region.first_slot = index * region.rows;
    }
    region.cut = cube_cut_into(region.job->job.size, region.plan->parts);
    if (job->job.goal.collective ==
        CUBE_BARRIER) /* its one block stands for a bit for each rank heard from */
        region.width = (communicators->size + 63) / 64;
    return region;
}

/* In a large scatter or gather most ranks only ever hold a few of the blocks. */
static bool is_sparse(const cube_job *job)
{
    cube_collective collective = job->goal.collective;
    bool is_scatter_or_gather = collective == CUBE_SCATTER || collective == CUBE_GATHER;
    return is_scatter_or_gather && job->goal.ranks > 256 && job->graph->diameter < job->goal.ranks / 16;
}

double cs_estimate_cell_count(const cs_job *job, const cube_plan *plan)
{
    const cube_job *public_job = &job->job;
    /* A sparse cell takes about six times the memory, and a block passes about half the diameter. */
    double blocks = is_sparse(public_job) ? fmin(3.0 * public_job->graph->diameter, public_job->goal.ranks)
                                          : cube_block_count(&public_job->goal);
    double cells = 0;
    for (uint32_t i = 0; i < cs_count_regions(job); i++) {
        cs_region region = describe_region(job, plan, i);
        cells += (blocks + region.plan->scratch) * region.plan->parts * region.width * region.rows;
    }
    return cells;
}

cs_region *cs_create_regions(cube_scope *scope, const cs_job *job, const cube_plan *plan,
                             const cs_task_instance *instance, cs_combiner combiner)
{
    cs_region *regions = CUBE_NEW(scope, cs_region, cs_count_regions(job));
    for (uint32_t i = 0; i < cs_count_regions(job); i++) {
        cs_region *region = &regions[i];
        *region = describe_region(job, plan, i);
        region->instance = instance;
        uint64_t blocks = cube_block_count(&job->job.goal);
        if (region->plan->out_of_place && blocks > region->plan->scratch)
            cube_fail(scope, CUBE_ERROR,
                      "a plan that is out of place needs %" PRIu64 " scratch blocks for its input", blocks);
        region->store =
            cs_make_store(scope, region->rows, blocks + region->plan->scratch,
                          (uint64_t)region->plan->parts * region->width, is_sparse(&job->job), combiner);
    }
    return regions;
}

const char *cs_format_row_name(cube_scope *scope, const cs_region *region, uint32_t row)
{
    const cube_naming *naming = region->plan->naming;
    cube_rank rank = cs_get_row_rank(region, row);
    cube_node node = cs_node_of(&region->job->placement, rank);
    return naming                    ? cube_format(scope, "%s %u", naming->rank, rank)
           : region->job->job.placed ? cube_format(scope, "rank %u (node %u)", rank, node)
                                     : cube_format(scope, "node %u", node);
}

const char *cs_format_cell_name(cube_scope *scope, const cs_region *region, uint64_t cell)
{
    uint64_t parts = region->plan->parts;
    uint64_t collective_cell_count = cube_block_count(&region->job->job.goal) * parts;
    cell /= region->width;
    const char *prefix = cell < collective_cell_count ? "" : "scratch ";
    cell -= cell < collective_cell_count ? 0 : collective_cell_count;
    if (region->plan->naming)
        return cube_format(scope, "%s%s %" PRIu64, prefix, region->plan->naming->part, cell);
    if (parts == 1)
        return cube_format(scope, "%sblock %" PRIu64, prefix, cell);
    return cube_format(scope, "part %" PRIu64 " of %sblock %" PRIu64, cell % parts, prefix, cell / parts);
}

const char *cs_format_step_name(cube_scope *scope, const cube_plan *plan, cube_rank rank, uint32_t lane,
                                uint32_t index)
{
    return plan->naming ? plan->naming->step(plan->naming, scope, rank, lane, index)
                        : cube_format(scope, "step %u", index);
}

const char *cs_format_row_prefix(cube_scope *scope, const cs_region *region, uint32_t row)
{
    const cs_communicators *communicators = &region->job->communicators;
    const char *phase = region->instance ? cs_format_instance_name(scope, region->instance) : "";
    if (communicators->count == 1)
        return cube_format(scope, "%s%s", phase, *phase ? ": " : "");
    return cube_format(scope, "%s%sgroup %u: ", phase, *phase ? ", " : "",
                       (region->first_slot + row) / communicators->size);
}
