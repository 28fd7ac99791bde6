/* A tracker's regions, from their inputs to their release. Only the instances that are running take memory.
 */
#include "analysis/dataflow_tracker.h"
#include "workload/group_plans.h"

static void initialize_inputs(cs_dataflow_tracker *self, cs_region *region)
{
    const cube_goal *goal = &region->job->job.goal;
    cs_store *store = &region->store;
    uint64_t offset = region->plan->out_of_place ? cube_block_count(goal) : 0;
    self->region = region;
    for (uint32_t row = 0; row < region->rows; row++) {
        cube_rank rank = cs_get_row_rank(region, row);
        cube_range blocks = cube_inputs(goal, cs_get_row_local_rank(region, row));
        cs_store_reserve(store, row, (uint64_t)blocks.count * store->parts);
        for (uint32_t block = blocks.first; block < blocks.first + blocks.count; block++)
            for (uint32_t part = 0; part < store->parts; part++)
                *cs_store_at(store, row, (offset + block) * store->parts + part) =
                    self->input(self, rank, block, part);
    }
}

cs_region *cs_get_regions(cs_dataflow_tracker *self, size_t instance_index)
{
    cs_instance_memory *memory = &self->instances[instance_index];
    if (memory->regions)
        return memory->regions;
    const cs_task_instance *instance =
        self->job->task_lanes ? &self->job->task_lanes->instances.at[instance_index] : nullptr;
    const cs_job *job = cs_get_instance_job(self->job, instance_index);
    bool uses_bit_sets = self->combiner == CS_ADD_BITS && job->job.goal.collective == CUBE_BARRIER;
    memory->regions = cs_create_regions(self->scope, job, instance ? instance->plan : self->plan, instance,
                                        uses_bit_sets ? CS_OR_BITS : self->combiner);
    for (uint32_t i = 0; self->input && i < cs_count_regions(job); i++)
        initialize_inputs(self, &memory->regions[i]);
    return memory->regions;
}

const cs_region *cs_get_rank_region(const cs_dataflow_tracker *tracker, cube_rank rank)
{
    return &tracker->instances->regions[cs_get_group_plan_index(tracker->job, rank)];
}

uint64_t cs_get_tracked_cell(const cs_dataflow_tracker *tracker, cube_rank rank, uint32_t block,
                             uint32_t part)
{
    const cs_region *region = cs_get_rank_region(tracker, rank);
    return cs_region_get(region, cs_get_row(region, rank), block, part);
}

void cs_track_lane_end(cs_observer *observer, uint32_t lane)
{
    cs_dataflow_tracker *self = (cs_dataflow_tracker *)observer;
    uint32_t instance_index = self->job->task_lanes->instance_of_lane.at[lane];
    const cs_task_instance *instance = cs_get_instance(self->job->task_lanes, lane);
    cs_instance_memory *memory = &self->instances[instance_index];
    if (!instance->job || ++memory->lanes_ended < (uint64_t)instance->lanes.count * self->plan->ranks)
        return;
    memory->is_released = self->after_instance && self->after_instance(self, instance_index);
    if (!memory->is_released || !memory->regions)
        return;
    for (uint32_t i = 0; i < cs_count_regions(instance->job); i++)
        cs_store_release(&memory->regions[i].store);
    cube_release(self->scope, memory->regions);
    memory->regions = nullptr;
}
