/* Balancing traffic over links: what the lower bound and the synthesis of schedules share.
 *
 * Each link has a price that rises steeply with its load. Traffic that keeps moving to its cheapest way ends
 * with the busiest link nearly as lightly loaded as it can be, and the prices then prove that it is. */
#ifndef CUBESIM_BALANCE_H
#define CUBESIM_BALANCE_H

#include <cubesim/job.h>
#include <math.h>

/* The row's `lower_bound` for a job that is a collective, and the part of it that counts no start-ups. */
CUBE_API double cube_lower_bound(const cube_job *job);
CUBE_API double cube_bandwidth_bound(const cube_job *job);

/* A time in some unit, without its last bits: so that the unit which the user chose decides no ties. */
static inline double cube_relative(double time, double unit)
{
    int exponent = 0;
    double fraction = frexp(unit > 0 ? time / unit : 0, &exponent);
    return ldexp(round(ldexp(fraction, 36)), exponent - 36);
}

/* A directed link, and the share of a message that crosses it. */
typedef struct cube_link_use {
    uint32_t link;
    double share;
} cube_link_use;

/* A way to send from one vertex to another: a single link, or a route through switches. */
typedef struct cube_channel {
    uint32_t from, to;
    uint32_t first_use, uses;
    double toll; /* its start-up cost, relative to a typical channel's */
} cube_channel;

/* A directed graph of channels, in which every vertex can reach every other that has any. */
typedef struct cube_channels {
    uint32_t vertices, links;
    const uint32_t *first; /* the channels into vertex v are at[first[v] .. first[v+1]-1] */
    const cube_channel *at;
    const cube_link_use *uses;
    size_t use_count;
    const double *block_time; /* for each link: the time that one block takes on it */
} cube_channels;

/* A loop in which `use` points to each link that a channel loads. */
#define CUBE_EACH_USE(use, channels, channel)                                                                \
    for (const cube_link_use *use = (channels)->uses + (channels)->at[channel].first_use,                    \
                             *const use##_end = use + (channels)->at[channel].uses;                          \
         use < use##_end; use++)

/* A link that is busy for `time` costs (time / scale)^(2^sharpness), and a channel `toll` times its own. */
typedef struct cube_pricing {
    double scale, toll;
    unsigned sharpness;
} cube_pricing;

static inline double cube_price(const cube_pricing *pricing, double time)
{
    double price = time / pricing->scale;
    if (pricing->sharpness > 4 && price < 0.1) /* or it would become a denormal number, and those are slow */
        price = 0.1;
    for (unsigned i = 0; i < pricing->sharpness; i++)
        price *= price;
    return CUBE_MIN(price, 1e100);
}

/* The traffic on each link, in blocks that are cut into `parts`. */
typedef struct cube_loads {
    const cube_channels *channels;
    uint32_t parts;
    cube_pricing pricing;
    double *busy;    /* each link's time */
    double *prices;  /* and its price with one part more */
    double *weights; /* by which its price is multiplied; 1 at first */
    double work;     /* roughly, the links looked at so far: a measure of effort that no machine changes */
} cube_loads;

CUBE_API cube_loads cube_loads_new(cube_scope *scope, const cube_channels *channels, uint32_t parts);

/* Recomputes the prices of all links, which must be done before any is loaded. The sharpness is at most 8. */
CUBE_API void cube_reprice(cube_loads *loads, cube_pricing pricing);

/* Adds `blocks`, which may be negative, to a link's load. */
static inline void cube_load_link(cube_loads *loads, uint32_t link, double blocks)
{
    double block = loads->channels->block_time[link];
    loads->busy[link] += blocks * block;
    loads->prices[link] =
        loads->weights[link] * cube_price(&loads->pricing, loads->busy[link] + block / loads->parts);
}

/* The time of the busiest link. */
CUBE_API double cube_congestion(const cube_loads *loads);

/* The sum of a channel's shares of the links' `lengths`. */
static inline double cube_channel_length(const cube_channels *channels, uint32_t channel,
                                         const double *lengths)
{
    double sum = 0;
    CUBE_EACH_USE (use, channels, channel)
        sum += use->share * lengths[use->link];
    return sum;
}

/* The shortest paths from all vertices to one. */
typedef struct cube_search {
    double *distance;         /* for each vertex; infinite if it has no path */
    uint32_t *next;           /* the first channel on its way */
    uint32_t *order, reached; /* the vertices that have a path, the nearest first */
} cube_search;

CUBE_API cube_search *cube_search_new(cube_scope *scope, const cube_channels *channels);

/* A channel counts its length, plus `toll` times its own. */
CUBE_API void cube_search_to(cube_search *search, uint32_t destination, const double *lengths, double toll);

/* Blocks that must go from one vertex to another. */
typedef struct cube_demand {
    uint32_t from, to;
    uint32_t blocks;
    uint32_t path; /* its first, or 0 while it has none */
} cube_demand;

/* A path that carries some of a demand's parts. */
typedef struct cube_path {
    uint32_t first, length; /* in the flow's `steps` */
    uint32_t parts;
    uint32_t next; /* of the same demand, or 0 */
} cube_path;

/* A concurrent flow: paths for all demands at once, each of which is cut into `parts`. Read-only. */
typedef struct cube_flow {
    cube_loads loads;
    cube_demand *demands;
    size_t demand_count;
    CUBE_ARRAY(cube_path) paths;
    CUBE_ARRAY(uint32_t) steps; /* channels */
} cube_flow;

/* A flow without paths yet. It keeps `demands`, in which those with one destination must be contiguous. */
CUBE_API cube_flow *cube_flow_new(cube_scope *scope, const cube_channels *channels, cube_demand *demands,
                                  size_t count, uint32_t parts);

/* Moves each demand's parts to its cheapest path, while that lowers the cost. */
CUBE_API void cube_flow_improve(cube_flow *flow, cube_pricing pricing);

#endif
