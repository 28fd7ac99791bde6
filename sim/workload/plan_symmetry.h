/* What becomes of a plan's symmetry when its ranks are renumbered, or its data is cut into unequal pieces. */
#ifndef CS_PLAN_SYMMETRY_H
#define CS_PLAN_SYMMETRY_H

#include <cubesim/plan.h>

/* The least common multiple of two divisors of one number; 0 if either is 0. */
cube_rank cs_combine_periods(cube_rank a, cube_rank b);

/* The least divisor of `rank_count` below it that `is_period` accepts; 0 if there is none. */
cube_rank cs_find_period(cube_rank rank_count, bool (*is_period)(const void *context, cube_rank shift),
                         const void *context);

/* A permutation of a plan's ranks. */
typedef struct cs_permutation {
    cube_rank (*get_image)(const struct cs_permutation *self, cube_rank rank);
    cube_rank rank_count;
} cs_permutation;

/* Whether the permutation is the identity, or one of those that `symmetry` declares. */
bool cs_is_symmetry(const cube_symmetry *symmetry, const cs_permutation *permutation);

/* The symmetry that is left when rank order[i] has the role of rank i. `position` is the inverse of `order`.
 */
cube_symmetry cs_relabel_symmetry(cube_symmetry symmetry, const cube_rank *order, const cube_rank *position,
                                  cube_rank rank_count);

/* The part of a finished plan's symmetry that also keeps the lengths of messages, for blocks of `size`. */
cube_symmetry cs_get_sized_symmetry(const cube_plan *plan, uint64_t size);

#endif
