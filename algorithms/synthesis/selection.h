/* Keeping the best of the candidates offered, each with the pipelining that suits it. */
#ifndef CS_SELECTION_H
#define CS_SELECTION_H

#include "synthesis/estimate.h"

typedef struct cs_selection {
    const cs_costs *costs;
    unsigned directions;
    bool combines;
    uint32_t blocks; /* that a rank holds */

    cs_schedule best;
    cs_estimate estimate;        /* of the best; its time is infinite while there is none */
    bool is_at_segment_limit;    /* the best has as many as it may */
    double min_unsegmented_time; /* the minimum time of any candidate in one segment */
    double
        estimate_error; /* how many times longer than estimated the last schedule that was simulated took */
    double work;        /* as in cube_loads */
} cs_selection;

/* A block may always have this many parts, however many ranks there are. */
static constexpr uint32_t CS_GUARANTEED_PARTS = 4;

/* The maximum number of parts, segments included, that a block may be cut into, if a rank needs so much
 * scratch. */
uint32_t cs_get_max_parts(const cs_selection *selection, uint32_t scratch);

/* Takes over the candidate. Only if it `may_pipeline` are segments tried. */
void cs_offer_candidate(cs_selection *selection, cs_candidate candidate, bool may_pipeline);

#endif
