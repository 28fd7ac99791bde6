/* `best`: the fastest of each group of a sweep's points. */
#ifndef CS_BEST_H
#define CS_BEST_H

#include "experiment/rows.h"

/* Gives the task the row of its group's winner, in `scope`. */
void cs_choose_best(cube_scope *scope, cs_sweep_task *task);

/* Where ranks have no cube of their own, a cube algorithm is a candidate once for each radix that fits. This
 * is the least such radix above `radix` for a point that could not be prepared; 0 if there is none. */
uint32_t cs_get_next_radix(const cs_rejection *rejection, uint32_t radix);

#endif
