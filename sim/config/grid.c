#include "config/grid.h"

int cs_find_axis_index(const cs_grid *grid, size_t key)
{
    for (size_t i = 0; i < grid->axes.count; i++)
        if (grid->axes.at[i]->key == key)
            return (int)i;
    return -1;
}

const cs_axis *cs_find_axis(const cs_grid *grid, size_t key)
{
    int index = cs_find_axis_index(grid, key);
    return index < 0 ? nullptr : grid->axes.at[index];
}
