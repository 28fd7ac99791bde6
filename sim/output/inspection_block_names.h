/* Short names for many blocks at once, such as 01* for the blocks of nodes 010, 011 and 012. */
#ifndef CS_INSPECTION_BLOCK_NAMES_H
#define CS_INSPECTION_BLOCK_NAMES_H

#include "output/inspection_contents.h"

typedef struct cs_namer cs_namer;
cs_namer *cs_namer_new(cube_scope *scope, const cs_job *job, cs_contents *contents);

typedef struct cs_block_name {
    const char *text; /* "" if the cells are empty, and the amount if it would be very long */
    double amount;    /* of blocks or, in a reduction, of different sums */
    bool are_sums;
} cs_block_name;

/* Names the contents of some cells. Those from `scratch_start` on are scratch, and are put in brackets. */
cs_block_name cs_name_cells(cs_namer *namer, const cs_content *cells, size_t count, size_t scratch_start);

/* Returns the name if it is at most `max_width` characters, or else the amount, as in "12 blocks". */
const char *cs_abbreviate_name(cube_scope *scope, cs_block_name name, size_t max_width);

/* A legend for the notation used so far, one sentence per line. */
char *cs_describe_notation(const cs_namer *namer);

#endif
