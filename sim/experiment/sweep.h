/* A sweep from the inside. */
#ifndef CS_SWEEP_H
#define CS_SWEEP_H

#include "config/key_columns.h"
#include "plugin/result_columns.h"

struct cube_sweep {
    cube_scope scope;
    cs_budget budget;
    cs_point_list list;

    /* What its points call for: */
    cs_shown_keys shown;
    bool has_switches, has_mean_finish_time;
    bool has_workloads, has_patterns;
    bool has_rates;                                   /* some collective is measured in bytes and seconds */
    bool has_reducible_platform, has_reducible_tasks; /* see workload/reduction.h */

    uint64_t digest; /* of the plug-ins and files used, and of keys that rows do not show */
    const char *version;
    cube_columns columns;
    size_t sources[CS_MAX_KEYS + CS_RESULT_COLUMN_COUNT]; /* each column's key, or its cs_result_column */
};

/* One point of a sweep or, if it chooses, one group of points. */
typedef struct cs_sweep_task {
    const cube_sweep *sweep;
    size_t index;
    bool keys_only;       /* prepare, but do not run */
    const char **cells;   /* NULL if it gives no row */
    bool short_of_memory; /* and so might do better with the machine to itself */
} cs_sweep_task;

#endif
