#include "common/rails.h"
#include "common/at_least.h"
#include "common/pipeline.h"

const cube_key cs_rail_keys[] = {{"radix", .type = CUBE_KEY_INTEGER}, {}};
const cube_key cs_rail_pipeline_keys[] = {{"radix", .type = CUBE_KEY_INTEGER}, CS_SEGMENTS_KEY, {}};

/* Ranks 0 .. ranks-1, `size` to a server. */
static cube_servers make_equal_servers(cube_scope *scope, cube_rank ranks, uint32_t size)
{
    uint32_t *offsets = CUBE_NEW(scope, uint32_t, ranks / size + 1);
    cube_rank *members = CUBE_NEW(scope, cube_rank, ranks);
    uint32_t *rails = CUBE_NEW(scope, uint32_t, ranks);
    for (cube_rank rank = 0; rank < ranks; rank++) {
        offsets[rank / size + 1] = rank + 1;
        members[rank] = rank;
        rails[rank] = rank % size;
    }
    return (cube_servers){ranks / size, size, offsets, members, rails};
}

cube_servers cs_make_single_rank_servers(cube_scope *scope, cube_rank ranks)
{
    return make_equal_servers(scope, ranks, 1);
}

cube_servers cs_get_rail_servers(const cube_job *job, cube_rank ranks)
{
    if (ranks != job->goal.ranks) /* a part of a composed plan, whose nodes are unknown */
        return cs_make_single_rank_servers(job->scope, ranks);
    cube_servers servers = cube_get_servers(job);
    bool uses_grid = servers.max_size == 1 && job->grid->dimensions > 1;
    if (servers.count > 1 && !uses_grid)
        return servers;
    cube_servers regrouped = make_equal_servers(job->scope, ranks, uses_grid ? job->grid->radix[0] : 1);
    regrouped.ranks = servers.ranks;
    return regrouped;
}

bool cs_has_fixed_servers(const cube_job *job)
{
    bool fills_network =
        job->goal.ranks == job->graph->nodes && (job->graph->shape || job->graph->server_size);
    return cs_has_fixed_placement(job) || (fills_network && !cube_given(job->point, "radix"));
}

uint32_t cs_get_max_rail_count(const cube_job *job, const cube_servers *servers)
{
    const cube_graph *graph = job->graph;
    uint32_t line_size = graph->shape ? graph->shape->stride[graph->shape->dimensions > 0] : 1;
    uint32_t server_size = CUBE_MAX(servers->max_size, graph->server_size ? graph->server_size : line_size);
    return CUBE_MAX(CUBE_MIN(server_size, job->goal.ranks / 2), 1);
}

const cs_rank_location *cs_locate_ranks(cube_scope *scope, const cube_servers *servers)
{
    cs_rank_location *locations = CUBE_NEW(scope, cs_rank_location, servers->offsets[servers->count]);
    for (uint32_t server = 0; server < servers->count; server++)
        for (uint32_t index = 0; index < cs_get_server_size(servers, server); index++)
            locations[cs_get_server_rank(servers, server, index)] = (cs_rank_location){server, index};
    return locations;
}

uint32_t cs_list_crossings(const cube_servers *servers, uint32_t from_server, uint32_t to_server,
                           cs_crossing *out)
{
    const uint32_t *from_rails = servers->rails + servers->offsets[from_server];
    const uint32_t *to_rails = servers->rails + servers->offsets[to_server];
    uint32_t from_size = cs_get_server_size(servers, from_server);
    uint32_t to_size = cs_get_server_size(servers, to_server);
    uint32_t count = 0;
    for (uint32_t from = 0, to = 0; from < from_size && to < to_size;) {
        int order = CUBE_COMPARE(from_rails[from], to_rails[to]);
        if (order == 0 && out)
            out[count] = (cs_crossing){from, to};
        count += order == 0;
        from += order <= 0;
        to += order >= 0;
    }
    if (count)
        return count;
    count = CUBE_MIN(from_size, to_size);
    for (uint32_t i = 0; out && i < count; i++)
        out[i] = (cs_crossing){i, i};
    return count;
}
