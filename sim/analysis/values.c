#include "analysis/values.h"
#include "util/text.h"

#include <inttypes.h>

/* Every block of a rank starts as its value, except that a scatter distributes the group's values. */
static uint64_t get_input_value(const cs_dataflow_tracker *tracker, cube_rank rank, uint32_t block, uint32_t)
{
    const cube_job *job = &tracker->job->job;
    if (job->goal.collective == CUBE_SCATTER)
        rank = cs_get_global_rank(&tracker->job->communicators, rank, block);
    return cs_encode_cell(tracker->job->task->values[rank]);
}

cs_dataflow_tracker cs_make_value_tracker(const cs_job *job, const cube_plan *plan)
{
    cs_dataflow_tracker tracker = cs_make_dataflow_tracker(job, plan, (cs_combiner)job->task->operation);
    tracker.input = get_input_value;
    return tracker;
}

const char *cs_format_values(cube_scope *scope, const cs_dataflow_tracker *tracker)
{
    const cube_job *job = &tracker->job->job;
    cs_string text = {};
    for (cube_rank rank = 0; rank < job->all_ranks; rank++) {
        cube_range blocks = cube_outputs(&cs_get_rank_region(tracker, rank)->job->job.goal,
                                         cs_get_local_rank(&tracker->job->communicators, rank));
        cs_add_format(scope, &text, "%s%s", rank ? " " : "", blocks.count ? "" : "-");
        for (uint32_t i = 0; i < blocks.count; i++) {
            uint64_t cell = cs_get_tracked_cell(tracker, rank, blocks.first + i, 0);
            cs_add_text(scope, &text, i ? "," : "");
            if (cell)
                cs_add_format(scope, &text, "%" PRId64, cs_decode_cell(cell));
            else
                cs_add_text(scope, &text, "-");
        }
    }
    return text.at;
}
