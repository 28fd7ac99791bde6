#include "synthesis/search.h"

bool cs_is_good_enough(const cs_synthesis *self)
{
    const cs_selection *selection = &self->selection;
    double time = selection->estimate.time;
    if (!cs_has_candidate(self))
        return false;
    return selection->work > self->max_work ||
           time <= (self->bound + self->startups) * (1 + 2 * CS_SMALL_GAIN) ||
           (!selection->is_at_segment_limit && !(self->tries_rings && selection->best.contends) &&
            selection->estimate.congestion <= self->bound + CS_SMALL_GAIN * time);
}

void cs_try_candidate(cs_synthesis *self, cs_candidate candidate, bool may_pipeline)
{
    cube_link link = self->selection.costs->min_costs;
    if (!cs_has_candidate(self))
        self->startups =
            candidate.steps * (link.beta + link.flight) * __builtin_popcount(self->selection.directions);
    cs_offer_candidate(&self->selection, candidate, may_pipeline);
}
