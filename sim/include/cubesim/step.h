/* What a rank posts in one step.
 *
 * A rank's memory is a row of blocks, each `size` packets long and cut into the plan's `parts`. The
 * collective says which blocks a rank starts and ends with; the plan's scratch blocks follow those.
 * Sends read their data when posted. Receives, then copies and combines, take effect at the step's end. */
#ifndef CUBESIM_STEP_H
#define CUBESIM_STEP_H

#include <cubesim/shape.h>

typedef uint32_t cube_rank;

/* As a receive's source or tag, in a plan that declares `any_source` or `any_tag`. */
#define CUBE_ANY (UINT32_MAX - 1)

/* Parts `part` .. `part + parts - 1` of `count` blocks that lie `stride` apart; or `count` raw bytes. */
typedef struct cube_slice {
    uint32_t block, count, stride, part, parts;
    void *bytes;
} cube_slice;

/* A payload: a length, and a range of the step's slices, which are listed only when data is tracked. */
typedef struct cube_data {
    uint64_t packets;
    uint32_t first, slices;
} cube_data;

typedef enum cube_op_kind {
    CUBE_SEND,
    CUBE_RECV,
    CUBE_RECV_COMBINE,
    CUBE_READ, /* the source of the CUBE_COPY or CUBE_COMBINE that follows */
    CUBE_COPY,
    CUBE_COMBINE,
    CUBE_WAIT, /* for lane `peer` to finish `tag` steps */
    CUBE_TURN  /* for processor `peer`, which is then kept for the step's `turn` */
} cube_op_kind;

static inline bool cube_is_receive(cube_op_kind kind)
{
    return kind == CUBE_RECV || kind == CUBE_RECV_COMBINE;
}

static inline bool cube_is_message(cube_op_kind kind)
{
    return kind == CUBE_SEND || cube_is_receive(kind);
}

static inline bool cube_combines(cube_op_kind kind)
{
    return kind == CUBE_RECV_COMBINE || kind == CUBE_COMBINE;
}

typedef struct cube_op {
    cube_data data;
    uint32_t peer, tag;
    cube_op_kind kind;
    uint32_t token; /* the library's */
} cube_op;

/* How a block divides into parts that differ by at most one packet. */
typedef struct cube_cut {
    uint64_t whole;
    uint32_t remainder, parts;
} cube_cut;

typedef struct cube_step {
    cube_rank rank; /* who is asked, */
    uint32_t lane;  /* in which lane, */
    uint32_t index; /* for which step, counting from 0 */
    uint32_t tag;   /* goes with each send and receive; 0 unless the algorithm sets it */
    bool following; /* data is tracked in this run, so payloads must list their slices */

    /* The rest is for the functions below, and for code that composes plans. */
    bool ended, keeps_local, waits_for_sends;
    double compute, turn;
    CUBE_ARRAY(cube_op) ops;
    CUBE_ARRAY(cube_slice) slices;
    cube_cut cut;
    struct cube_view { /* what the current plan calls a block: */
        uint64_t size;
        uint32_t part, parts; /* these parts of each real block, */
        bool split;           /* or `parts` parts a block, in a row, of the one real block */
        bool pieces;          /* inside cube_split: there is a block for each rank, whatever the collective */
    } view;
    cube_scope *scope;
} cube_step;

static inline cube_cut cube_cut_into(uint64_t packets, uint32_t parts)
{
    cube_cut cut = {packets / parts, (uint32_t)(packets % parts), parts};
    return cut;
}

/* The packets in `count` parts from `first`. */
static inline uint64_t cube_cut_length(cube_cut cut, uint32_t first, uint32_t count)
{
    uint64_t spare = cut.remainder;
    uint64_t extra = spare ? spare * (first + count) / cut.parts - spare * first / cut.parts : 0;
    return cut.whole * count + extra;
}

/* Payloads. */

static inline cube_data cube_sliced(cube_step *step, uint64_t packets, cube_slice slice)
{
    cube_data data = {packets, 0, 0};
    if (step->following) {
        data.first = (uint32_t)step->slices.count;
        data.slices = 1;
        *CUBE_APPEND(step->scope, step->slices) = slice;
    }
    return data;
}

/* `count` parts of one block, from `first`. */
static inline cube_data cube_parts(cube_step *step, uint32_t block, uint32_t first, uint32_t count)
{
    first += step->view.part + (step->view.split ? block * step->view.parts : 0);
    cube_slice slice = {step->view.split ? 0 : block, 1, 1, first, count, NULL};
    return cube_sliced(step, cube_cut_length(step->cut, first, count), slice);
}

/* A length without content: the start of a join, or a scattered payload when not `following`. */
static inline cube_data cube_packets(uint64_t packets)
{
    cube_data data = {packets, 0, 0};
    return data;
}

static inline cube_data cube_unlisted(const cube_step *step, uint64_t blocks)
{
    if (step->view.split)
        cube_fail(step->scope, CUBE_ERROR, "a plan that leaves its blocks unlisted cannot be split");
    return cube_packets(step->view.size * blocks);
}

/* One payload after another. `more` must be the next one made after `data`. */
static inline cube_data cube_join(cube_data data, cube_data more)
{
    cube_data both = {data.packets + more.packets, data.slices ? data.first : more.first,
                      data.slices + more.slices};
    return both;
}

/* `count` whole blocks that lie `stride` apart. */
static inline cube_data cube_strided(cube_step *step, uint32_t first, uint32_t count, uint32_t stride)
{
    if (__builtin_expect(!step->view.split, 1)) {
        if (__builtin_expect(!step->following, 1)) /* so `first` need not be computed */
            return cube_packets(step->view.size * count);
        cube_slice slice = {first, count, stride, step->view.part, step->view.parts, NULL};
        return cube_sliced(step, step->view.size * count, slice);
    }
    if (stride == 1)
        return cube_parts(step, first, 0, count * step->view.parts);
    cube_data data = cube_packets(0);
    for (uint32_t i = 0; i < count; i++)
        data = cube_join(data, cube_parts(step, first + i * stride, 0, step->view.parts));
    return data;
}

/* `count` consecutive whole blocks. */
static inline cube_data cube_blocks(cube_step *step, uint32_t first, uint32_t count)
{
    return cube_strided(step, first, count, 1);
}

static inline cube_data cube_block(cube_step *step, uint32_t block)
{
    return cube_blocks(step, block, 1);
}

/* For workloads: memory of their own, which travels as `packets` packets. */
static inline cube_data cube_bytes(cube_step *step, void *bytes, uint32_t length, uint64_t packets)
{
    cube_slice slice = {0, length, 0, 0, 0, bytes};
    return cube_sliced(step, packets, slice);
}

/* Operations. */

static inline void cube_post(cube_step *step, cube_op_kind kind, uint32_t peer, uint32_t tag, cube_data data)
{
    cube_op *op = CUBE_APPEND(step->scope, step->ops);
    op->data = data;
    op->peer = peer;
    op->tag = tag;
    op->kind = kind;
}

static inline void cube_send(cube_step *step, cube_rank to, cube_data data)
{
    cube_post(step, CUBE_SEND, to, step->tag, data);
}

static inline void cube_recv(cube_step *step, cube_rank from, cube_data into)
{
    cube_post(step, CUBE_RECV, from, step->tag, into);
}

/* Receives, and combines with what is there at `gamma` a packet. */
static inline void cube_recv_combine(cube_step *step, cube_rank from, cube_data into)
{
    cube_post(step, CUBE_RECV_COMBINE, from, step->tag, into);
}

static inline void cube_local(cube_step *step, cube_op_kind kind, cube_data from, cube_data into)
{
    if (step->keeps_local) {
        cube_post(step, CUBE_READ, 0, 0, from);
        cube_post(step, kind, 0, 0, into);
    }
}

static inline void cube_copy(cube_step *step, cube_data from, cube_data into)
{
    cube_local(step, CUBE_COPY, from, into);
}

static inline void cube_combine(cube_step *step, cube_data from, cube_data into)
{
    cube_local(step, CUBE_COMBINE, from, into);
}

/* Computes while the step's messages travel. The time is a whole multiple of time keys' values, unless the
 * plan is `irregular`. */
static inline void cube_compute(cube_step *step, double time)
{
    step->compute += time;
}

/* Keeps the step open until the last packet of each of its sends has left this rank's node, as a blocking
 * MPI_Send does. Without it, buffered sends of successive steps are in progress together. */
static inline void cube_wait_for_sends(cube_step *step)
{
    step->waits_for_sends = true;
}

/* Keeps the step open until another lane of this rank has finished `steps` steps, or has ended. */
static inline void cube_wait(cube_step *step, uint32_t lane, uint32_t steps)
{
    cube_post(step, CUBE_WAIT, lane, steps, cube_packets(0));
}

/* Keeps the step open until one of the plan's `processors` is free, and reserves it from then for `time`. */
static inline void cube_take_turn(cube_step *step, uint32_t processor, double time)
{
    cube_post(step, CUBE_TURN, processor, 0, cube_packets(0));
    step->turn = time;
}

/* Ends the lane; this step posts nothing. */
static inline void cube_end(cube_step *step)
{
    step->ended = true;
}

/* For interpreters: a slice as `count` runs of `length` parts, `stride` apart. Parts are counted through the
 * blocks, each of which has `parts`. */
typedef struct cube_runs {
    uint64_t first, length, count, stride;
} cube_runs;

static inline cube_runs cube_runs_of(const cube_slice *slice, uint32_t parts)
{
    cube_runs runs = {(uint64_t)slice->block * parts + slice->part, slice->parts, slice->count,
                      (uint64_t)slice->stride * parts};
    if (runs.stride == runs.length && runs.count) {
        runs.length *= runs.count;
        runs.count = 1;
    }
    return runs;
}

#endif
