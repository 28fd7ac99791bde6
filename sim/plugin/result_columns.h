/* The columns that follow a row's keys. One whose name a plug-in has taken for a key is left out. */
#ifndef CS_FIGURES_H
#define CS_FIGURES_H

#include <cubesim/sweep.h>

typedef enum cs_result_column {
    CS_DEGREE,
    CS_DIAMETER,
    CS_SWITCHES,
    CS_CABLES,
    CS_SWITCH_PORTS,
    CS_CHOSEN,
    CS_STATUS,
    CS_TIME,
    CS_UNIT,
    CS_FORMULA,
    CS_PREDICTED,
    CS_AGREES,
    CS_LOWER_BOUND,
    CS_VERIFIED,
    CS_APPROXIMATE,
    CS_MESSAGES,
    CS_HOPS,
    CS_VOLUME,
    CS_SIMULATED_RANKS,
    CS_RESULT,
    CS_SPEEDUP,
    CS_EFFICIENCY,
    CS_ALGBW,
    CS_BUSBW,
    CS_LATENCY,
    CS_LATENCY_P99,
    CS_THROUGHPUT,
    CS_TIME_SD,
    CS_TIME_CI95,
    CS_TIME_MAX,
    CS_MEAN_FINISH_TIME,
    CS_VERSION,
    CS_NOTE,
    CS_WINNER,
    CS_RUNNER_UP,
    CS_MARGIN,
    CS_BOUND_RATIO,
    CS_LEFT_OUT,
    CS_RESULT_COLUMN_COUNT
} cs_result_column;

extern const cube_column cs_result_columns[CS_RESULT_COLUMN_COUNT];

#endif
