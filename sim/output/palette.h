/* The colour palette of plots and pictures. */
#ifndef CS_PALETTE_H
#define CS_PALETTE_H

#include <stddef.h>

/* Colours that tell curves or rounds apart, as "#0072b2". After nine they repeat. */
const char *cs_get_palette_colour(size_t number);

#endif
