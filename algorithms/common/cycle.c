#include "common/cycle.h"
#include "common/cycle_repair.h"

#include <cubesim/network.h>
#include <stdlib.h>

/* The position of a label on a Hamiltonian cycle of `shape`. Each dimension turns a cycle into one through
 * `side` copies of it: traverse the copies in alternating directions without each one's first label, and
 * return along those. */
static uint32_t get_cycle_position(const cube_shape *shape, uint32_t label)
{
    uint32_t position = 0;
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        uint32_t length = shape->stride[d];
        uint32_t side = shape->radix[d];
        uint32_t copy = cube_digit(shape, label, d);
        if (length == 1)
            position = copy;
        else if (position)
            position = copy * (length - 1) + (copy % 2 ? length - position : position);
        else if (copy)
            position = side * length - copy;
    }
    return position;
}

static cube_rank *list_grid_cycle(const cube_job *job)
{
    cube_rank *cycle = CUBE_NEW(job->scope, cube_rank, job->goal.ranks);
    for (cube_rank rank = 0; rank < job->goal.ranks; rank++)
        cycle[get_cycle_position(job->grid, rank)] = rank;
    return cycle;
}

static int compare_keys(const void *left, const void *right)
{
    return CUBE_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* The whole network's cycle, without the nodes that hold no rank of the job. */
static cube_rank *list_network_cycle(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    uint64_t *keys = CUBE_NEW(job->scope, uint64_t, k);
    for (cube_rank rank = 0; rank < k; rank++)
        keys[rank] = (uint64_t)get_cycle_position(job->graph->shape, cube_node_of(job, rank)) << 32 | rank;
    qsort(keys, k, sizeof *keys, compare_keys);
    cube_rank *cycle = CUBE_NEW(job->scope, cube_rank, k);
    for (cube_rank i = 0; i < k; i++)
        cycle[i] = (cube_rank)keys[i];
    cube_release(job->scope, keys);
    return cycle;
}

/* The ranks in ring order; nullptr stands for 0, 1, 2 ... */
static cube_rank *find_cycle(const cube_job *job)
{
    const cube_graph *graph = job->graph;
    if (graph->switches || (job->placed && job->has_custom_placement))
        return nullptr;
    /* An ideal group of a hypercube or torus has all the links of its grid, so all groups can share one plan.
     */
    bool fills_grid =
        job->goal.ranks == graph->nodes || (job->ideal && !job->placed && graph->family != CUBE_MESH);
    if (fills_grid || !graph->shape || graph->shape->dimensions < 2)
        return job->placed || job->grid->dimensions < 2 ? nullptr : list_grid_cycle(job);
    cube_rank *cycle = list_grid_cycle(job);
    uint64_t penalty = cs_get_cycle_penalty(job, cycle);
    if (!penalty)
        return cycle;
    cube_rank *network_cycle = list_network_cycle(job);
    bool is_shorter = cs_get_cycle_penalty(job, network_cycle) < penalty;
    cube_release(job->scope, is_shorter ? cycle : network_cycle);
    cycle = is_shorter ? network_cycle : cycle;
    cs_repair_cycle(job, cycle);
    return cycle;
}

void cs_map_to_cycle(cube_job *job, cube_plan *plan)
{
    /* A part of a composed plan may have fewer ranks, whose nodes are unknown. */
    const cube_rank *cycle = plan->ranks == job->goal.ranks ? find_cycle(job) : nullptr;
    if (cycle)
        cube_relabel(job, plan, cycle);
}

bool cs_cycle_is_ideal(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    if (!job->ideal || job->complete || k == 1)
        return job->ideal;
    const cube_rank *cycle = find_cycle(job);
    for (cube_rank i = 0; i < k; i++) {
        cube_rank next = cube_wrap(i, 1, k);
        if (cube_hops(job, cycle ? cycle[i] : i, cycle ? cycle[next] : next) != 1)
            return false;
    }
    return true;
}
