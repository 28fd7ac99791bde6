/* A sweep that chooses: the keys that it chooses over, and its groups of candidates. */
#ifndef CS_CHOICE_GROUPS_H
#define CS_CHOICE_GROUPS_H

#include "config/point_list.h"

/* Sets `chooses` and `over` from a list of keys with commas between. */
void cs_read_over_keys(cs_point_list *list, const char *keys);

/* Sorts the points into `groups`: those that do the same job, and differ only in the keys chosen over. */
void cs_group_points(cs_point_list *list);

/* What tells a candidate from the others of its group, such as "base=4 allreduce/ring". */
const char *cs_format_candidate_name(cube_scope *scope, const cs_point_list *list, const size_t *keys,
                                     size_t key_count, const cube_point *point);

/* A copy of the point with a `radix`. */
cube_point *cs_give_radix(const cube_point *point, uint32_t radix);

/* Has the winner's row say in full what was compared, even by keys that only the losers use. */
void cs_show_group_keys(const cs_point_list *list, cs_address address, cube_point *winner);

#endif
