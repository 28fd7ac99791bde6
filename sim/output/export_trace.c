/* Chrome's trace-event JSON, which Perfetto opens: a track for each node's lane, and for each link in use.
 * Flows overlap on a link, so they have a track for each sender and receiver instead.
 * Its times are microseconds; a bare unit is shown as one. */
#include "output/export_trace.h"
#include "analysis/overlap.h"
#include "analysis/region.h"
#include "output/inspection_labels.h"
#include "output/report_caption.h"
#include "output/text_json.h"

#include <inttypes.h>
#include <math.h>

enum { NODES = 1, LINKS = 2, PHASES = 3 };

static const char *quote_json(const cs_inspection *run, cs_string *buffer, const char *text)
{
    buffer->count = 0;
    cs_add_json_string(run->scope, buffer, text);
    return buffer->at;
}

/* Releases the name. */
static void write_track_name(const cs_inspection *run, cs_string *buffer, int group, uint64_t track,
                             char *name)
{
    fprintf(run->out,
            ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%" PRIu64
            ",\"args\":{\"name\":%s}}",
            group, track, quote_json(run, buffer, name));
    cube_release(run->scope, name);
}

/* Perfetto keeps whole nanoseconds. It would round a start and a duration each by itself, and slices that
 * touch would then overlap. */
static double to_nanoseconds(const cs_inspection *run, cs_ticks time)
{
    return round(cs_get_time(&run->trace.outcome.clock, time) * (run->trace.job->job.seconds ? 1e9 : 1e3));
}

static char *format_microseconds(double count, char out[CS_NUMBER_SIZE])
{
    static const cube_number nanosecond = {1e-3, 1, 1000};
    return count < 0x1p63 ? cs_multiple_text((uint64_t)count, nanosecond, out)
                          : cs_real_text(count / 1000, 15, out);
}

static void begin_slice(const cs_inspection *run, int group, uint64_t track, cs_ticks start, cs_ticks end)
{
    char text[2][CS_NUMBER_SIZE];
    fprintf(run->out, ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":%s,\"dur\":%s,", group, track,
            format_microseconds(to_nanoseconds(run, start), text[0]),
            format_microseconds(to_nanoseconds(run, end) - to_nanoseconds(run, start), text[1]));
}

static void write_step_name(const cs_inspection *run, cs_string *buffer, const cs_traced_step *step)
{
    const char *state = step->end < 0 ? ", never ends" : step->compute ? ", computing" : "";
    const cube_plan *plan = run->trace.plan;
    if (!plan->naming) {
        fprintf(run->out, "\"name\":\"step %u%s\"", step->index, state);
        return;
    }
    const char *name = cs_format_step_name(run->scope, plan, step->rank, step->lane, step->index);
    fprintf(run->out, "\"name\":%s", quote_json(run, buffer, cube_format(run->scope, "%s%s", name, state)));
}

static void write_steps(cs_inspection *run, cs_string *buffer)
{
    cs_trace *trace = &run->trace;
    cs_order_steps(trace);
    const cs_traced_step *previous = nullptr;
    const cs_task_lanes *phases = trace->job->task_lanes;
    uint64_t track = 0;
    for (size_t i = 0; i < trace->steps.count; i++) {
        const cs_traced_step *step = &trace->steps.at[trace->by_lane[i]];
        if (phases && cs_is_waiting_to_start(phases, step->lane, step->index))
            continue;
        if (!previous || previous->rank != step->rank || previous->lane != step->lane) {
            const char *node = cs_get_rank_label(run, step->rank);
            write_track_name(run, buffer, NODES, ++track,
                             phases       ? cube_format(run->scope, "node %s, lane %u: %s", node, step->lane,
                                                        cs_get_phase_label(run, step))
                             : step->lane ? cube_format(run->scope, "node %s, lane %u", node, step->lane)
                                          : cube_format(run->scope, "node %s", node));
        }
        uint32_t counts[2] = {};
        for (const cs_traced_op *op = trace->ops.at + step->ops.first, *end = op + step->ops.count; op != end;
             op++)
            counts[op->kind != CUBE_SEND] += cube_is_message(op->kind);
        begin_slice(run, NODES, track, step->start, cs_max_ticks(step->start, step->end));
        write_step_name(run, buffer, step);
        fprintf(run->out, ",\"args\":{\"sends\":%u,\"receives\":%u}}", counts[0], counts[1]);
        previous = step;
    }
}

static void write_hops(const cs_inspection *run, cs_string *buffer)
{
    const cs_trace *trace = &run->trace;
    const cs_placement *placement = &trace->job->placement;
    bool flows = trace->job->job.switching == CUBE_FLOW;
    cs_map tracks = {};
    const cs_hop *bottleneck = nullptr;
    for (size_t i = 0; i < trace->hops.count; i++) {
        const cs_hop *hop = &trace->hops.at[i].hop;
        const cs_traced_op *send = &trace->ops.at[trace->hops.at[i].op];
        const cs_traced_step *step = &trace->steps.at[send->step];
        bottleneck = flows && hop->is_bottleneck ? hop : bottleneck;
        if (flows && send->last_hop != i)
            continue;
        cube_node from = flows ? cs_node_of(placement, step->rank) : hop->from;
        uint64_t *track = cs_map_at(run->scope, &tracks, cs_pair(from, hop->to));
        if (!*track) {
            *track =
                trace->steps.count + tracks.count; /* viewers want thread numbers to differ across groups */
            write_track_name(run, buffer, LINKS, *track,
                             cube_format(run->scope, "%s %s", flows ? "flow" : "link",
                                         cs_format_link_label(run, from, hop->to)));
        }
        begin_slice(run, LINKS, *track, hop->start, hop->finish);
        fprintf(run->out, "\"name\":\"%u to %u\",\"args\":{\"packets\":%" PRIu64 ",\"round\":%u,\"step\":%u",
                step->rank, send->peer, send->packets, run->rounds.of_op[trace->hops.at[i].op], step->index);
        if (bottleneck)
            fprintf(run->out, ",\"held back by\":%s",
                    quote_json(run, buffer, cs_format_link_label(run, bottleneck->from, bottleneck->to)));
        fputs("}}", run->out);
        bottleneck = nullptr;
        if (i % (1 << 16) == 0)
            cube_poll(run->scope, (double)i / (double)trace->hops.count);
    }
}

static void write_group_name(const cs_inspection *run, int group, const char *name)
{
    fprintf(run->out, "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"%s\"}}",
            group == NODES ? "" : ",", group, name);
}

/* Passes through one phase may overlap, so each has a track. */
static void write_phases(cs_inspection *run, cs_string *buffer)
{
    const cs_task_lanes *phases = run->trace.job->task_lanes;
    cs_overlap overlap = cs_find_overlap(&run->trace);
    write_group_name(run, PHASES, "phases");
    for (size_t i = 0; i < phases->instances.count; i++) {
        uint64_t track = run->trace.steps.count + run->trace.hops.count + 1 + i;
        if (overlap.instances[i].start < 0)
            continue;
        write_track_name(
            run, buffer, PHASES, track,
            cube_format(run->scope, "%s", cs_format_instance_name(run->scope, &phases->instances.at[i])));
        begin_slice(run, PHASES, track, overlap.instances[i].start, overlap.instances[i].end);
        fprintf(run->out, "\"name\":%s}", quote_json(run, buffer, phases->instances.at[i].task->name));
    }
}

void cs_write_trace(cs_inspection *run)
{
    cs_string buffer = {};
    fprintf(run->out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"title\":%s,",
            quote_json(run, &buffer, cube_row_text(&run->row, "title")));
    fprintf(run->out, "\"run\":%s},\"traceEvents\":[",
            quote_json(run, &buffer, cs_format_caption(run->scope, &run->row, SIZE_MAX)));
    write_group_name(run, NODES, "nodes");
    write_group_name(run, LINKS, run->trace.job->job.switching == CUBE_FLOW ? "flows" : "links");
    write_steps(run, &buffer);
    write_hops(run, &buffer);
    if (run->trace.job->task_lanes)
        write_phases(run, &buffer);
    fputs("\n]}\n", run->out);
}
