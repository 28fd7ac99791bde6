/* Labels for the vertices, links, phases and times of an inspected run. */
#ifndef CS_INSPECTION_LABELS_H
#define CS_INSPECTION_LABELS_H

#include "output/inspection.h"
#include "output/text_units.h"
#include "util/number.h"

/* A vertex's digits in its base, its name in a file, or its number. */
const char *cs_get_node_label(const cs_inspection *run, cube_node node);
const char *cs_get_rank_label(const cs_inspection *run, cube_rank rank);
const char *cs_format_link_label(const cs_inspection *run, cube_node from, cube_node to);

/* The name of a step's phase; "" if the run has none. */
const char *cs_get_phase_label(const cs_inspection *run, const cs_traced_step *step);

/* Formats `ticks` exactly, multiplied by `scale`, a power of 10. */
char *cs_format_ticks(const cs_trace *trace, cs_ticks ticks, uint64_t scale, char out[CS_NUMBER_SIZE]);

/* The single unit in which all times of the run are displayed. Its name is "" if times have no unit. */
cs_unit cs_get_display_unit(const cs_inspection *run);

/* Formats `ticks` in the display unit, rounded to four decimals. */
const char *cs_format_display_time(const cs_inspection *run, cs_ticks ticks);

#endif
