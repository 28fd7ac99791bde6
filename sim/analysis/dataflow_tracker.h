/* The interpreter that moves data through a run: for the checker, for users' values and for workloads. */
#ifndef CS_DATAFLOW_TRACKER_H
#define CS_DATAFLOW_TRACKER_H

#include "analysis/region.h"
#include "util/pool.h"
#include "workload/simulate.h"

/* The regions of an instance of a task. */
typedef struct cs_instance_memory {
    cs_region *regions; /* nullptr until they are needed, and once they have been released */
    uint64_t lanes_ended;
    bool is_released;
} cs_instance_memory;

/* The callbacks get ranks of the whole run. */
typedef struct cs_dataflow_tracker cs_dataflow_tracker;
struct cs_dataflow_tracker {
    cs_observer observer;
    const cs_job *job;
    const cube_plan *plan;
    cs_combiner combiner; /* a barrier uses CS_OR_BITS instead of CS_ADD_BITS */
    bool strict;          /* sending what is not held, or with the wrong length, is wrong data */
    /* The initial value of a cell of a rank's input. */
    uint64_t (*input)(const cs_dataflow_tracker *self, cube_rank rank, uint32_t block, uint32_t part);
    /* Optional: called at the start, and whenever one of a rank's lanes has finished `steps` steps. */
    void (*after_steps)(cs_dataflow_tracker *self, cube_rank rank, uint32_t steps);
    /* Optional, instead of the combiner: the new value of a cell when a receive, copy or combine writes
     * `incoming` over `old_value`. `first` marks that operation's first cell. */
    uint64_t (*write)(cs_dataflow_tracker *self, cube_rank rank, cube_op_kind kind, uint64_t old_value,
                      uint64_t incoming, bool first);
    /* Optional: called when an instance has ended on every rank. True releases its memory. */
    bool (*after_instance)(cs_dataflow_tracker *self, size_t instance);
    void *context;

    /* The rest is set by the run. */
    cube_scope *scope;
    cs_instance_memory *instances;
    const cs_region *region; /* the one that `input` is asked for */
    cs_pool pool;
    struct cs_open_step *open;      /* for each lane */
    struct cs_packed_slice *slices; /* of the current send */
    uint64_t *copy;                 /* what the current local copy has read */
    size_t slice_capacity, copy_capacity;
};

/* A tracker to pass to cs_simulate as `&tracker.observer`, once `input` is set if there is any. */
cs_dataflow_tracker cs_make_dataflow_tracker(const cs_job *job, const cube_plan *plan, cs_combiner combiner);

static inline size_t cs_count_instances(const cs_job *job)
{
    return job->task_lanes ? job->task_lanes->instances.count : 1;
}

/* The job that runs in an instance; nullptr if the task only computes. */
static inline const cs_job *cs_get_instance_job(const cs_job *job, size_t instance)
{
    return job->task_lanes ? job->task_lanes->instances.at[instance].job : job;
}

/* An instance's regions, which are created and initialized on first use. */
cs_region *cs_get_regions(cs_dataflow_tracker *tracker, size_t instance);

/* The observer's `ended`, in a run of several tasks: releases an instance's regions once all its lanes have
 * ended. */
void cs_track_lane_end(cs_observer *observer, uint32_t lane);

/* The region that holds a rank's memory, in a run of a single task; and one cell of that memory. */
const cs_region *cs_get_rank_region(const cs_dataflow_tracker *tracker, cube_rank rank);
uint64_t cs_get_tracked_cell(const cs_dataflow_tracker *tracker, cube_rank rank, uint32_t block,
                             uint32_t part);

#endif
