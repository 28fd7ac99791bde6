/* The servers of a communicator. */
#include "util/sort.h"
#include "workload/job.h"

#include <cubesim/network.h>

static cube_servers list_servers(const cs_job *job)
{
    cube_scope *scope = job->job.scope;
    const cube_shape *cube = job->communicators.cube;
    uint32_t server_size = job->scenario->platform.server_size;
    /* A radix, or a layout on a network that has no servers, makes them of the lowest side of the ranks'
     * cube. */
    bool by_rank = job->communicators.has_radix || !server_size;
    if (by_rank)
        server_size = cube && cube->dimensions > 1 ? cube->radix[0] : 1;
    cube_rank rank_count = job->job.goal.ranks;
    cs_keyed_array order = {};
    cs_keyed_array spare = {};
    for (cube_rank rank = 0; rank < rank_count; rank++)
        *CUBE_APPEND(scope, order) = (cs_keyed){by_rank ? rank : cs_node_of(&job->members, rank), rank};
    cs_sort(scope, &order, &spare);

    uint32_t *offsets = CUBE_NEW(scope, uint32_t, (size_t)rank_count + 1);
    uint32_t *rails = CUBE_NEW(scope, uint32_t, rank_count);
    cube_rank *ranks = CUBE_NEW(scope, cube_rank, rank_count);
    cube_servers servers = {.offsets = offsets, .ranks = ranks, .rails = rails};
    for (uint32_t i = 0; i < rank_count; i++) {
        servers.count += i == 0 || order.at[i].key / server_size != order.at[i - 1].key / server_size;
        offsets[servers.count] = i + 1;
        servers.max_size = CUBE_MAX(servers.max_size, i + 1 - offsets[servers.count - 1]);
        ranks[i] = (cube_rank)order.at[i].value;
        rails[i] = (uint32_t)(order.at[i].key % server_size);
    }
    cube_release(scope, order.at);
    cube_release(scope, spare.at);
    return servers;
}

cube_servers cube_get_servers(const cube_job *job)
{
    const cs_job *self = (const cs_job *)job;
    if (!self->queries->servers.count)
        self->queries->servers = list_servers(self);
    return self->queries->servers;
}
