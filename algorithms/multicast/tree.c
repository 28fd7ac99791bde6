/* A message changes each digit of the root's label at most once. What is left of a destination's path, its
 * `residual`, is thus a word with a field for each dimension: 0, or which of the other digits it needs there.
 * A pair is a dimension and such a digit; pairs are numbered in the order in which they win ties. */
#include "multicast/tree.h"

#include <stdlib.h>

/* A pair's residuals are found by looking at all that remain, unless that is so many times as much work. */
static constexpr uint32_t MIN_INDEX_SAVING = 16;

typedef struct field {
    uint64_t mask;
    uint32_t shift;
    uint32_t first_pair; /* that of the value 1 */
} field;

typedef struct index_entry {
    uint32_t residual, previous; /* the second plus 1 */
} index_entry;

/* The node being planned at one depth of the tree. */
typedef struct level {
    CUBE_ARRAY(uint64_t) residuals;
    uint32_t *pair_counts;                 /* for each pair, how many residuals have it */
    CUBE_ARRAY(uint32_t) pairs;            /* those that any had at first */
    CUBE_ARRAY(index_entry) index_entries; /* the index, if it has been made: a chain of residuals */
    uint32_t *last_entry;                  /* for each pair */
    CUBE_ARRAY(cube_rank) children;
} level;

typedef struct planner {
    cube_scope *scope;
    const cube_shape *shape;
    cs_tree *tree;
    field fields[CUBE_MAX_DIMENSIONS];
    field field_at[64]; /* for each bit */
    uint64_t tops;      /* the highest bit of each field */
    level levels[CUBE_MAX_DIMENSIONS + 1];
} planner;

/* The highest bit of each field that is not 0: the sum carries there from any lower one. */
static inline uint64_t get_nonzero_fields(const planner *self, uint64_t residual)
{
    return (((residual & ~self->tops) + ~self->tops) | residual) & self->tops;
}

/* The pair in the lowest of those fields. */
static inline uint32_t get_lowest_pair(const planner *self, uint64_t residual, uint64_t fields)
{
    const field *own = &self->field_at[__builtin_ctzll(fields)];
    return own->first_pair + (uint32_t)((residual & own->mask) >> own->shift) - 1;
}

static int compare_pairs(const void *left, const void *right)
{
    return CUBE_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void count_pairs(const planner *self, level *at)
{
    size_t pairs = 0;
    for (size_t i = 0; i < at->residuals.count; i++) {
        uint64_t residual = at->residuals.at[i];
        for (uint64_t fields = get_nonzero_fields(self, residual); fields; fields &= fields - 1) {
            uint32_t pair = get_lowest_pair(self, residual, fields);
            if (at->pair_counts[pair]++ == 0)
                at->pairs.at[pairs++] = pair;
        }
    }
    at->pairs.count = pairs;
    at->index_entries.count = at->children.count = 0;
    if (at->residuals.count > 1 && at->pairs.count > 1)
        qsort(at->pairs.at, at->pairs.count, sizeof *at->pairs.at, compare_pairs);
}

static void make_index(const planner *self, level *at)
{
    for (size_t i = 0; i < at->pairs.count; i++)
        at->last_entry[at->pairs.at[i]] = 0;
    for (uint32_t i = 0; i < at->residuals.count; i++) {
        uint64_t residual = at->residuals.at[i];
        for (uint64_t fields = get_nonzero_fields(self, residual); fields; fields &= fields - 1) {
            uint32_t *last = &at->last_entry[get_lowest_pair(self, residual, fields)];
            *CUBE_APPEND(self->scope, at->index_entries) = (index_entry){i, *last};
            *last = (uint32_t)at->index_entries.count;
        }
    }
}

/* Moves the residuals that have a pair, of dimension d, to the next level, without that pair. */
static void move_residuals(const planner *self, level *at, uint32_t pair, uint32_t d)
{
    level *next = at + 1;
    uint64_t mask = self->fields[d].mask;
    uint64_t expected = (uint64_t)(pair - self->fields[d].first_pair + 1) << self->fields[d].shift;
    if (at->pair_counts[pair] >= next->residuals.capacity)
        next->residuals.at = cube_grow(self->scope, next->residuals.at, &next->residuals.capacity,
                                       (size_t)at->pair_counts[pair] + 1, sizeof(uint64_t));
    if (!at->index_entries.count && at->residuals.count / MIN_INDEX_SAVING > at->pair_counts[pair])
        make_index(self, at);
    size_t moved = 0;
    if (at->index_entries.count) {
        for (uint32_t m = at->last_entry[pair]; m; m = at->index_entries.at[m - 1].previous) {
            uint64_t *residual = &at->residuals.at[at->index_entries.at[m - 1].residual];
            next->residuals.at[moved] = *residual & ~mask;
            moved += *residual != 0;
            *residual = 0;
        }
    } else {
        for (size_t i = 0, count = at->residuals.count; i < count; i++) {
            uint64_t residual = at->residuals.at[i - moved] = at->residuals.at[i];
            next->residuals.at[moved] = residual & ~mask;
            moved += (residual & mask) == expected;
        }
        at->residuals.count -= moved;
    }
    next->residuals.count = moved;
}

static void build_subtree(planner *self, level *at, cube_rank node);

static void add_child(planner *self, level *at, cube_rank node, uint32_t pair)
{
    uint32_t d = self->shape->dimensions - 1;
    while (self->fields[d].first_pair > pair)
        d--;
    uint32_t digit = pair - self->fields[d].first_pair;
    cube_rank child =
        cube_with_digit(self->shape, node, d, digit + (digit >= cube_digit(self->shape, node, d)));
    *CUBE_APPEND(self->scope, at->children) = child;
    level *next = at + 1;
    move_residuals(self, at, pair, d);
    count_pairs(self, next);
    at->pair_counts[pair] = 0;
    for (size_t i = 0; i < next->pairs.count; i++)
        at->pair_counts[next->pairs.at[i]] -= next->pair_counts[next->pairs.at[i]];
    build_subtree(self, next, child);
}

static void build_subtree(planner *self, level *at, cube_rank node)
{
    /* Counts only fall, so one sweep in order takes all the pairs that reach the present maximum. */
    for (uint32_t max_count = 1; max_count;) {
        max_count = 0;
        for (size_t i = 0; i < at->pairs.count; i++)
            max_count = CUBE_MAX(max_count, at->pair_counts[at->pairs.at[i]]);
        for (size_t i = 0; max_count && i < at->pairs.count; i++)
            if (at->pair_counts[at->pairs.at[i]] == max_count)
                add_child(self, at, node, at->pairs.at[i]);
    }
    cs_tree_add(self->tree, node, at->children.at, (uint32_t)at->children.count);
}

static void init_fields(planner *self)
{
    const cube_shape *shape = self->shape;
    for (uint32_t d = 0, bit = 0, pairs = 0; d < shape->dimensions; pairs += shape->radix[d++] - 1) {
        uint32_t width = cube_log2_up(shape->radix[d]);
        self->fields[d] = (field){(((uint64_t)1 << width) - 1) << bit, bit, pairs};
        while (width--)
            self->field_at[bit++] = self->fields[d];
        self->tops |= self->fields[d].mask & ~(self->fields[d].mask >> 1);
    }
    for (level *at = self->levels; at <= self->levels + shape->dimensions; at++) {
        at->pair_counts = CUBE_NEW(self->scope, uint32_t, shape->degree);
        at->last_entry = CUBE_NEW(self->scope, uint32_t, shape->degree);
        at->pairs.at = CUBE_NEW(self->scope, uint32_t, shape->degree);
    }
}

/* Walks the labels of dimensions below `d` in order, from `first`, listing the members' residuals. */
static void list_residuals(planner *self, const cube_goal *goal, uint32_t d, cube_rank first,
                           uint64_t residual)
{
    if (d-- == 0) {
        if (goal->members[first])
            *CUBE_APPEND(self->scope, self->levels->residuals) = residual;
        return;
    }
    uint32_t own = cube_digit(self->shape, goal->root, d);
    for (uint32_t digit = 0; digit < self->shape->radix[d]; digit++) {
        uint64_t value = digit == own ? 0 : digit + (digit < own);
        list_residuals(self, goal, d, first + digit * self->shape->stride[d],
                       residual | value << self->fields[d].shift);
    }
}

cs_tree *cs_multicast_tree(const cube_job *job)
{
    planner self = {.scope = job->scope, .shape = job->shape, .tree = cs_tree_new(job)};
    init_fields(&self);
    list_residuals(&self, &job->goal, job->shape->dimensions, 0, 0);
    count_pairs(&self, self.levels);
    build_subtree(&self, self.levels, job->goal.root);
    return self.tree;
}
