/* The search for a schedule. It makes candidates, the quick and coarse ones first, until one is near the
 * bound or no finer one could gain. */
#ifndef CS_SYNTHESIS_SEARCH_H
#define CS_SYNTHESIS_SEARCH_H

#include "synthesis/selection.h"

/* The share of the best time so far that is too small a gain to search for. */
static constexpr double CS_SMALL_GAIN = 0.012;

typedef struct cs_synthesis {
    cs_selection selection;
    bool by_trees;    /* a block goes to all ranks, not to one */
    bool tries_rings; /* which can gain on a balanced candidate by sharing no links */
    cube_range roots;
    double bound;    /* on the time of the packets alone */
    double startups; /* along the first candidate's longest path */
    double max_work; /* in the measure of cube_loads */
} cs_synthesis;

static inline bool cs_has_candidate(const cs_synthesis *self)
{
    return isfinite(self->selection.estimate.time);
}

bool cs_is_good_enough(const cs_synthesis *self);

/* As cs_offer_candidate. */
void cs_try_candidate(cs_synthesis *self, cs_candidate candidate, bool may_pipeline);

#endif
