/* The network as synthesis sees it: a channel from each rank to each that a link, or a route through
 * switches, joins it to. */
#ifndef CS_CONNECTIONS_H
#define CS_CONNECTIONS_H

#include <cubesim/balance.h>

/* The directions in which a candidate is run: backwards first, if both. */
enum { CS_FORWARDS = 1, CS_BACKWARDS = 2 };

/* The job's costs. All times in synthesis are relative to `unit`. */
typedef struct cs_costs {
    cube_job *job;
    double unit;
    double packets; /* in a block of a candidate */
    cube_link min_costs;
    double gamma, overhead;
} cs_costs;

cs_costs cs_get_costs(cube_job *job, double packets);

/* What a message pays on a channel. */
typedef struct cs_timing {
    cube_link whole;     /* the sums of beta and of flight, and the mu of the slowest link */
    double largest_beta; /* of one link */
    double other_mu;     /* the sum over the other links, if each stores the message and forwards it */
} cs_timing;

typedef struct cs_connections {
    cube_scope *scope;
    cube_channels channels; /* whose vertices are the ranks */
    uint32_t count, degree; /* of channels: in all, and the maximum into one rank */
    uint32_t *reverse;      /* for each channel, the one that runs the other way */
    const bool *forwards;   /* in rings, for each rank and each other: whether it is its next; else nullptr */
    cs_timing *timings;
    double *startups; /* for each link: how long each message holds it, whatever its length */
    const cs_costs *costs;
    double barrier_time; /* of empty messages to rank 0 and back, if channels are contended */
    bool flows;          /* switching=flow */
    bool relayed;        /* some channel has several hops */
    bool contended;      /* both of those: channels share links fairly */
    bool uneven;         /* channels differ in mu */
    bool thinned;        /* some channels have been left out */
} cs_connections;

/* Which channels to keep, where a link of a rank leads to several others. */
typedef enum cs_density {
    CS_ALL_CHANNELS,
    CS_FEW_CHANNELS, /* of each large set that goes equally far, only some, at ever wider gaps */
    CS_RING_CHANNELS /* only that to the next rank, so that links need not be shared */
} cs_density;

/* nullptr if there are too many. */
cs_connections *cs_build_connections(const cs_costs *costs, cs_density density);

#endif
