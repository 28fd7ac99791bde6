/* A traced run with its derived data: the input of the explain_* and export_* writers, which write to `out`.
 */
#ifndef CS_INSPECTION_H
#define CS_INSPECTION_H

#include "output/inspection_block_names.h"

#include <cubesim/inspect.h>
#include <cubesim/report.h>

typedef struct cs_inspection {
    cube_scope *scope;
    cube_row row; /* as `run` gives it */
    cs_trace trace;
    const char **labels; /* of the vertices, made on demand */
    FILE *out;
    cs_rounds rounds;
    cs_contents contents;
    cs_namer *namer; /* nullptr if the contents are absent */
} cs_inspection;

#endif
