#include "experiment/selector.h"

#include <math.h>
#include <stdlib.h>

/* Equal times that were counted on different clocks may differ in their last bits. */
constexpr double TIE_TOLERANCE = 1e-14;
/* Likewise, where a clock rounds: a candidate is cut short only if it is slower by more than this. */
constexpr double LIMIT_TOLERANCE = 1e-8;

static bool is_faster(const cs_candidate *candidate, const cs_candidate *other)
{
    if (!other)
        return true;
    return fabs(candidate->time - other->time) <= TIE_TOLERANCE * candidate->time
               ? candidate->index < other->index
               : candidate->time < other->time;
}

static double get_time_limit(const cs_selector *self)
{
    const cs_candidate *last = self->finalists[self->finalist_count - 1].candidate;
    if (self->times_all)
        return 0;
    return last ? last->time * (1 + LIMIT_TOLERANCE) : self->time_limit;
}

void cs_evaluate_candidate(cs_selector *self, cs_candidate *candidate)
{
    double limit = get_time_limit(self);
    candidate->verdict = CS_PROVEN_SLOWER;
    if (limit > 0 && candidate->min_time > limit)
        return;
    struct cs_finalist entrant = {candidate,
                                  self->spare_scope ? self->spare_scope : cs_scope_child(self->scope)};
    candidate->verdict = self->evaluate(self->context, candidate, entrant.scope, limit);
    if (candidate->verdict == CS_TIMED && limit > 0 && candidate->time > limit)
        candidate->verdict = CS_PROVEN_SLOWER;
    for (size_t i = 0; candidate->verdict == CS_TIMED && entrant.candidate && i < self->finalist_count; i++) {
        if (is_faster(entrant.candidate, self->finalists[i].candidate)) {
            struct cs_finalist displaced = self->finalists[i];
            self->finalists[i] = entrant;
            entrant = displaced;
        }
    }
    self->spare_scope = entrant.scope;
    if (entrant.scope)
        cs_scope_clear(entrant.scope);
}

static int compare_estimates(const void *left, const void *right)
{
    const cs_candidate *a = left;
    const cs_candidate *b = right;
    if (a->is_costly != b->is_costly)
        return a->is_costly ? 1 : -1;
    return a->estimate != b->estimate ? CUBE_COMPARE(a->estimate, b->estimate)
                                      : CUBE_COMPARE(a->index, b->index);
}

const cs_candidate *cs_select_fastest(cs_selector *self, cs_candidate *candidates, size_t count)
{
    if (count > 1)
        qsort(candidates, count, sizeof *candidates, compare_estimates);
    for (size_t i = 0; i < count; i++) {
        cube_poll(self->scope, (double)i / (double)count);
        cs_evaluate_candidate(self, &candidates[i]);
    }
    return self->finalists->candidate;
}
