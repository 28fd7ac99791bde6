/* The Biham-Middleton-Levine traffic automaton on a rectangle of cells. */
#ifndef CS_AUTOMATON_H
#define CS_AUTOMATON_H

#include <cubesim/job.h>

enum { CS_EMPTY, CS_RIGHTWARD, CS_DOWNWARD };

/* A rectangle of the grid, with a border of one cell that copies its neighbours' edges. */
typedef struct cs_patch {
    uint32_t left, top, width, height;
    uint8_t *cells, *spare;
    uint64_t moved; /* cars, since this was last cleared */
} cs_patch;

/* Rows and columns count from -1, the border. */
static inline uint8_t *cs_cell(const cs_patch *patch, int64_t row, int64_t column)
{
    return patch->cells + (row + 1) * (patch->width + 2) + column + 1;
}

cs_patch cs_patch_new(cube_scope *scope, cube_range columns, cube_range rows);

/* Copies between a patch and its region in a whole grid. */
void cs_patch_load(cs_patch *patch, const uint8_t *grid, uint32_t side);
void cs_patch_save(const cs_patch *patch, uint8_t *grid, uint32_t side);

/* Fills the border on two sides from the patch's own far edges. */
void cs_patch_wrap(cs_patch *patch, int direction);

/* Moves every car of a direction whose next cell is empty. */
void cs_patch_advance(cs_patch *patch, int direction);

#endif
