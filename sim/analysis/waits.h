/* Who waits for whom at the end of a run that has deadlocked. */
#ifndef CS_WAITS_H
#define CS_WAITS_H

#include "analysis/trace.h"

typedef struct cs_wait {
    cube_rank rank, peer; /* the peer may be CUBE_ANY */
    uint32_t op;          /* the send or receive that has no partner */
    bool in_cycle;
} cs_wait;

typedef CUBE_ARRAY(cs_wait) cs_waits;

/* One wait for each rank that has any, by rank: that of its lowest lane, for its lowest peer. */
cs_waits cs_find_waits(const cs_trace *trace);

#endif
