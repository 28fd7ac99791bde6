/* The provenance of the data in each message and each rank's memory, derived from a trace. The checker's
 * fingerprints only show whether a sum is correct; this gives its operands. */
#ifndef CS_INSPECTION_CONTENTS_H
#define CS_INSPECTION_CONTENTS_H

#include "analysis/rounds.h"
#include "output/inspection_sets.h"

/* What is in a cell, which is one part of one block of a rank's memory. */
typedef struct cs_content {
    cs_set origins; /* the nodes whose inputs it combines; none if the cell is empty */
    cs_set target;  /* the node that it is for, in a collective whose blocks each have one */
    uint32_t part;
    bool corrupt; /* it has an input twice, or inputs of different blocks or parts */
} cs_content;

typedef struct cs_change {
    cs_ticks time;
    uint32_t round;
    cube_rank rank;
    uint32_t cell;
    cs_content content;
} cs_change;

typedef struct cs_contents {
    const char *omission_reason; /* why the rest is not known, to follow "because"; nullptr if it is */
    cs_sets sets;
    cube_rank ranks;
    uint32_t parts;
    uint32_t cells, own_cells; /* of a rank, with its scratch blocks and without */
    /* Those of one cell are in order of time and of round. The inputs are the changes of round 0. */
    CUBE_ARRAY(cs_change) changes;
    cube_range *payloads; /* for each send, a range of `carried` */
    CUBE_ARRAY(cs_content) carried;
    cs_change *completion; /* for each rank, the last time and round in which an output changes; the round is
                            * CUBE_NONE if it has no output, or the run failed */
} cs_contents;

/* Returns the reason why the contents of `job` will not be computed, or nullptr if they can be. */
const char *cs_get_omission_reason(const cs_job *job, cube_rank max_ranks);

/* `trace` must have been recorded with `keeps_slices`. */
cs_contents cs_find_contents(cs_trace *trace, const cs_rounds *rounds);

#endif
