#include "workloads/automaton.h"

#include <string.h>

cs_patch cs_patch_new(cube_scope *scope, cube_range columns, cube_range rows)
{
    size_t cells = ((size_t)columns.count + 2) * (rows.count + 2);
    uint8_t *both = CUBE_NEW(scope, uint8_t, 2 * cells);
    return (cs_patch){columns.first, rows.first, columns.count, rows.count, both, both + cells, 0};
}

void cs_patch_load(cs_patch *patch, const uint8_t *grid, uint32_t side)
{
    for (uint32_t row = 0; row < patch->height; row++)
        memcpy(cs_cell(patch, row, 0), grid + (size_t)(patch->top + row) * side + patch->left, patch->width);
}

void cs_patch_save(const cs_patch *patch, uint8_t *grid, uint32_t side)
{
    for (uint32_t row = 0; row < patch->height; row++)
        memcpy(grid + (size_t)(patch->top + row) * side + patch->left, cs_cell(patch, row, 0), patch->width);
}

void cs_patch_wrap(cs_patch *patch, int direction)
{
    if (direction == CS_DOWNWARD) {
        memcpy(cs_cell(patch, -1, 0), cs_cell(patch, patch->height - 1, 0), patch->width);
        memcpy(cs_cell(patch, patch->height, 0), cs_cell(patch, 0, 0), patch->width);
        return;
    }
    for (uint32_t row = 0; row < patch->height; row++) {
        *cs_cell(patch, row, -1) = *cs_cell(patch, row, patch->width - 1);
        *cs_cell(patch, row, patch->width) = *cs_cell(patch, row, 0);
    }
}

/* No branches, so that it vectorises. */
static uint32_t advance_row(uint8_t *restrict next, const uint8_t *restrict here, ptrdiff_t ahead,
                            ptrdiff_t width, uint8_t car)
{
    uint32_t moved = 0;
    for (ptrdiff_t i = 0; i < width; i++) {
        uint8_t leaves = (uint8_t)((here[i] == car) & (here[i + ahead] == CS_EMPTY));
        uint8_t enters = (uint8_t)((here[i] == CS_EMPTY) & (here[i - ahead] == car));
        next[i] = (uint8_t)(here[i] ^ (-(leaves | enters) & car));
        moved += leaves;
    }
    return moved;
}

void cs_patch_advance(cs_patch *patch, int direction)
{
    ptrdiff_t ahead = direction == CS_RIGHTWARD ? 1 : (ptrdiff_t)patch->width + 2;
    uint8_t *next = patch->spare;
    for (uint32_t row = 0; row < patch->height; row++) {
        const uint8_t *here = cs_cell(patch, row, 0);
        patch->moved +=
            advance_row(next + (here - patch->cells), here, ahead, patch->width, (uint8_t)direction);
    }
    patch->spare = patch->cells;
    patch->cells = next;
}
