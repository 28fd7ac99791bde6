/* The messages and memory contents of an inspected run, grouped by round. */
#ifndef CS_INSPECTION_ROUNDS_H
#define CS_INSPECTION_ROUNDS_H

#include "output/inspection.h"
#include "util/sort.h"

/* The sends, sorted by round and then by sender. Each value is an index into the trace's operations. */
cs_keyed_array cs_sort_sends_by_round(const cs_inspection *run);

/* Both require `run->namer`. The second returns a rounds × ranks matrix whose first row is the initial state.
 */
cs_block_name cs_name_payload(const cs_inspection *run, uint32_t send);
cs_block_name *cs_name_contents_by_round(const cs_inspection *run);

#endif
