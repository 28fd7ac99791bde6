/* The network under a job, as it is after any failures: for algorithms that fit themselves to it. */
#ifndef CUBESIM_NETWORK_H
#define CUBESIM_NETWORK_H

#include <cubesim/job.h>

/* The ranks that a link joins to this one, directly or through vertices that hold no rank, such as switches.
 * The nearest come first. The list is the job's, and lasts until the next call. */
CUBE_API const cube_rank *cube_joined_ranks(const cube_job *job, cube_rank rank, uint32_t *count);

/* The node that a rank lies on, and the job's rank on a vertex, which is CUBE_NONE if it holds none. */
CUBE_API cube_node cube_node_of(const cube_job *job, cube_rank rank);
CUBE_API cube_rank cube_rank_at(const cube_job *job, cube_node vertex);

/* A vertex's neighbours over links that work: none, if it is down. `out` needs a capacity of
 * cube_most_neighbours.
 */
CUBE_API uint32_t cube_vertex_neighbours(const cube_job *job, cube_node vertex, cube_node *out);
CUBE_API cube_link cube_vertex_link(const cube_job *job, cube_node vertex, cube_node neighbour);

/* The job's ranks, server by server. A server is a line of the network's dimension 0, or what its file says;
 * otherwise each node is its own. Servers may hold different numbers of the job's ranks, but at least one. */
typedef struct cube_servers {
    uint32_t count;
    uint32_t max_size; /* the most ranks in one server */
    const uint32_t
        *offsets; /* server s has the items offsets[s] .. offsets[s + 1] - 1 of the next two arrays */
    const cube_rank *ranks;
    /* The index of each rank's node within its server, ascending. Nodes of equal index share a rail. */
    const uint32_t *rails;
} cube_servers;

/* The arrays are the job's. */
CUBE_API cube_servers cube_get_servers(const cube_job *job);

/* One direction of a link on a route. */
typedef struct cube_route_link {
    cube_node from, to;
    double share; /* of the message: 1, unless routing is `spread` */
    /* Whether it lies on the one path that gives the route its `beta`, and on that which gives its `flight`.
     */
    bool sets_beta, sets_flight;
    uint32_t price; /* the cost class: links with equal values have equal costs */
} cube_route_link;

typedef struct cube_route {
    const cube_route_link *links; /* in order of their distance from the source */
    uint32_t count;
    uint32_t hops;       /* along any one path */
    double beta, flight; /* the largest sum along any path */
    double largest_beta; /* of one link */
    double mu;           /* the largest share * mu: the time a packet takes if the message is alone */
} cube_route;

/* The links that a message between two ranks loads under the run's routing, or under `valiant` those of the
 * fixed route. They are the job's, and last until the next call. */
CUBE_API cube_route cube_route_between(const cube_job *job, cube_rank from, cube_rank to);

#endif
