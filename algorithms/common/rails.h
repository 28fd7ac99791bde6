/* Servers and the rails between them, for rail-rings, rail-trees and rail-chains. An *index* counts the ranks
 * of one server from 0, in the order of their rails. */
#ifndef CS_RAILS_H
#define CS_RAILS_H

#include <cubesim/algorithm.h>
#include <cubesim/network.h>

/* The key `radix`, alone and with `segments`. */
extern const cube_key cs_rail_keys[], cs_rail_pipeline_keys[];

/* Ranks 0 .. ranks-1, each a server by itself. */
cube_servers cs_make_single_rank_servers(cube_scope *scope, cube_rank ranks);

/* The servers for a plan of `ranks` ranks. Where there is only one server, each rank counts as a server.
 * Where each server holds one rank, the lines of the lowest dimension of the job's grid count as servers. */
cube_servers cs_get_rail_servers(const cube_job *job, cube_rank ranks);

/* Whether those servers consist of the same nodes in every repeat. */
bool cs_has_fixed_servers(const cube_job *job);

/* An upper bound on the number of rails that a plan uses in any repeat. */
uint32_t cs_get_max_rail_count(const cube_job *job, const cube_servers *servers);

static inline uint32_t cs_get_server_size(const cube_servers *servers, uint32_t server)
{
    return servers->offsets[server + 1] - servers->offsets[server];
}

static inline cube_rank cs_get_server_rank(const cube_servers *servers, uint32_t server, uint32_t index)
{
    return servers->ranks[servers->offsets[server] + index];
}

typedef struct cs_rank_location {
    uint32_t server, index;
} cs_rank_location;

/* The inverse of cs_get_server_rank: an item for each rank. */
const cs_rank_location *cs_locate_ranks(cube_scope *scope, const cube_servers *servers);

/* A pair of indices between which data passes from one server to another. */
typedef struct cs_crossing {
    uint32_t from, to;
} cs_crossing;

/* Lists the rails that both servers have or, if there is none, pairs their ranks by index. Returns the count,
 * which is at least 1 and at most the size of either server. `out` may be nullptr. */
uint32_t cs_list_crossings(const cube_servers *servers, uint32_t from_server, uint32_t to_server,
                           cs_crossing *out);

#endif
