/* The critical path: the chain of transfers and computing that a run's end waited for. */
#ifndef CS_CRITICAL_H
#define CS_CRITICAL_H

#include "analysis/trace.h"

/* Where time goes. */
typedef enum cs_term {
    CS_BETA_TERM,
    CS_MU_TERM,
    CS_FLIGHT_TERM,
    CS_COMPUTING_TERM,
    CS_WAITING_TERM,
    CS_SHARING_TERM, /* draining more slowly than it would alone */
    CS_OVERHEAD_TERM,
    CS_SETUP_TERM,
    CS_LATE_TERM,
    CS_JITTER_TERM,
    CS_TERMS
} cs_term;

/* A hop, a whole flow, or a stretch on one node. Its terms add up to its time. */
typedef struct cs_path_segment {
    cs_ticks start, end;
    cs_ticks terms[CS_TERMS];
    const cs_traced_step *step;
    const cs_traced_hop *hop; /* a flow's last; NULL on a node */
    cube_node from, to;
    uint32_t startups;
    uint64_t packets;         /* those whose μ counts: under cut-through, only the last hop's */
    const cs_hop *bottleneck; /* the link on which other flows held this one back, or NULL */
} cs_path_segment;

typedef struct cs_path {
    CUBE_ARRAY(cs_path_segment) legs; /* the last first */
    cs_ticks terms[CS_TERMS];
    uint64_t startups;
    cube_wide packets;
} cs_path;

/* How long a hop's share of a message takes at the link's full rate, without the start-up. */
cs_ticks cs_get_drain_time(const cs_trace *trace, const cs_traced_hop *hop);

/* For a run that ended. */
cs_path cs_critical_path(cs_trace *trace);

#endif
