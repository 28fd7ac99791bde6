#include "synthesis/size_limits.h"

/* Maximum ranks: in all, in a transposition, and where messages pass through vertices that hold no rank. */
static constexpr uint32_t MAX_RANKS = 8192;
static constexpr uint32_t MAX_TRANSPOSITION_RANKS = 1024;
static constexpr uint32_t MAX_RELAYED_RANKS = 2048;

void cs_check_hops(cube_scope *scope, double hops)
{
    if (hops > 0x1p25) /* each takes some fifty bytes */
        cube_fail(scope, CUBE_SKIPPED,
                  "synthesis plans every hop of every block, and its limit is 2^25 hops");
}

void cs_check_synthesis_size(const cube_job *job)
{
    bool relayed = job->goal.ranks < job->graph->nodes - job->graph->nodes / 8;
    uint32_t max_ranks = job->goal.collective == CUBE_TRANSPOSITION ? MAX_TRANSPOSITION_RANKS
                         : relayed || job->graph->switches          ? MAX_RELAYED_RANKS
                                                                    : MAX_RANKS;
    if (job->goal.ranks > max_ranks)
        cube_fail(job->scope, CUBE_SKIPPED,
                  "synthesis plans every block for every rank, and its limit here is %u ranks", max_ranks);
    if (job->goal.collective == CUBE_TRANSPOSITION && job->goal.ranks == job->graph->nodes &&
        !job->graph->switches)
        cs_check_hops(job->scope, job->graph->distance_sum);
}
