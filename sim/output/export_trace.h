/* Export as Chrome trace-event JSON. */
#ifndef CS_EXPORT_TRACE_H
#define CS_EXPORT_TRACE_H

#include "output/inspection.h"

void cs_write_trace(cs_inspection *run);

#endif
