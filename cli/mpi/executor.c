#include "executor.h"
#include "util/string_table.h"

#include <string.h>
#include <time.h>

/* An operation of an open step, and the bytes that it sends or has received. */
typedef struct payload {
    cube_op op;
    unsigned char *bytes;
} payload;

typedef struct lane {
    uint32_t index, pending;
    bool open, ended;
    CUBE_ARRAY(payload) payloads;
    CUBE_ARRAY(cube_slice) slices;
} lane;

/* The lane that waits for a request, or none for a buffered send that no step waits for, which owns its
 * bytes. */
typedef struct owner {
    lane *lane;
    unsigned char *bytes;
} owner;

typedef struct executor {
    const cli_rank *rank;
    cube_scope *scope;
    cube_step *step;
    lane *lanes;
    CUBE_ARRAY(MPI_Request) requests;
    CUBE_ARRAY(owner) owners;
} executor;

void cli_sleep(double seconds)
{
    struct timespec length = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    nanosleep(&length, nullptr);
}

static size_t get_offset(const executor *self, uint64_t part)
{
    cube_cut cut = self->step->cut;
    return part / cut.parts * self->rank->block_bytes +
           cube_cut_length(cut, 0, (uint32_t)(part % cut.parts)) * self->rank->packet_bytes;
}

/* Returns the bytes moved. */
static size_t move_run(const executor *self, cube_op_kind kind, uint64_t first, uint64_t count,
                       unsigned char *packed)
{
    const cli_rank *rank = self->rank;
    unsigned char *address = rank->memory + get_offset(self, first);
    size_t bytes = get_offset(self, first + count) - get_offset(self, first);
    if (kind == CUBE_SEND || kind == CUBE_READ)
        memcpy(packed, address, bytes);
    else if (kind == CUBE_RECV || kind == CUBE_COPY)
        memcpy(address, packed, bytes);
    else if (bytes)
        MPI_Reduce_local(packed, address, (int)(bytes / rank->packet_bytes), rank->type, rank->op);
    return bytes;
}

static void move_data(const executor *self, const lane *current_lane, const cube_op *op,
                      unsigned char *packed)
{
    for (uint32_t i = 0; i < op->data.slices; i++) {
        cube_runs runs = cube_runs_of(&current_lane->slices.at[op->data.first + i], self->step->cut.parts);
        for (uint64_t run = 0; run < runs.count; run++)
            packed += move_run(self, op->kind, runs.first + run * runs.stride, runs.length, packed);
    }
}

static int get_mpi_tag(cs_string_table *tags, const cube_op *op)
{
    if (op->tag == CUBE_ANY)
        return MPI_ANY_TAG;
    return (int)(tags ? cs_intern_string(tags, (const char *)&op->tag, sizeof op->tag) : op->tag);
}

cs_string_table *cli_number_tags(const cube_job *job, const cube_plan *plan)
{
    if (plan->start)
        return nullptr;
    cs_string_table *tags = cs_create_string_table(job->scope);
    cube_step *step = cube_step_new(job, plan, false);
    for (cube_rank rank = 0; rank < plan->ranks; rank++)
        for (uint32_t number = 0; number < cube_lanes_of(plan, rank); number++)
            for (uint32_t index = 0; cube_ask(plan, step, rank, number, index); index++)
                for (size_t i = 0; i < step->ops.count; i++)
                    if (cube_is_message(step->ops.at[i].kind))
                        get_mpi_tag(tags, &step->ops.at[i]);
    return tags;
}

static unsigned char *start_message(executor *self, lane *current_lane, const cube_op *op)
{
    const cli_rank *rank = self->rank;
    unsigned char *bytes = cube_alloc(self->scope, op->data.packets, rank->packet_bytes);
    MPI_Request *request = CUBE_APPEND(self->scope, self->requests);
    int count = (int)op->data.packets;
    bool buffered = op->kind == CUBE_SEND && cube_is_buffered(rank->job, op->data.packets);
    if (op->kind == CUBE_SEND) {
        move_data(self, current_lane, op, bytes);
        /* Real ranks keep no lock-step, so a ready send could come early; it goes as a synchronous one. */
        (buffered ? MPI_Isend : MPI_Issend)(bytes, count, rank->type, (int)op->peer,
                                            get_mpi_tag(rank->tags, op), rank->group, request);
    } else {
        MPI_Irecv(bytes, count, rank->type, op->peer == CUBE_ANY ? MPI_ANY_SOURCE : (int)op->peer,
                  get_mpi_tag(rank->tags, op), rank->group, request);
    }
    bool is_detached = buffered && !(self->step->waits_for_sends && rank->can_wait_for_sends);
    *CUBE_APPEND(self->scope, self->owners) =
        is_detached ? (owner){nullptr, bytes} : (owner){current_lane, nullptr};
    current_lane->pending += !is_detached;
    return is_detached ? nullptr : bytes;
}

static void post_step(executor *self, lane *current_lane)
{
    cube_step *step = self->step;
    current_lane->ended = !cube_ask(self->rank->plan, step, self->rank->rank,
                                    (uint32_t)(current_lane - self->lanes), current_lane->index);
    current_lane->open = !current_lane->ended;
    current_lane->payloads.count = current_lane->slices.count = 0;
    for (size_t i = 0; current_lane->open && i < step->slices.count; i++)
        *CUBE_APPEND(self->scope, current_lane->slices) = step->slices.at[i];
    for (size_t i = 0; current_lane->open && i < step->ops.count; i++) {
        const cube_op *op = &step->ops.at[i];
        unsigned char *bytes = cube_is_message(op->kind) ? start_message(self, current_lane, op) : nullptr;
        *CUBE_APPEND(self->scope, current_lane->payloads) = (payload){*op, bytes};
    }
    if (current_lane->open && step->compute > 0 &&
        self->rank->job->seconds) /* a bare unit has no length in real time */
        cli_sleep(step->compute);
}

static bool is_complete(const executor *self, const lane *current_lane)
{
    bool complete = current_lane->open && current_lane->pending == 0;
    for (size_t i = 0; complete && i < current_lane->payloads.count; i++) {
        const cube_op *op = &current_lane->payloads.at[i].op;
        complete =
            op->kind != CUBE_WAIT || self->lanes[op->peer].ended || self->lanes[op->peer].index >= op->tag;
    }
    return complete;
}

static void finish_step(executor *self, lane *current_lane)
{
    for (size_t i = 0; i < current_lane->payloads.count; i++) {
        payload *item = &current_lane->payloads.at[i];
        if (item->op.kind == CUBE_RECV || item->op.kind == CUBE_RECV_COMBINE)
            move_data(self, current_lane, &item->op, item->bytes);
        cube_release(self->scope, item->bytes);
    }
    for (size_t i = 0; i + 1 < current_lane->payloads.count; i++) {
        const payload *item = &current_lane->payloads.at[i];
        if (item->op.kind == CUBE_READ) {
            unsigned char *copy = cube_alloc(self->scope, item->op.data.packets, self->rank->packet_bytes);
            move_data(self, current_lane, &item->op, copy);
            move_data(self, current_lane, &item[1].op, copy);
            cube_release(self->scope, copy);
        }
    }
    current_lane->open = false;
    current_lane->index++;
}

static void wait_for_request(executor *self)
{
    int done = 0;
    MPI_Waitany((int)self->requests.count, self->requests.at, &done, MPI_STATUS_IGNORE);
    owner finished = self->owners.at[done];
    if (finished.lane)
        finished.lane->pending--;
    cube_release(self->scope, finished.bytes);
    self->requests.at[done] = self->requests.at[--self->requests.count];
    self->owners.at[done] = self->owners.at[--self->owners.count];
}

/* Takes a lane as far as it can go without waiting. True if it moved. */
static bool advance_lane(executor *self, lane *current_lane)
{
    bool moved = false;
    for (; !current_lane->ended; moved = true) {
        if (!current_lane->open)
            post_step(self, current_lane);
        else if (is_complete(self, current_lane))
            finish_step(self, current_lane);
        else
            break;
    }
    return moved;
}

void cli_run_lanes(const cli_rank *rank)
{
    const cube_job *job = rank->job;
    uint32_t count = cube_lanes_of(rank->plan, rank->rank);
    executor self = {.rank = rank,
                     .scope = job->scope,
                     .step = cube_step_new(job, rank->plan, true),
                     .lanes = CUBE_NEW(job->scope, lane, count)};
    for (bool moved = true; moved || self.requests.count;) {
        if (!moved)
            wait_for_request(&self);
        moved = false;
        for (lane *current_lane = self.lanes; current_lane < self.lanes + count; current_lane++)
            moved |= advance_lane(&self, current_lane);
    }
}
