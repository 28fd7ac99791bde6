/* A report's caption. */
#ifndef CS_REPORT_CAPTION_H
#define CS_REPORT_CAPTION_H

#include <cubesim/sweep.h>

/* The keys that all rows share, as "key=value, ...", in lines of about `width` characters. */
const char *cs_format_caption(cube_scope *scope, const cube_row *row, size_t width);

#endif
