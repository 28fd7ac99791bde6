/* From a result to a row of the sweep's columns. */
#ifndef CS_ROWS_H
#define CS_ROWS_H

#include "experiment/library.h"
#include "experiment/sweep.h"

/* Sets the sweep's columns, from what its points call for. */
void cs_list_columns(cube_sweep *sweep);

/* Whether a job is a collective of bytes, timed in seconds, so that its row has algbw and busbw. */
bool cs_has_rates(const cs_job *job);

/* Whether a point gives no row: a wildcard named it, and it does not apply. */
bool cs_is_omitted(const cs_result *result, const cube_point *point);

/* A point's cells, in its scope. */
const char **cs_format_row(const cube_sweep *sweep, const cube_point *point, const cs_result *result);

/* Does nothing if the sweep lacks that column. */
void cs_set_result_cell(const cube_sweep *sweep, const char **cells, cs_result_column figure,
                        const char *text);

const char *cs_get_status_name(cube_status status);

/* Leaves `scope` if the result's run was stopped, and records in the task a lack of memory. */
void cs_record_interruption(cube_scope *scope, cs_sweep_task *task, const cs_result *result);

#endif
