/* Collecting the measurements that the readers of benchmarks' logs find. */
#ifndef CS_LOG_H
#define CS_LOG_H

#include "formats/log_lines.h"

#include <cubesim/measurement.h>

typedef struct cs_benchmark_log {
    const char *benchmark;
    CUBE_ARRAY(cube_measurement) measurements;
    const char *skipped_benchmarks; /* those in it that measure no collective or ping-pong, or nullptr */
    bool is_nccl, is_mpi;           /* the library that it measured; neither if that is unknown */
} cs_benchmark_log;

typedef struct cs_log_reader {
    cs_log_lines lines;
    cs_benchmark_log result;
} cs_log_reader;

/* Each adds a measurement at the current line, and returns it. Times are in seconds. */
cube_measurement *cs_add_measurement(cs_log_reader *reader, double bytes, double time);
cube_measurement *cs_add_ping_pong(cs_log_reader *reader, double bytes, double time);

/* Appends a "key=value" to the measurement's keys. */
CUBE_PRINTF(3, 4)
void cs_add_measurement_key(cs_log_reader *reader, cube_measurement *measurement, const char *format, ...);

/* Records the name of a benchmark that cannot be simulated. */
void cs_skip_benchmark(cs_log_reader *reader, const char *benchmark);

[[noreturn]] void cs_refuse_failed_validation(const cs_log_reader *reader, const char *word);

#endif
