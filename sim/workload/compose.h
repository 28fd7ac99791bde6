/* What the ways of composing plans share. */
#ifndef CS_COMPOSE_H
#define CS_COMPOSE_H

#include "plugin/registry.h"

/* Has an algorithm fill a blank plan for the job's root, and checks what it filled in. */
void cs_plan_with(cube_job *job, cube_plan *plan, const cs_entry *algorithm);

/* Turns a plan for root 0 into one for the job's root. */
void cs_move_root(cube_job *job, cube_plan *plan);

/* Whether a plan keeps no state, and has as many lanes on every rank, so that it can be composed. */
static inline bool cs_is_schedule(const cube_plan *plan)
{
    return !plan->lanes_of && !plan->start && !plan->finish && !plan->arrived;
}

/* Makes `plan` run `step` instead. Returns its new data: `size` bytes that begin with the plan as it was. The
 * plan keeps its symmetry. */
void *cs_wrap(cube_job *job, cube_plan *plan, void (*step)(const cube_plan *plan, cube_step *step),
              size_t size);

/* Fails if a step has ended its lane, which would cut short what the lane is composed with. */
static inline void cs_require_full_lane(const cube_step *step)
{
    if (step->ended)
        cube_fail(
            step->scope, CUBE_ERROR,
            "a plan that calls cube_end cannot be reversed, rotated or followed; post empty steps instead");
}

#endif
