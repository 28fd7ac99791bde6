#include "analysis/dataflow_tracker.h"
#include "workload/group_plans.h"

#include <inttypes.h>
#include <string.h>

/* A slice, packed into one unit of the pool: `count` runs of `length` cells or, if `count` is 0, bytes. */
typedef struct cs_packed_slice {
    union {
        struct {
            uint32_t first, stride;
        };
        void *bytes;
    };
    uint32_t length, count;
} packed_slice;

/* The content of a message in flight, in the pool. */
typedef struct payload {
    uint32_t words;
    uint32_t sender; /* a row */
    uint64_t content[];
} payload;

/* An operation that takes effect when its step ends. Its slices follow it in the pool, and then the step's
 * next deferred_op. */
typedef struct deferred_op {
    cube_op_kind kind;
    uint32_t words, slices;
    uint32_t payload; /* of a receive, once it is matched */
} deferred_op;

static_assert(sizeof(packed_slice) == CS_POOL_UNIT && sizeof(deferred_op) == CS_POOL_UNIT,
              "each is a unit of the pool");

typedef struct cs_open_step {
    cs_region *region;
    uint32_t row;
    uint32_t lane, index;         /* as the algorithm counts them */
    uint32_t deferred_ops, units; /* a block of the pool, if it has any units */
} cs_open_step;

/* The prefix of a note: "in step 2, node 3". */
static const char *format_actor(const cs_open_step *at)
{
    const cs_region *region = at->region;
    cube_scope *scope = region->store.scope;
    return cube_format(
        scope, "%sin %s, %s", cs_format_row_prefix(scope, region, at->row),
        cs_format_step_name(scope, region->plan, cs_get_row_local_rank(region, at->row), at->lane, at->index),
        cs_format_row_name(scope, region, at->row));
}

/* Whether sending what is not held, or with the wrong length, is wrong data. A barrier has none. */
static bool is_strict(const cs_dataflow_tracker *self, const cs_region *region)
{
    return self->strict && region->store.combiner != CS_OR_BITS;
}

static size_t count_words(uint32_t bytes)
{
    return ((size_t)bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static size_t count_payload_units(uint32_t words)
{
    return cs_pool_units(sizeof(payload) + words * sizeof(uint64_t));
}

static void check_range(const cs_open_step *at, const cube_slice *slice)
{
    const cs_store *store = &at->region->store;
    uint32_t parts = at->region->plan->parts;
    uint64_t last = slice->block + (uint64_t)(slice->count - 1) * slice->stride;
    if (last >= store->blocks || (uint64_t)slice->part + slice->parts > parts)
        cube_fail(store->scope, CUBE_ERROR,
                  "%s names block %" PRIu64 ", part %u, which is out of range: it has %" PRIu64
                  " blocks of %u parts",
                  format_actor(at), last, slice->part + slice->parts - 1, store->blocks, parts);
}

[[noreturn]] static void fail_wrong_length(const cs_open_step *at, const cube_step *step, const cube_op *op,
                                           uint64_t packets)
{
    const cs_region *region = at->region;
    cube_scope *scope = region->store.scope;
    const char *description = "a message";
    if (op->data.slices) {
        uint64_t first = cube_runs_of(&step->slices.at[op->data.first], region->plan->parts).first;
        description = cube_format(scope, "data from %s", cs_format_cell_name(scope, region, first));
    }
    cube_fail(scope, CUBE_WRONG_DATA,
              "%s declares a length of %" PRIu64 " for %s, whose content is %" PRIu64 " packets long",
              format_actor(at), op->data.packets, description, packets);
}

/* Checks an operation's slices and packs them into `slices`. Returns their length in 64-bit words. */
static inline uint32_t pack_slices(const cs_dataflow_tracker *self, const cs_open_step *at,
                                   const cube_step *step, const cube_op *op, packed_slice *slices)
{
    const cs_region *region = at->region;
    uint64_t packets = 0;
    uint64_t words = 0;
    for (uint32_t i = 0; i < op->data.slices; i++) {
        const cube_slice *slice = &step->slices.at[op->data.first + i];
        if (slice->bytes || slice->count == 0) {
            slices[i] = (packed_slice){.bytes = slice->bytes, .length = slice->count};
            words += count_words(slice->count);
            continue;
        }
        check_range(at, slice);
        cube_runs runs = cube_runs_of(slice, region->plan->parts);
        slices[i] = (packed_slice){.first = (uint32_t)runs.first * region->width,
                                   .stride = (uint32_t)runs.stride * region->width,
                                   .length = (uint32_t)runs.length * region->width,
                                   .count = (uint32_t)runs.count};
        words += slices[i].length * runs.count;
        packets += cube_cut_length(region->cut, slice->part, slice->parts) * slice->count;
    }
    if (packets != op->data.packets && is_strict(self, region))
        fail_wrong_length(at, step, op, packets);
    if (words > UINT32_MAX)
        cs_out_of_memory(self->scope);
    return (uint32_t)words;
}

static void read_empty_cell(const cs_dataflow_tracker *self, const cs_open_step *at, uint64_t cell)
{
    if (!at->region->plan->reads_unwritten)
        cube_fail(self->scope, CUBE_WRONG_DATA, "%s sends or copies %s before it holds it", format_actor(at),
                  cs_format_cell_name(self->scope, at->region, cell));
}

static inline void read_slices(const cs_dataflow_tracker *self, const cs_open_step *at,
                               const packed_slice *slices, uint32_t count, uint64_t *out)
{
    const cs_store *store = &at->region->store;
    const uint64_t *dense = store->dense ? &store->dense[at->row * store->cells] : nullptr;
    const bool strict = is_strict(self, at->region);
    for (const packed_slice *from = slices; from < slices + count; from++) {
        if (!from->count && from->length)
            out = (uint64_t *)memcpy(out, from->bytes, from->length) + count_words(from->length);
        for (uint64_t run = 0, first = from->first; run < from->count; run++, first += from->stride)
            for (uint64_t cell = first; cell < first + from->length; cell++, out++) {
                *out = dense ? dense[cell] : cs_store_get(store, at->row, cell);
                if (CS_RARELY(!*out && strict))
                    read_empty_cell(self, at, cell);
            }
    }
}

/* Writes `count` contiguous cells. */
static inline void write_cells(const cs_store *store, cube_rank rank, uint64_t *cells, const uint64_t *words,
                               uint32_t count, bool combine)
{
    if (!combine)
        for (uint32_t i = 0; i < count; i++)
            cells[i] = words[i];
    else if (store->combiner == CS_ADD_BITS)
        for (uint32_t i = 0; i < count; i++)
            cells[i] += words[i];
    else if (store->combiner == CS_OR_BITS)
        for (uint32_t i = 0; i < count; i++)
            cells[i] |= words[i];
    else
        for (uint32_t i = 0; i < count; i++)
            cells[i] = cs_combine_integers(store, rank, cells[i], words[i]);
}

static inline void write_slices(cs_dataflow_tracker *self, const cs_open_step *at, const deferred_op *into,
                                const uint64_t *words, uint32_t count, uint32_t sender)
{
    cs_store *store = &at->region->store;
    cube_rank rank = cs_get_row_rank(at->region, at->row);
    if (count != into->words)
        cube_fail(store->scope, CUBE_WRONG_DATA,
                  "%s has destinations for %u blocks or parts, but gets %u from %s", format_actor(at),
                  into->words, count, cs_format_row_name(store->scope, at->region, sender));
    cs_store_reserve(store, at->row, count);
    const uint64_t *start = words;
    const packed_slice *slices = (const packed_slice *)(into + 1);
    for (const packed_slice *to = slices; to < slices + into->slices; to++) {
        if (!to->count && to->length) {
            memcpy(to->bytes, words, to->length);
            words += count_words(to->length);
        }
        uint32_t batch_length = store->dense && !self->write ? to->length : 1;
        for (uint64_t run = 0, first = to->first; run < to->count; run++, first += to->stride)
            for (uint64_t cell = first; cell < first + to->length;
                 cell += batch_length, words += batch_length) {
                uint64_t *cells = cs_store_at(store, at->row, cell);
                if (self->write)
                    *cells = self->write(self, rank, into->kind, *cells, *words, words == start);
                else
                    write_cells(store, rank, cells, words, batch_length, cube_combines(into->kind));
            }
    }
}

static uint32_t pack_payload(cs_dataflow_tracker *self, const cs_open_step *at, const cube_step *step,
                             const cube_op *op)
{
    cube_scope *scope = self->scope;
    if (op->data.slices > self->slice_capacity)
        self->slices =
            cube_grow(scope, self->slices, &self->slice_capacity, op->data.slices, sizeof(packed_slice));
    uint32_t words = pack_slices(self, at, step, op, self->slices);
    uint32_t handle = cs_pool_allocate(scope, &self->pool, count_payload_units(words));
    payload *sent = cs_pool_at(&self->pool, handle);
    sent->words = words;
    sent->sender = at->row;
    read_slices(self, at, self->slices, op->data.slices, sent->content);
    return handle;
}

static bool is_deferred(const cube_op *op)
{
    return op->kind != CUBE_SEND && op->kind != CUBE_WAIT && op->kind != CUBE_TURN;
}

/* Each rank's memory is far from the last one's. */
static void prefetch_destination(const cs_open_step *at, const deferred_op *op)
{
    const packed_slice *slices = (const packed_slice *)(op + 1);
    if (at->region->store.dense && op->slices && slices->count)
        __builtin_prefetch(cs_store_at(&at->region->store, at->row, slices->first), 1);
}

static void defer_op(cs_dataflow_tracker *self, const cs_open_step *at, const cube_step *step,
                     const cube_op *op)
{
    deferred_op *deferred = cs_pool_at(&self->pool, op->token);
    packed_slice *slices = (packed_slice *)(deferred + 1);
    *deferred = (deferred_op){op->kind, pack_slices(self, at, step, op, slices), op->data.slices, 0};
    prefetch_destination(at, deferred);
}

/* Finds the memory that a step works on. It has none if it is in its task's prologue, or the task only
 * computes. */
static void find_step_region(cs_dataflow_tracker *self, const cube_step *step, cs_open_step *open)
{
    const cs_job *job = self->job;
    cs_region *regions = self->instances->regions;
    *open = (cs_open_step){.lane = step->lane, .index = step->index};
    if (job->task_lanes) {
        const cs_task_instance *instance = cs_get_instance(job->task_lanes, step->lane);
        if (!instance->job || step->index < CS_PROLOGUE_STEPS)
            return;
        regions = cs_get_regions(self, job->task_lanes->instance_of_lane.at[step->lane]);
        open->lane -= instance->lanes.first;
        open->index -= CS_PROLOGUE_STEPS;
        job = instance->job;
    }
    open->region = &regions[cs_get_group_plan_index(job, step->rank)];
    open->row = cs_get_row(open->region, step->rank);
}

static void track_posted_step(cs_observer *observer, uint32_t lane, cube_step *step, cs_ticks)
{
    cs_dataflow_tracker *self = (cs_dataflow_tracker *)observer;
    cs_open_step *open = &self->open[lane];
    cube_op *end = step->ops.at + step->ops.count;
    size_t units = 0;
    for (const cube_op *op = step->ops.at; op < end; op++)
        units += is_deferred(op) ? 1 + (size_t)op->data.slices : 0;
    find_step_region(self, step, open);
    uint32_t next = open->deferred_ops = units ? cs_pool_allocate(self->scope, &self->pool, units) : 0;
    open->units = (uint32_t)units;
    for (cube_op *op = step->ops.at; op < end; op++) {
        if (op->kind == CUBE_SEND) {
            op->token = pack_payload(self, open, step, op);
        } else if (is_deferred(op)) {
            op->token = next;
            defer_op(self, open, step, op);
            next += 1 + op->data.slices;
        }
    }
}

static void track_match(cs_observer *observer, uint32_t send, uint32_t receive)
{
    ((deferred_op *)cs_pool_at(&((cs_dataflow_tracker *)observer)->pool, receive))->payload = send;
}

/* The receives, and then the copies and combines. */
static void apply_deferred_ops(cs_dataflow_tracker *self, const cs_open_step *open)
{
    const deferred_op *first = cs_pool_at(&self->pool, open->deferred_ops);
    const deferred_op *end = first + open->units;
    bool has_locals = false;
    for (const deferred_op *op = first; op < end; op += 1 + op->slices) {
        has_locals |= !cube_is_receive(op->kind);
        if (cube_is_receive(op->kind)) {
            const payload *received = cs_pool_at(&self->pool, op->payload);
            write_slices(self, open, op, received->content, received->words, received->sender);
            cs_pool_free(&self->pool, op->payload, count_payload_units(received->words));
        }
    }
    uint32_t words = 0;
    for (const deferred_op *op = first; has_locals && op < end; op += 1 + op->slices) {
        if (op->kind == CUBE_READ) {
            words = op->words;
            if (words > self->copy_capacity)
                self->copy =
                    cube_grow(self->scope, self->copy, &self->copy_capacity, words, sizeof *self->copy);
            read_slices(self, open, (const packed_slice *)(op + 1), op->slices, self->copy);
        } else if (!cube_is_receive(op->kind)) {
            write_slices(self, open, op, self->copy, words, open->row);
        }
    }
    cs_pool_free(&self->pool, open->deferred_ops, open->units);
}

/* One pass for each level of indirection: the first deferred operation, then its payload and destination. */
static void prefetch_steps(cs_observer *observer, const uint32_t *lanes, size_t count)
{
    const cs_dataflow_tracker *self = (cs_dataflow_tracker *)observer;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(cs_pool_at(&self->pool, self->open[lanes[i]].deferred_ops));
    for (size_t i = 0; i < count; i++) {
        const cs_open_step *open = &self->open[lanes[i]];
        if (!open->units)
            continue;
        const deferred_op *op = cs_pool_at(&self->pool, open->deferred_ops);
        __builtin_prefetch(cs_pool_at(&self->pool, op->payload));
        prefetch_destination(open, op);
    }
}

static void track_finished_step(cs_observer *observer, uint32_t lane, cs_ticks)
{
    cs_dataflow_tracker *self = (cs_dataflow_tracker *)observer;
    const cs_open_step *open = &self->open[lane];
    if (open->units)
        apply_deferred_ops(self, open);
    if (self->after_steps && open->region)
        self->after_steps(self, cs_get_row_rank(open->region, open->row), open->index + 1);
}

static void begin_tracking(cs_observer *observer, cube_scope *scope, const cs_clock *, uint32_t lanes,
                           cube_step *)
{
    cs_dataflow_tracker *self = (cs_dataflow_tracker *)observer;
    self->scope = scope;
    self->instances = CUBE_NEW(scope, cs_instance_memory, cs_count_instances(self->job));
    self->pool = (cs_pool){};
    self->slice_capacity = self->copy_capacity = 0;
    self->slices = cube_grow(scope, nullptr, &self->slice_capacity, 1, sizeof *self->slices);
    self->copy = cube_grow(scope, nullptr, &self->copy_capacity, 1, sizeof *self->copy);
    cs_pool_allocate(scope, &self->pool, 1); /* so that every handle points into memory */
    self->open = CUBE_NEW(scope, cs_open_step, lanes);
    observer->lane_data = CUBE_HINT(self->open);
    if (self->job->task_lanes)
        return;
    cs_get_regions(self, 0);
    for (cube_rank rank = 0; self->after_steps && rank < self->plan->ranks; rank++)
        self->after_steps(self, rank, 0);
}

cs_dataflow_tracker cs_make_dataflow_tracker(const cs_job *job, const cube_plan *plan, cs_combiner combiner)
{
    return (cs_dataflow_tracker){
        .observer = {.follows_data = true,
                     .begin = begin_tracking,
                     .posted = track_posted_step,
                     .matched = track_match,
                     .finished = track_finished_step,
                     .prefetch = prefetch_steps,
                     .ended = job->task_lanes ? cs_track_lane_end : nullptr},
        .job = job,
        .plan = plan,
        .combiner = combiner,
    };
}
