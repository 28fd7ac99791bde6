/* A job: one point of a sweep, as an algorithm sees it. */
#ifndef CUBESIM_JOB_H
#define CUBESIM_JOB_H

#include <cubesim/collective.h>
#include <cubesim/topology.h>

typedef enum cube_send_mode { CUBE_BUFFERED, CUBE_SYNCHRONOUS, CUBE_READY, CUBE_STANDARD } cube_send_mode;

typedef enum cube_switching { CUBE_STORE_AND_FORWARD, CUBE_CUT_THROUGH, CUBE_FLOW } cube_switching;

typedef enum cube_routing {
    CUBE_FIXED_ROUTING,
    CUBE_HASH_ROUTING,
    CUBE_SPREAD_ROUTING,
    CUBE_VALIANT_ROUTING
} cube_routing;

/* What a schedule file's reader returns. It may be the first member of a larger structure. */
typedef struct cube_schedule {
    cube_rank ranks;
    cube_collective collective;
} cube_schedule;

/* Made by the library only. Under `window` or `along` it is the job of one group, whose ranks count from 0.
 * Times are in seconds if `seconds`, else in the user's own unit. */
typedef struct cube_job {
    cube_scope *scope;
    cube_point *point;
    const cube_graph *graph;
    const cube_schedule *schedule;

    cube_goal goal;          /* a plan may set its `members` */
    const cube_shape *shape; /* the ranks' cube; one dimension for an algorithm that needs no cube */
    uint64_t size;           /* packets in a block; a plan may change it */
    uint64_t seed;

    double beta, mu, flight, gamma;
    cube_send_mode send_mode;
    uint64_t buffered_below; /* sends shorter than this are complete at once */
    bool seconds, one_port;
    bool checked;  /* `verify` is not `never` */
    bool placed;   /* ranks do not lie on the nodes of the same number */
    bool ideal;    /* equal, intact links that store and forward, and no cost but beta, mu and gamma */
    bool complete; /* every two ranks are neighbours */
    bool on_cube;  /* ranks that differ in one digit of `shape` are neighbours */

    const char *remark; /* a plan may set it, for the row's note */

    cube_rank all_ranks; /* in the run; more than the goal's where groups of ranks work by themselves */
    cube_switching switching;
    double overhead, setup;
    /* The sides of the grid that the ranks lie on, even if the algorithm needs no cube; one if there is none.
     */
    const cube_shape *grid;
    cube_routing routing;
    bool has_random_failures;  /* each repeat fails other nodes or links, and `check` and `at_least` see no
                                  failed link */
    bool has_random_placement; /* each repeat puts the ranks on other nodes */
    bool has_custom_placement; /* the ranks do not simply take the nodes that are up in order */
    uint32_t max_segments;     /* the most that cube_tune will choose; 0 for no limit */
    double efficiency; /* the share of each link's bandwidth that the protocol uses, which `mu` allows for */
} cube_job;

typedef struct cube_link {
    double beta, mu, flight;
} cube_link;

/* The network in terms of ranks, without its failed links. `out` needs a capacity of the graph's degree, and
 * the point is skipped if switches give a rank more neighbours than that: cube_joined_ranks has no such
 * limit. */
CUBE_API uint32_t cube_neighbours(const cube_job *job, cube_rank rank, cube_rank *out);

/* Hops between two ranks, before any link fails. */
CUBE_API uint32_t cube_hops(const cube_job *job, cube_rank from, cube_rank to);

/* The seed for what a plan's `start` draws anew in each of the `repeats`. */
CUBE_API uint64_t cube_repeat_seed(const cube_job *job);

/* The minimum beta, mu and flight of any link. */
CUBE_API cube_link cube_cheapest_link(const cube_job *job);

/* Whether the job satisfies Mora and Teruel's model: ideal links, all ports and buffered sends. */
static inline bool cube_paper_model(const cube_job *job)
{
    return job->ideal && !job->one_port && job->send_mode == CUBE_BUFFERED;
}

static inline bool cube_is_buffered(const cube_job *job, uint64_t packets)
{
    return packets < job->buffered_below;
}

/* The time that a message of `packets` holds a link. */
static inline double cube_link_time(cube_link link, double packets)
{
    return link.beta + packets * link.mu;
}

/* The same on a link that has the run's own costs. */
static inline double cube_transfer(const cube_job *job, double packets)
{
    cube_link link = {job->beta, job->mu, job->flight};
    return cube_link_time(link, packets);
}

#endif
