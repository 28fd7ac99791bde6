/* A run as a GOAL schedule. A step's operations require the end of the step before, which is its only
 * operation or else a `calc 0` that requires them all.
 *
 * The file also keeps to what LogGOPSim needs: ranks in rising order, labels defined before their use, whole
 * numbers, and work on cpu 0, as it carries no finishing time from one cpu to another. */
#include "output/export_goal.h"
#include "output/inspection_labels.h"
#include "util/sort.h"
#include "util/text.h"

#include <string.h>

/* An operation's label; number 0 is its step's end. */
typedef struct label {
    uint32_t step, number;
} label;

/* The calcs of one cpu are serialized in a replay, so calcs that overlapped in the run need different cpus.
 */
enum { MAIN_CPU, JOIN_CPU, FIRST_LANE_CPU };
enum { COMPUTING, COMBINING, WORK_KIND_COUNT };

typedef struct writer {
    cube_scope *scope;
    cs_trace *trace;
    cs_string text;                    /* of the current step; fprintf would dominate the run time */
    cs_placement placement;            /* applied to the file's ranks */
    bool (*overlaps)[WORK_KIND_COUNT]; /* for each step, whether its work found the main cpu busy */
    uint32_t join_cpu;                 /* for calcs of no length */
    const cs_traced_step *step;
    label last;        /* the step's latest operation */
    bool is_single_op; /* the step's only operation also marks its end */
} writer;

static inline void add_text(writer *self, const char *text)
{
    cs_add_text(self->scope, &self->text, text);
}

static inline void add_number(writer *self, const char *before, uint64_t number)
{
    add_text(self, before);
    cs_add_integer(self->scope, &self->text, number);
}

static void add_label(writer *self, label op)
{
    add_number(self, "s", op.step);
    add_number(self, "_", op.number);
}

static void add_dependency(writer *self, label op, label earlier)
{
    add_label(self, op);
    add_text(self, " requires ");
    add_label(self, earlier);
    add_text(self, "\n");
}

static label allocate_label(writer *self)
{
    self->last.number += !self->is_single_op;
    return self->last;
}

static void end_op(writer *self, label op)
{
    add_text(self, "\n");
    if (self->step->previous != CUBE_NONE)
        add_dependency(self, op, (label){self->step->previous, 0});
}

static void write_calc(writer *self, label op, cs_ticks ticks, uint32_t cpu)
{
    char exact[CS_NUMBER_SIZE] = "0";
    uint64_t per_unit = self->trace->job->job.seconds ? 1000000000 : 1;
    if (ticks)
        cs_format_ticks(self->trace, ticks, per_unit, exact);
    bool is_integer = !exact[strspn(exact, "0123456789")];
    add_label(self, op);
    add_text(self, ": calc ");
    if (is_integer)
        add_text(self, exact);
    else
        cs_add_format(self->scope, &self->text, "%.0f",
                      cs_get_time(&self->trace->outcome.clock, ticks) * (double)per_unit);
    if (cpu)
        add_number(self, " cpu ", cpu);
    if (!is_integer)
        cs_add_format(self->scope, &self->text, "\n// exactly %s", exact);
    end_op(self, op);
}

static void add_message(writer *self, bool sends, const cs_traced_op *message, cube_rank peer)
{
    add_number(self, sends ? "send " : "recv ", message->packets);
    if (peer == CUBE_ANY)
        add_text(self, "b from -1");
    else
        add_number(self, sends ? "b to " : "b from ", cs_node_of(&self->placement, peer));
    if (message->tag == CUBE_ANY)
        add_text(self, " tag -1");
    else
        add_number(self, " tag ", message->tag);
}

static void write_message(writer *self, const cs_traced_op *message)
{
    label op = allocate_label(self);
    add_label(self, op);
    add_text(self, ": ");
    add_message(self, message->kind == CUBE_SEND, message, message->peer);
    end_op(self, op);
}

static uint32_t get_lane_cpu(const cs_traced_step *step, uint32_t kind)
{
    /* A rank combines for one lane at a time. */
    return FIRST_LANE_CPU + WORK_KIND_COUNT * (kind == COMBINING ? 0 : step->lane) + kind;
}

static uint32_t select_cpu(const writer *self, uint32_t kind)
{
    return self->overlaps[self->last.step][kind] ? get_lane_cpu(self->step, kind) : MAIN_CPU;
}

/* Combining follows the step's receives, which were the first operations to get labels. */
static void write_combining(writer *self, const cs_traced_op *ops)
{
    label op = allocate_label(self);
    write_calc(self, op, self->step->combining, select_cpu(self, COMBINING));
    label message = {op.step, 0};
    for (uint32_t i = 0; i < self->step->ops.count; i++) {
        message.number += cube_is_message(ops[i].kind);
        if (cube_is_receive(ops[i].kind))
            add_dependency(self, op, message);
    }
}

static void write_step(writer *self, uint32_t id)
{
    const cs_traced_step *step = self->step = &self->trace->steps.at[id];
    const cs_traced_op *ops = self->trace->ops.at + step->ops.first;
    uint32_t count = (uint32_t)(step->compute > 0) + (uint32_t)(step->combining > 0);
    bool waits = false;
    bool has_implicit_wait = false;
    for (uint32_t i = 0; i < step->ops.count; i++) {
        count += cube_is_message(ops[i].kind);
        waits |= ops[i].kind == CUBE_WAIT;
        has_implicit_wait |=
            ops[i].kind == CUBE_TURN || (ops[i].kind == CUBE_SEND && step->waits_for_sends &&
                                         cube_is_buffered(&self->trace->job->job, ops[i].packets));
    }
    self->last = (label){id, 0};
    self->is_single_op = count == 1 && !waits && !has_implicit_wait;
    for (uint32_t i = 0; i < step->ops.count; i++)
        if (cube_is_message(ops[i].kind))
            write_message(self, &ops[i]);
    /* GOAL cannot wait for a processor or for a send to leave, so that lasts as long as it did in this run.
     */
    if (has_implicit_wait && step->end > step->start)
        write_calc(self, allocate_label(self), step->end - step->start, get_lane_cpu(step, COMPUTING));
    else if (step->compute > 0)
        write_calc(self, allocate_label(self), step->compute, select_cpu(self, COMPUTING));
    if (step->combining > 0)
        write_combining(self, ops);
    if (self->is_single_op)
        return;
    write_calc(self, (label){id, 0}, 0, self->join_cpu);
    for (uint32_t number = 1; number <= self->last.number; number++)
        add_dependency(self, (label){id, 0}, (label){id, number});
}

static void write_waits(writer *self, uint32_t id)
{
    const cs_traced_step *step = &self->trace->steps.at[id];
    const cs_traced_op *ops = self->trace->ops.at + step->ops.first;
    for (uint32_t i = 0; i < step->ops.count; i++) {
        uint32_t awaited = ops[i].kind == CUBE_WAIT
                               ? cs_find_step_before(self->trace, step->rank, ops[i].peer, ops[i].tag)
                               : CUBE_NONE;
        if (awaited != CUBE_NONE)
            add_dependency(self, (label){id, 0}, (label){awaited, 0});
    }
}

/* The steps are in the order of their starts. Combining lies somewhere within its step. */
static void find_overlaps(writer *self)
{
    const cs_trace *trace = self->trace;
    cs_ticks *busy_until = CUBE_NEW(self->scope, cs_ticks, trace->plan->ranks);
    self->overlaps = cube_alloc(self->scope, trace->steps.count, sizeof *self->overlaps);
    bool *has_combining_cpu = CUBE_NEW(self->scope, bool, trace->plan->ranks);
    bool has_work = false;
    bool has_lanes = false;
    for (size_t i = 0; i < trace->steps.count; i++) {
        const cs_traced_step *step = &trace->steps.at[i];
        cs_ticks ends[WORK_KIND_COUNT] = {step->compute ? step->start + step->compute : 0,
                                          step->combining ? step->end : 0};
        for (uint32_t kind = 0; kind < WORK_KIND_COUNT; kind++) {
            self->overlaps[i][kind] = busy_until[step->rank] > step->start;
            if (ends[kind] && !self->overlaps[i][kind])
                busy_until[step->rank] = ends[kind];
            has_work |= ends[kind] > 0;
        }
        has_lanes |= step->lane > 0;
        has_combining_cpu[step->rank] |= step->combining && self->overlaps[i][COMBINING];
    }
    for (size_t i = 0; has_lanes && i < trace->steps.count;
         i++) /* all of a rank's combining shares one cpu */
        self->overlaps[i][COMBINING] = has_combining_cpu[trace->steps.at[i].rank];
    self->join_cpu = has_work && has_lanes ? JOIN_CPU : MAIN_CPU;
}

/* Sorts by GOAL rank the steps (then by lane) and the one-sided sends, which need a matching receive. */
static void list_by_rank(const writer *self, cs_keyed_array *steps, cs_keyed_array *unreceived)
{
    const cs_trace *trace = self->trace;
    cs_keyed_array spare = {};
    for (size_t i = 0; i < trace->steps.count; i++)
        *CUBE_APPEND(self->scope, *steps) = (cs_keyed){
            cs_pair(cs_node_of(&self->placement, trace->steps.at[i].rank), trace->steps.at[i].lane), i};
    for (size_t i = 0; trace->plan->arrived && i < trace->ops.count; i++)
        if (trace->ops.at[i].kind == CUBE_SEND)
            *CUBE_APPEND(self->scope, *unreceived) =
                (cs_keyed){cs_node_of(&self->placement, trace->ops.at[i].peer), i};
    cs_sort(self->scope, steps, &spare);
    cs_sort(self->scope, unreceived, &spare);
    cube_release(self->scope, spare.at);
}

static void flush_text(writer *self, FILE *out)
{
    if (self->text.count)
        fwrite(self->text.at, 1, self->text.count, out);
    self->text.count = 0;
}

void cs_write_goal(cs_inspection *run)
{
    cs_trace *trace = &run->trace;
    const cs_job *job = trace->job;
    cube_rank ranks = job->job.all_ranks;
    writer self = {.scope = run->scope, .trace = trace};
    /* The user gives a placement, or nodes to leave out, again to the replay; an algorithm's own must be
     * built in. */
    if (!cube_given(job->job.point, "placement") && ranks == job->job.graph->nodes)
        self.placement = job->placement;
    cs_keyed_array steps = {};
    cs_keyed_array unreceived = {};
    find_overlaps(&self);
    list_by_rank(&self, &steps, &unreceived);
    fprintf(run->out, "num_ranks %u\n", ranks);
    size_t next = 0;
    size_t next_unreceived = 0;
    for (cube_rank rank = 0; rank < ranks; rank++) {
        add_number(&self, "\nrank ", rank);
        add_text(&self, " {\n");
        size_t first = next;
        for (; next < steps.count && steps.at[next].key < cs_pair(rank + 1, 0); next++) {
            write_step(&self, (uint32_t)steps.at[next].value);
            flush_text(&self, run->out);
        }
        for (size_t i = first; i < next; i++) /* last, as a step may wait for one of a later lane */
            write_waits(&self, (uint32_t)steps.at[i].value);
        for (; next_unreceived < unreceived.count && unreceived.at[next_unreceived].key == rank;
             next_unreceived++) {
            const cs_traced_op *send = &trace->ops.at[unreceived.at[next_unreceived].value];
            add_message(&self, false, send, trace->steps.at[send->step].rank);
            add_text(&self, "\n");
        }
        add_text(&self, "}\n");
        flush_text(&self, run->out);
        cube_poll(run->scope, (double)rank / ranks);
    }
}
