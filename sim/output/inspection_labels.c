#include "output/inspection_labels.h"
#include "platform/graph.h"
#include "workload/task_lanes.h"

#include <math.h>
#include <string.h>

constexpr int MAX_DECIMALS = 4;

const char *cs_get_node_label(const cs_inspection *run, cube_node node)
{
    if (!run->labels[node])
        run->labels[node] = cs_format_vertex_name(run->scope, run->trace.job->job.graph, node);
    return run->labels[node];
}

const char *cs_get_rank_label(const cs_inspection *run, cube_rank rank)
{
    return cs_get_node_label(run, cs_node_of(&run->trace.job->placement, rank));
}

const char *cs_format_link_label(const cs_inspection *run, cube_node from, cube_node to)
{
    return cube_format(run->scope, "%s -> %s", cs_get_node_label(run, from), cs_get_node_label(run, to));
}

const char *cs_get_phase_label(const cs_inspection *run, const cs_traced_step *step)
{
    const cs_task_lanes *phases = run->trace.job->task_lanes;
    return phases && step ? cs_get_instance(phases, step->lane)->task->name : "";
}

char *cs_format_ticks(const cs_trace *trace, cs_ticks ticks, uint64_t scale, char out[CS_NUMBER_SIZE])
{
    const cs_clock *clock = &trace->outcome.clock;
    if (!clock->exact)
        return cs_real_text(cs_get_time(clock, ticks) * (double)scale, 12, out);
    return cs_multiple_text((uint64_t)ticks,
                            scale == 1 ? clock->tick : cs_product(clock->tick, cs_fraction(scale, 1)), out);
}

cs_unit cs_get_display_unit(const cs_inspection *run)
{
    const cs_trace *trace = &run->trace;
    return trace->job->job.seconds ? cs_select_time_unit(cs_get_time(&trace->outcome.clock, trace->end))
                                   : (cs_unit){1, ""};
}

const char *cs_format_display_time(const cs_inspection *run, cs_ticks ticks)
{
    double unit = cs_get_display_unit(run).size;
    char text[CS_NUMBER_SIZE];
    cs_format_ticks(&run->trace, ticks < 0 ? -ticks : ticks, (uint64_t)llround(1 / unit), text);
    const char *point = strchr(text, '.');
    if (point && strlen(point) > MAX_DECIMALS + 1) {
        double time = fabs(cs_get_time(&run->trace.outcome.clock, ticks)) / unit;
        snprintf(text, sizeof text, time < 1 ? "%.*g" : "%.*f", MAX_DECIMALS, time);
    }
    return cube_format(run->scope, "%s%s", ticks < 0 ? "-" : "", text);
}
