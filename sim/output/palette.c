#include "output/palette.h"

#include <cubesim/api.h>

const char *cs_get_palette_colour(size_t number)
{
    /* Okabe and Ito's, which colour-blind readers can tell apart, and two more. */
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                          "#56b4e9", "#000000", "#882255", "#999933"};
    return colours[number % CUBE_COUNT(colours)];
}
