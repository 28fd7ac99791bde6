/* The columns that show a sweep's keys, and their cells. */
#ifndef CS_KEY_COLUMNS_H
#define CS_KEY_COLUMNS_H

#include "config/point_list.h"

/* What the points' keys call for. Start with a zeroed one. */
typedef struct cs_shown_keys {
    bool is_shown[CS_MAX_KEYS];
    bool has_flows; /* some point has switching=flow */
    /* Set by cs_list_key_columns: which keys that have results of their own are in use. */
    bool limits_cabling, has_library, has_values, has_repeats;
} cs_shown_keys;

/* Marks the keys that shape a point's result although the user may not have given them: those with defaults,
 * and those that are derived. `graph` is NULL if it could not be built. */
void cs_mark_shown_keys(cs_shown_keys *shown, const cs_point_list *list, const cube_point *point,
                        const cube_graph *graph);

/* Writes the columns, and the key of each, and returns how many. Each array has a capacity for all keys. */
size_t cs_list_key_columns(const cs_point_list *list, cs_shown_keys *shown, cube_column *columns,
                           size_t *keys);

/* A key's cell. */
const char *cs_get_key_cell(const cube_point *point, const cube_graph *graph, size_t key);

/* Whether a saved row's cell must equal that of a point that has been prepared but not run. */
bool cs_is_cell_predictable(const cs_point_list *list, const cube_column *column, size_t key,
                            const char *saved, const char *prepared);

/* Folds into `digest` the keys that tell two sweeps apart although their rows do not. */
uint64_t cs_digest_unshown_keys(const cs_point_list *list, uint64_t digest);

/* Folds in every value of every axis. */
uint64_t cs_digest_axes(const cs_point_list *list, uint64_t digest);

#endif
