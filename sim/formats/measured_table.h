/* Tables of measurements: sizes and times of a ping-pong, or keys and `measured`. */
#ifndef CS_MEASURED_TABLE_H
#define CS_MEASURED_TABLE_H

#include "formats/log.h"

/* Refuses any other text. `registry` is as for cs_read_benchmark_log. */
void cs_read_measured_table(cs_log_reader *reader, const cube_registry *registry);

#endif
