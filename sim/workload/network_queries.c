/* The network as algorithms see it: by rank, not by node. */
#include "platform/route.h"
#include "platform/search.h"
#include "plugin/builtin_api.h"
#include "workload/job.h"

#include <string.h>

static const cs_job *get_job(const cube_job *job)
{
    return (const cs_job *)job;
}

static const cs_placement *get_members(const cube_job *job)
{
    get_job(job)->queries->depends_on_nodes = true;
    return &get_job(job)->members;
}

uint64_t cube_repeat_seed(const cube_job *job)
{
    return cs_get_repeat_seed(get_job(job)->scenario, get_job(job)->draw->repeat);
}

cube_rank *cs_resolve_ranks(const cube_job *job, const cs_rank_reference *references, size_t count)
{
    get_job(job)->queries->depends_on_nodes = true;
    cs_rank_directory ranks = cs_get_rank_directory(get_job(job));
    return cs_resolve_rank_references(job->scope, &ranks, references, count);
}

cube_node cube_node_of(const cube_job *job, cube_rank rank)
{
    const cs_placement *placement = get_members(job);
    if (rank >= placement->ranks)
        cube_fail(job->scope, CUBE_ERROR, "the algorithm names rank %u, but there are only %u", rank,
                  placement->ranks);
    return cs_node_of(placement, rank);
}

static cube_node check_vertex(const cube_job *job, cube_node vertex)
{
    if (vertex >= cube_vertices(job->graph))
        cube_fail(job->scope, CUBE_ERROR, "the algorithm names vertex %u, but there are only %u", vertex,
                  cube_vertices(job->graph));
    return vertex;
}

cube_rank cube_rank_at(const cube_job *job, cube_node vertex)
{
    return cs_rank_of(get_members(job), check_vertex(job, vertex));
}

uint32_t cube_vertex_neighbours(const cube_job *job, cube_node vertex, cube_node *out)
{
    return cs_list_neighbours(get_job(job)->network, check_vertex(job, vertex), out);
}

cube_link cube_vertex_link(const cube_job *job, cube_node vertex, cube_node neighbour)
{
    return cs_get_link(get_job(job)->network, check_vertex(job, vertex), check_vertex(job, neighbour));
}

cube_route cube_route_between(const cube_job *job, cube_rank from, cube_rank to)
{
    return cs_list_route_links(get_job(job)->network, cube_node_of(job, from), cube_node_of(job, to));
}

/* Those that are joined to a rank without passing the ranks of other groups. */
static const cube_rank *list_joined_in_communicator(const cs_job *job, cube_rank rank, uint32_t *count)
{
    uint32_t all = 0;
    const cube_rank *joined =
        cs_list_joined_ranks(job->network, &job->placement, cube_node_of(&job->job, rank), &all);
    cube_rank *kept = job->queries->joined_ranks;
    *count = 0;
    for (uint32_t i = 0; i < all; i++) {
        kept[*count] = cs_rank_of(&job->members, cs_node_of(&job->placement, joined[i]));
        *count += kept[*count] != CUBE_NONE;
    }
    return kept;
}

static bool is_communicator_connected(const cs_job *job)
{
    cube_scope *scope = job->job.scope;
    cube_rank ranks = job->members.ranks;
    cube_rank *queue = CUBE_NEW(scope, cube_rank, ranks);
    bool *seen = CUBE_NEW(scope, bool, ranks);
    uint32_t found = seen[0] = 1;
    for (uint32_t head = 0, count = 0; head < found && found < ranks; head++) {
        const cube_rank *joined = list_joined_in_communicator(job, queue[head], &count);
        for (const cube_rank *next = joined; next < joined + count; seen[*next++] = true)
            if (!seen[*next])
                queue[found++] = *next;
    }
    cube_release(scope, seen);
    cube_release(scope, queue);
    return found == ranks;
}

/* A group keeps to its own links if those connect it. Otherwise the nodes of other groups forward for it. */
const cube_rank *cube_joined_ranks(const cube_job *job, cube_rank rank, uint32_t *count)
{
    const cs_job *self = get_job(job);
    cs_network_queries *queries = self->queries;
    if (self->communicators.count > 1 && !queries->connectivity) {
        queries->joined_ranks = CUBE_NEW(job->scope, cube_rank, job->goal.ranks);
        queries->connectivity = is_communicator_connected(self) ? CS_CONNECTED : CS_DISCONNECTED;
    }
    return queries->connectivity == CS_CONNECTED
               ? list_joined_in_communicator(self, rank, count)
               : cs_list_joined_ranks(self->network, &self->members, cube_node_of(job, rank), count);
}

uint32_t cube_neighbours(const cube_job *job, cube_rank rank, cube_rank *out)
{
    uint32_t count = 0;
    const cube_rank *joined = cube_joined_ranks(job, rank, &count);
    if (count > job->graph->degree)
        cube_fail(job->scope, CUBE_SKIPPED,
                  "%s has a buffer for fewer than the %u neighbours that switches or idle nodes give rank "
                  "%u; it should call "
                  "cube_joined_ranks",
                  job->point->algorithm->name, count, rank);
    memcpy(out, joined, count * sizeof *out);
    return count;
}

cube_link cube_cheapest_link(const cube_job *job)
{
    return get_job(job)->network->min_costs;
}

uint32_t cube_hops(const cube_job *job, cube_rank from, cube_rank to)
{
    return cs_distance(get_job(job)->network, cube_node_of(job, from), cube_node_of(job, to));
}

cube_rank cs_find_farthest_rank(const cube_job *job, cube_rank from)
{
    if (job->goal.ranks == job->graph->nodes)
        return cube_rank_at(job, cs_find_farthest(get_job(job)->network, cube_node_of(job, from)));
    cube_rank farthest = from;
    uint32_t max_hops = 0;
    for (cube_rank rank = 0; rank < job->goal.ranks; rank++) {
        uint32_t hops = cube_hops(job, from, rank);
        farthest = hops > max_hops ? rank : farthest;
        max_hops = hops > max_hops ? hops : max_hops;
    }
    return farthest;
}
