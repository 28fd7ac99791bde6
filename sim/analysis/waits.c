#include "analysis/waits.h"

static uint64_t get_precedence(const cs_trace *trace, uint32_t op)
{
    return cs_pair(trace->steps.at[trace->ops.at[op].step].lane, trace->ops.at[op].peer);
}

static bool is_blocked(const cs_trace *trace, const cs_traced_op *op)
{
    bool needs_partner = op->kind == CUBE_SEND ? !cube_is_buffered(&trace->job->job, op->packets)
                                               : op->kind == CUBE_RECV || op->kind == CUBE_RECV_COMBINE;
    return needs_partner && op->partner == CUBE_NONE;
}

cs_waits cs_find_waits(const cs_trace *trace)
{
    cube_rank ranks = trace->plan->ranks;
    cs_wait *of_rank = CUBE_NEW(trace->scope, cs_wait, ranks);
    for (cube_rank rank = 0; rank < ranks; rank++)
        of_rank[rank] = (cs_wait){rank, CUBE_NONE, CUBE_NONE};
    for (uint32_t i = 0; i < trace->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        cs_wait *wait = &of_rank[trace->steps.at[op->step].rank];
        if (is_blocked(trace, op) &&
            (wait->op == CUBE_NONE || get_precedence(trace, i) < get_precedence(trace, wait->op)))
            *wait = (cs_wait){wait->rank, op->peer, i};
    }
    /* A walk along the waits that meets its own track has found a cycle. */
    uint32_t *walk = CUBE_NEW(trace->scope, uint32_t, ranks);
    for (cube_rank start = 0; start < ranks; start++) {
        cube_rank at = start;
        for (; at < ranks && !walk[at]; at = of_rank[at].peer)
            walk[at] = start + 1;
        for (; at < ranks && walk[at] == start + 1 && !of_rank[at].in_cycle; at = of_rank[at].peer)
            of_rank[at].in_cycle = true;
    }
    cs_waits waits = {0};
    for (cube_rank rank = 0; rank < ranks; rank++)
        if (of_rank[rank].op != CUBE_NONE)
            *CUBE_APPEND(trace->scope, waits) = of_rank[rank];
    return waits;
}
