/* Reading a benchmark's log in any of the supported formats. */
#ifndef CS_LOG_FILE_H
#define CS_LOG_FILE_H

#include "formats/log.h"

/* Reads a log of nccl-tests, rccl-tests, OSU, IMB or NetPIPE, a table of sizes and times, or a table of keys
 * and `measured`. The keys are those of `registry` or, if that is nullptr, the core's. Refuses any other
 * file, one without measurements, one whose validation failed, and one above 64 MiB. The scope owns the
 * result. */
cs_benchmark_log cs_read_benchmark_log(cube_scope *scope, const char *path, const cube_registry *registry);

#endif
