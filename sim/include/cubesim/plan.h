/* A plan answers "what does this rank post in its next step?", and plans compose. */
#ifndef CUBESIM_PLAN_H
#define CUBESIM_PLAN_H

#include <cubesim/job.h>

/* For `steps`: each lane goes on until it calls cube_end. */
#define CUBE_UNTIL_END (UINT32_MAX - 1)

/* What a workload found. */
typedef struct cube_answer {
    const char *result;
    double sequential_time; /* on one node */
    /* For an algorithm that is CUBE_MEASURES_LATENCY: the columns of these names. */
    double latency, latency_p99, throughput;
} cube_answer;

/* A message that has arrived, in the job's unit of time. */
typedef struct cube_arrival {
    cube_rank from, to;
    uint64_t packets;
    double time;
    double latency; /* since its posting */
} cube_arrival;

/* An array with an item for each rank. */
typedef struct cube_hint {
    const void *items;
    size_t size;
} cube_hint;
#define CUBE_HINT(array) ((cube_hint){array, sizeof *(array)})

/* The terms that notes use for a plan's ranks, parts and steps: those of the file that it replays, say. It
 * may be the first member of a larger structure. */
typedef struct cube_naming cube_naming;
struct cube_naming {
    const char *rank, *part; /* such as "GPU" and "chunk"; parts are then counted through the blocks */
    const char *(*step)(const cube_naming *self, cube_scope *scope, cube_rank rank, uint32_t lane,
                        uint32_t index);
};

typedef struct cube_plan cube_plan;

/* The renumberings of ranks that map a plan onto itself. A zeroed one has none. */
typedef struct cube_symmetry {
    cube_rank period;        /* unless 0, it may be added to every rank, modulo their number */
    uint32_t digit_period;   /* unless 0, it may be added to any one digit, modulo its radix, */
    const cube_shape *shape; /* in this shape */
    bool has_pieces;         /* blocks are pieces of one vector, so their lengths may differ */
    bool permutes_blocks;    /* adding `period` to the ranks may do more than add it to their blocks */
} cube_symmetry;

/* A plan whose `step` depends only on rank, lane and index is a schedule. Only schedules can be composed. */
struct cube_plan {
    /* Filled in beforehand. Read these, not the job's, so that the plan can serve inside another. */
    cube_rank ranks;
    const cube_shape *shape;

    void (*step)(const cube_plan *plan, cube_step *step);
    uint32_t steps;      /* in each lane */
    void *data;          /* the algorithm's own */
    cube_hint rank_data; /* optional: what steps read of their own rank, for the engine to prefetch */

    uint32_t lanes;                                              /* 1 */
    uint32_t (*lanes_of)(const cube_plan *plan, cube_rank rank); /* instead, if ranks differ */
    uint32_t parts;                                              /* 1: the parts that a block is cut into */
    uint32_t scratch;                                            /* blocks beyond the collective's */
    bool out_of_place;       /* the input starts in the first scratch blocks, not in the output blocks */
    uint32_t per_nanosecond; /* unless 0, compute times are multiples of 1/this of a ns or bare unit */
    uint32_t processors;     /* for cube_take_turn, over all ranks */
    bool any_source, any_tag;
    bool loose_sizes; /* a receive's size need not equal its message's */
    bool irregular;   /* computing times are arbitrary, so the clock must round */

    /* For programs that keep state. `start` is called before each run, and there may be several. */
    void (*start)(const cube_plan *plan);
    /* For workloads, after a run: fails with CUBE_WRONG_DATA if the job is `checked` and the answer wrong. */
    cube_answer (*finish)(const cube_plan *plan);
    /* Makes the sends one-sided: the plan posts no receives, no send blocks its lane, and the run lasts
     * until all have arrived. This is called once for each, in no set order. */
    void (*arrived)(const cube_plan *plan, const cube_arrival *arrival);

    const cube_naming *naming; /* optional */
    bool reads_unwritten; /* it may send or copy what a rank does not hold, which then counts as nothing */

    /* Set by cube_set_symmetry. It lapses if `step` or `data` is replaced, as by code that wraps the plan. */
    struct {
        cube_symmetry symmetry;
        void (*step)(const cube_plan *plan, cube_step *step);
        const void *data;
    } declared;
};

/* For code that composes plans. Call it after setting the plan's `step` and `data`. */
static inline void cube_set_symmetry(cube_plan *plan, cube_symmetry symmetry)
{
    plan->declared.symmetry = symmetry;
    plan->declared.step = plan->step;
    plan->declared.data = plan->data;
}

static inline cube_symmetry cube_get_symmetry(const cube_plan *plan)
{
    cube_symmetry none = {0, 0, NULL, false, false};
    return plan->declared.step == plan->step && plan->declared.data == plan->data ? plan->declared.symmetry
                                                                                  : none;
}

/* Declares that rank r + `period` posts what rank r posts, in the same order, with `period` added to each
 * peer and to each block that belongs to a rank, modulo `ranks`. Large runs then simulate only some of their
 * ranks. A period that does not divide `ranks` declares nothing. Call it after setting `step` and `data`. */
static inline void cube_declare_period(cube_plan *plan, cube_rank period)
{
    cube_symmetry symmetry = {period && plan->ranks % period == 0 ? period : 0, 0, NULL, false, false};
    cube_set_symmetry(plan, symmetry);
}

/* The same for adding `digit_period` to any one digit of the plan's shape, modulo its radix, which must be a
 * multiple of it. Payloads need only keep their parts and their number of blocks. */
static inline void cube_declare_digit_period(cube_plan *plan, uint32_t digit_period)
{
    const cube_shape *shape = plan->shape;
    cube_symmetry symmetry = {shape->stride[cube_get_outermost_dimension(shape)] * digit_period, digit_period,
                              shape, false, true};
    for (uint32_t d = 0; digit_period && d < shape->dimensions; d++)
        if (shape->radix[d] % digit_period)
            symmetry.period = symmetry.digit_period = 0;
    cube_set_symmetry(plan, symmetry);
}

/* For code that composes plans: the symmetry that two plans of the same ranks have in common. */
CUBE_API cube_symmetry cube_intersect_symmetries(cube_symmetry a, cube_symmetry b);

/* A blank plan for the ranks of `shape`. */
CUBE_API cube_plan cube_plan_for(const cube_shape *shape);

/* Fills `plan` as the named algorithm would, for its own collective and the job's root. Skips the job if that
 * algorithm's `check` does. */
CUBE_API void cube_plan_as(cube_job *job, cube_plan *plan, const char *algorithm);

/* For code that composes plans: gives `plan` what a plan that runs as a part of it needs, such as its scratch
 * blocks and its wildcards. Steps, lanes and parts are left to the caller. */
CUBE_API void cube_inherit(cube_plan *plan, const cube_plan *part);

/* Runs the plan backwards, sends becoming receives: gather from scatter or, with `combine`, reduce from
 * broadcast. The plan may only send, receive and compute. */
CUBE_API void cube_reverse(cube_job *job, cube_plan *plan, bool combine);

/* Follows the plan with another that has as many lanes and parts. */
CUBE_API void cube_then(cube_job *job, cube_plan *plan, const cube_plan *next);

/* Makes the plan's blocks, one for each rank, the pieces of a single vector: block i is piece i. */
CUBE_API void cube_split(cube_job *job, cube_plan *plan);

/* Turns a total exchange into an allreduce: backwards to reduce the pieces, then forwards to share them. */
CUBE_API void cube_allreduce_from(cube_job *job, cube_plan *exchange);

/* Gives the role of the plan's rank i to rank order[i]. Blocks follow if there is one for each rank: in the
 * job's collective, or because the plan is later split. */
CUBE_API void cube_relabel(cube_job *job, cube_plan *plan, const cube_rank *order);

/* Cuts the data into a share for each dimension, and runs the single-lane plan that `make` fills on each
 * share at once, with the dimensions in another cyclic order. */
CUBE_API void cube_rotate(cube_job *job, cube_plan *plan, void (*make)(cube_job *job, cube_plan *plan));

/* A step to ask a plan with, in the job's memory. */
CUBE_API cube_step *cube_step_new(const cube_job *job, const cube_plan *plan, bool following);

static inline uint32_t cube_lanes_of(const cube_plan *plan, cube_rank rank)
{
    return plan->lanes_of ? plan->lanes_of(plan, rank) : plan->lanes;
}

/* Asks the plan for a step. False if the lane has ended. */
static inline bool cube_ask(const cube_plan *plan, cube_step *step, cube_rank rank, uint32_t lane,
                            uint32_t index)
{
    if (index >= plan->steps)
        return false;
    step->rank = rank;
    step->lane = lane;
    step->index = index;
    step->tag = 0;
    step->ended = false;
    step->waits_for_sends = false;
    step->compute = 0;
    step->ops.count = 0;
    step->slices.count = 0;
    plan->step(plan, step);
    return !step->ended;
}

#endif
