/* A region: the memory of the ranks that run one plan, in one instance of a task. A single task in one
 * communicator has just one. Its store has a row for each of those ranks, group after group. */
#ifndef CS_REGION_H
#define CS_REGION_H

#include "analysis/store.h"
#include "workload/task_lanes.h"

typedef struct cs_region {
    const cs_job *job; /* that of its first group */
    const cube_plan *plan;
    const cs_task_instance *instance; /* nullptr in a run of a single task */
    cube_cut cut;
    uint32_t first_slot, rows;
    uint32_t width; /* cells for each part of a block */
    cs_store store;
} cs_region;

/* The regions of a planned job, or of a phase's: one for each of its group plans. `plan` replaces the job's
 * own if it has no groups. */
cs_region *cs_create_regions(cube_scope *scope, const cs_job *job, const cube_plan *plan,
                             const cs_task_instance *instance, cs_combiner combiner);

/* The approximate number of cells that they would store. */
double cs_estimate_cell_count(const cs_job *job, const cube_plan *plan);

static inline uint32_t cs_count_regions(const cs_job *job)
{
    return job->communicators.count > 1 ? job->group_plan_count : 1;
}

static inline uint32_t cs_get_row(const cs_region *region, cube_rank rank)
{
    return cs_slot_of(&region->job->communicators, rank) - region->first_slot;
}

static inline cube_rank cs_get_row_rank(const cs_region *region, uint32_t row)
{
    return cs_rank_in(&region->job->communicators, region->first_slot + row);
}

/* A row's rank within its communicator. */
static inline cube_rank cs_get_row_local_rank(const cs_region *region, uint32_t row)
{
    return row % region->job->communicators.size;
}

static inline uint64_t cs_region_get(const cs_region *region, uint32_t row, uint32_t block, uint32_t part)
{
    return cs_store_get(&region->store, row, (uint64_t)block * region->store.parts + part);
}

/* Names for notes, unless the plan has its own. "node 3", or "rank 3 (node 5)" under a placement. */
const char *cs_format_row_name(cube_scope *scope, const cs_region *region, uint32_t row);
/* "block 3", or "part 1 of block 3" if blocks are cut. */
const char *cs_format_cell_name(cube_scope *scope, const cs_region *region, uint64_t cell);
/* "step 3", or "step 3 of phase gradients". */
const char *cs_format_step_name(cube_scope *scope, const cube_plan *plan, cube_rank rank, uint32_t lane,
                                uint32_t index);
/* The prefix of a note on a row: "phase gradients, group 2: ", or less, or nothing. */
const char *cs_format_row_prefix(cube_scope *scope, const cs_region *region, uint32_t row);

#endif
