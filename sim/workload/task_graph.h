/* A task graph: what the ranks are to do. It is immutable, and a plain run is a graph of one task. */
#ifndef CS_TASK_GRAPH_H
#define CS_TASK_GRAPH_H

#include "platform/placement.h"
#include "plugin/registry.h"

/* How a task divides the ranks into communicators. A zeroed one makes a single communicator of them all. */
typedef struct cs_grouping {
    const cube_shape *layout; /* a grid of all the ranks, or NULL */
    uint32_t along;           /* a bit for each side of the layout that a communicator spans; or 0, and */
    int64_t window;           /* unless that is 0, so many consecutive ranks make up each */
    int64_t radix;            /* unless 0, the base of each communicator's cube */
} cs_grouping;

/* An algorithm that may run a task, with what the task's parameters mean for it. */
typedef struct cs_task_algorithm {
    const cs_entry *entry;
    cs_grouping grouping;
    cs_placement_policy placement;
} cs_task_algorithm;

typedef enum cs_task_kind : uint8_t {
    CS_COMPUTE_TASK,
    CS_COMMUNICATION_TASK /* a collective; or, if it is the only task, a workload, pattern or schedule */
} cs_task_kind;

typedef struct cs_task {
    cs_task_kind kind;
    const char *name; /* NULL in a plain run */
    const char *location;
    uint32_t iteration_count;     /* each iteration follows the one before it */
    const uint32_t *dependencies; /* the tasks that a rank must have ended before it starts this one */
    size_t dependency_count;

    cube_number work; /* of a compute task; the rest is of a communication task */

    /* The first task with the same parameters, perhaps this one. The two share a choice and a plan. */
    uint32_t first_equal_task;
    const cs_task_algorithm *algorithms; /* several if a library is to choose */
    size_t algorithm_count;
    const cube_point *point;       /* for the algorithm's own keys */
    const cube_schedule *schedule; /* NULL unless the algorithm replays a file */
    uint64_t size;                 /* of a block, in packets; */
    bool is_total_size;            /* or of all of a rank's blocks */
    bool is_size_in_bytes;
    int64_t distance;
    cube_number setup;
    bool overrides_protocol_setup;
    const int64_t *values; /* for each rank, or NULL; */
    int operation;         /* and the index of the choice of `op` that combines them */
} cs_task;

typedef struct cs_task_graph {
    const cs_task *tasks;
    size_t count;
} cs_task_graph;

/* Whether the graph is one communication task, run once. Its plan is then the whole program. */
static inline bool cs_is_single_task(const cs_task_graph *graph)
{
    return graph->count == 1 && graph->tasks->kind == CS_COMMUNICATION_TASK &&
           graph->tasks->iteration_count == 1;
}

#endif
