/* From a rank's dependency graph to lanes. Consecutive messages that require the same operations, and that
 * the same ones require, make one step. A step that requires the one before it in the file extends that one's
 * lane; any other starts a lane. Lanes thus keep the file's order, which decides ties. */
#include "schedule/goal_lanes.h"

#include <math.h>
#include <string.h>

/* Each operation has two linked lists of dependencies: incoming and outgoing. */
typedef enum direction { REQUIRES, REQUIRED_BY, DIRECTION_COUNT } direction;

typedef struct vertex {
    uint32_t last[DIRECTION_COUNT]; /* a dependency plus 1, or 0 */
    uint32_t lane, step;            /* the step that does it; those before it wait */
    bool chained;                   /* it requires the operation before it */
    bool joined;                    /* it is in the step of the operation before it */
    bool is_visited, is_finished;   /* in the search for cycles */
} vertex;

typedef struct builder {
    cube_scope *scope;
    cs_goal_parser *parser;
    cs_goal_file *goal;
    const cs_goal_rank *block;
    vertex *vertices;
    uint32_t (*chain_next)[DIRECTION_COUNT]; /* for each dependency, the next in its two chains */
    size_t vertex_capacity, chain_capacity;
    CUBE_ARRAY(cube_range) stack; /* operations being searched, each with its next dependency */
    cs_goal_ops waits;            /* of the current step */
} builder;

static void refuse_cycles(builder *self, uint32_t start)
{
    vertex *vertices = self->vertices;
    vertices[start].is_visited = true;
    *CUBE_APPEND(self->scope, self->stack) = (cube_range){start, vertices[start].last[REQUIRES]};
    while (self->stack.count) {
        cube_range *top = &self->stack.at[self->stack.count - 1];
        if (!top->count) {
            vertices[top->first].is_finished = true;
            self->stack.count--;
            continue;
        }
        const cs_goal_dependency *dependency = &self->block->dependencies.at[top->count - 1];
        vertex *next = &vertices[dependency->on];
        top->count = self->chain_next[top->count - 1][REQUIRES];
        if (next->is_visited && !next->is_finished)
            cs_goal_refuse_cycle(self->parser, dependency);
        if (!next->is_visited)
            *CUBE_APPEND(self->scope, self->stack) = (cube_range){dependency->on, next->last[REQUIRES]};
        next->is_visited = true;
    }
}

static void link_dependencies(builder *self)
{
    const cs_goal_rank *block = self->block;
    self->vertices =
        cube_grow(self->scope, self->vertices, &self->vertex_capacity, block->ops.count, sizeof(vertex));
    self->chain_next = cube_grow(self->scope, self->chain_next, &self->chain_capacity,
                                 block->dependencies.count, sizeof *self->chain_next);
    memset(self->vertices, 0, block->ops.count * sizeof(vertex));
    bool has_forward_edge = false;
    for (uint32_t i = 0; i < block->dependencies.count; i++) {
        const cs_goal_dependency *dependency = &block->dependencies.at[i];
        vertex *op = &self->vertices[dependency->op];
        vertex *on = &self->vertices[dependency->on];
        has_forward_edge |= dependency->on >= dependency->op;
        op->chained |= dependency->on + 1 == dependency->op && !dependency->on_start;
        self->chain_next[i][REQUIRES] = op->last[REQUIRES];
        self->chain_next[i][REQUIRED_BY] = on->last[REQUIRED_BY];
        op->last[REQUIRES] = on->last[REQUIRED_BY] = i + 1;
    }
    for (uint32_t op = 0; has_forward_edge && op < block->ops.count; op++)
        if (!self->vertices[op].is_visited)
            refuse_cycles(self, op);
}

/* Whether an operation has the same dependencies, in the same order, as the one before it. */
static inline bool has_same_dependencies(const builder *self, uint32_t op, direction which)
{
    uint32_t i = self->vertices[op].last[which];
    uint32_t j = self->vertices[op - 1].last[which];
    for (; i && j; i = self->chain_next[i - 1][which], j = self->chain_next[j - 1][which]) {
        const cs_goal_dependency *a = &self->block->dependencies.at[i - 1];
        const cs_goal_dependency *b = &self->block->dependencies.at[j - 1];
        if (a->on_start != b->on_start || (which == REQUIRES ? a->on != b->on : a->op != b->op))
            return false;
    }
    return !i && !j;
}

static void join_messages(builder *self)
{
    const cs_goal_op *ops = self->block->ops.at;
    for (uint32_t op = 1; op < self->block->ops.count; op++)
        self->vertices[op].joined = ops[op].kind != CS_GOAL_CALC && ops[op - 1].kind != CS_GOAL_CALC &&
                                    has_same_dependencies(self, op, REQUIRES) &&
                                    has_same_dependencies(self, op, REQUIRED_BY);
}

static inline void add_step(builder *self, const cs_goal_op *ops, size_t count)
{
    cs_goal_file *out = self->goal;
    *CUBE_APPEND(self->scope, out->steps) =
        count == 1 ? *ops
                   : (cs_goal_op){.first = out->members.count, .tag = (uint32_t)count, .kind = CS_GOAL_BATCH};
    for (size_t i = 0; count > 1 && i < count; i++)
        *CUBE_APPEND(self->scope, out->members) = ops[i];
}

/* A wait names an operation for now, as that one's step may not be known yet. */
static void add_waits(builder *self, uint32_t op, uint32_t lane_first_op)
{
    self->waits.count = 0;
    for (uint32_t i = self->vertices[op].last[REQUIRES]; i; i = self->chain_next[i - 1][REQUIRES]) {
        const cs_goal_dependency *dependency = &self->block->dependencies.at[i - 1];
        bool in_own_lane = dependency->on >= lane_first_op && dependency->on < op;
        if (!in_own_lane && !self->vertices[dependency->on].joined)
            *CUBE_APPEND(self->scope, self->waits) =
                (cs_goal_op){.first = dependency->on, .tag = !dependency->on_start, .kind = CS_GOAL_WAIT};
    }
    if (self->waits.count)
        add_step(self, self->waits.at, self->waits.count);
}

static void resolve_waits(const builder *self, cs_goal_ops *ops, size_t first)
{
    for (size_t i = first; i < ops->count; i++) {
        cs_goal_op *op = &ops->at[i];
        if (op->kind == CS_GOAL_WAIT) {
            const vertex *on = &self->vertices[op->first];
            *op =
                (cs_goal_op){.tag = on->step + op->tag, .peer = on->lane & CS_GOAL_ANY, .kind = CS_GOAL_WAIT};
        }
    }
}

static void record_requirements(cs_goal_file *out, const cs_goal_op *op)
{
    while (op->kind == CS_GOAL_CALC && out->per_nanosecond <= CS_GOAL_MAX_RESOLUTION &&
           rint(op->nanoseconds * out->per_nanosecond) / out->per_nanosecond != op->nanoseconds)
        out->per_nanosecond *= 10;
    out->any_source |= op->peer == CS_GOAL_ANY;
    out->any_tag |= op->tag == CUBE_ANY;
}

static void add_rank(builder *self)
{
    cs_goal_file *out = self->goal;
    const cs_goal_rank *block = self->block;
    cube_range *lanes = &out->lanes[block->rank];
    size_t first_step = out->steps.count;
    size_t first_member = out->members.count;
    link_dependencies(self);
    join_messages(self);
    lanes->first = (uint32_t)out->lane_starts.count;
    for (uint32_t op = 0, end = 0, lane_first_op = 0; op < block->ops.count; op = end) {
        do
            record_requirements(out, &block->ops.at[end++]);
        while (end < block->ops.count && self->vertices[end].joined);
        if (!self->vertices[op].chained) {
            *CUBE_APPEND(self->scope, out->lane_starts) = (uint32_t)out->steps.count;
            lanes->count++;
            lane_first_op = op;
        }
        add_waits(self, op, lane_first_op);
        if (block->ops.at[op].kind == CS_GOAL_CALC)
            *CUBE_APPEND(self->scope, out->steps) =
                (cs_goal_op){.nanoseconds = block->ops.at[op].nanoseconds,
                             .peer = (out->processors + block->ops.at[op].peer) & CS_GOAL_ANY,
                             .kind = CS_GOAL_TURN};
        self->vertices[op].lane = lanes->count - 1;
        self->vertices[op].step =
            (uint32_t)out->steps.count - out->lane_starts.at[out->lane_starts.count - 1];
        add_step(self, &block->ops.at[op], end - op);
    }
    resolve_waits(self, &out->steps, first_step);
    resolve_waits(self, &out->members, first_member);
    out->processors += block->cpus;
}

const void *cs_read_goal(cube_scope *scope, cube_text text, uint64_t *digest)
{
    cs_goal_file *out = CUBE_NEW(scope, cs_goal_file, 1);
    builder self = {.scope = scope, .parser = cs_goal_open(scope, text, &out->schedule.ranks), .goal = out};
    out->schedule.collective = CUBE_NO_COLLECTIVE;
    out->per_nanosecond = 1;
    out->lanes = CUBE_NEW(scope, cube_range, out->schedule.ranks);
    while ((self.block = cs_goal_parse_rank(self.parser)))
        add_rank(&self);
    *CUBE_APPEND(scope, out->lane_starts) = (uint32_t)out->steps.count;
    *digest = cube_digest(0, out->lanes, out->schedule.ranks * sizeof *out->lanes);
    *digest = cube_digest(*digest, out->lane_starts.at, out->lane_starts.count * sizeof *out->lane_starts.at);
    *digest = cube_digest(*digest, out->steps.at, out->steps.count * sizeof *out->steps.at);
    *digest = cube_digest(*digest, out->members.at, out->members.count * sizeof *out->members.at);
    return out;
}
