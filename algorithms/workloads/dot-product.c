/* The dot product of two vectors 0 .. length-1: a scatter down the spanning tree, local products, and a
 * reduce up it. An element of each vector make a pair, which travels as two packets. */
#include "common/tree.h"

#include <inttypes.h>
#include <string.h>

enum { RECEIVE, PASS_ON, MULTIPLY, COLLECT, REPORT, STEPS };

typedef struct pair {
    uint32_t x, y;
} pair;

typedef struct worker {
    cs_vertex vertex;
    uint32_t row;
    int64_t sum;
} worker;

typedef struct product {
    const cube_job *job;
    cs_tree *tree;
    cube_cut shares; /* the pairs that each rank multiplies; they come last in its subtree's */
    /* Subtrees nest, so two rows of memory serve all ranks: one for even depths, and one for odd. */
    pair *rows[2];
    worker *workers;
    int64_t *reported; /* each parent's copies of its children's sums, beside the tree's order */
    double grain;
} product;

static cube_range get_own_pairs(const product *self, cube_rank rank)
{
    cube_range subtree = self->workers[rank].vertex.subtree;
    uint32_t count = (uint32_t)cube_cut_length(self->shares, rank, 1);
    return (cube_range){subtree.first + subtree.count - count, count};
}

static void start_run(const cube_plan *plan)
{
    product *self = plan->data;
    memset(self->rows[1], 0, self->job->size * sizeof(pair));
    memset(self->reported, 0, plan->ranks * sizeof *self->reported);
    for (uint32_t rank = 0, element = 0; rank < plan->ranks; rank++) {
        cube_range own = get_own_pairs(self, rank);
        for (uint32_t i = 0; i < own.count; i++, element++)
            self->rows[0][own.first + i] = (pair){element, element};
    }
}

static cube_data get_pair_payload(cube_step *step, pair *row, cube_range range)
{
    return cube_bytes(step, row + range.first, range.count * (uint32_t)sizeof(pair),
                      (uint64_t)2 * range.count);
}

static int64_t multiply_pairs(const product *self, cube_step *step, const pair *row)
{
    cube_range own = get_own_pairs(self, step->rank);
    int64_t sum = 0;
    for (uint32_t i = own.first; i < own.first + own.count; i++)
        sum += (int64_t)row[i].x * row[i].y;
    cube_compute(step, own.count * self->grain);
    return sum;
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    product *self = plan->data;
    const cs_tree *tree = self->tree;
    worker *me = &self->workers[step->rank];
    const cs_vertex *own = &me->vertex;
    pair *row = self->rows[me->row];
    uint32_t end = own->children.first + own->children.count;
    switch (step->index) {
    case RECEIVE:
        if (own->parent != CUBE_NONE)
            cube_recv(step, own->parent, get_pair_payload(step, row, own->subtree));
        break;
    case PASS_ON: /* the parent's copy is wiped, so that the children hold only what they are sent */
        memset(self->rows[!me->row] + own->subtree.first, 0, own->subtree.count * sizeof(pair));
        for (uint32_t i = own->children.first; i < end; i++)
            cube_send(step, tree->order[i], get_pair_payload(step, row, tree->subtrees[i]));
        break;
    case MULTIPLY:
        me->sum = multiply_pairs(self, step, row);
        break;
    case COLLECT:
        for (uint32_t i = own->children.first; i < end; i++)
            cube_recv_combine(step, tree->order[i], cube_bytes(step, &self->reported[i], sizeof(int64_t), 1));
        break;
    default:
        for (uint32_t i = own->children.first; i < end; i++)
            me->sum += self->reported[i];
        if (own->parent != CUBE_NONE)
            cube_send(step, own->parent, cube_bytes(step, &me->sum, sizeof(int64_t), 1));
    }
}

static cube_answer finish_run(const cube_plan *plan)
{
    const product *self = plan->data;
    int64_t sequential = 0;
    for (int64_t element = 0; element < (int64_t)self->job->size; element++)
        sequential += element * element;
    if (self->workers->sum != sequential)
        cube_fail(self->job->scope, CUBE_WRONG_DATA, "node 0 holds %" PRId64 ", but one node finds %" PRId64,
                  self->workers->sum, sequential);
    return (cube_answer){cube_format(self->job->scope, "%" PRId64, self->workers->sum),
                         (double)self->job->size * self->grain};
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_scope *scope = job->scope;
    job->size = (uint64_t)cube_integer(job->point, "length");
    product *self = plan->data = CUBE_NEW(scope, product, 1);
    *self = (product){
        .job = job,
        .tree = cs_spanning_tree(job),
        .shares = cube_cut_into(job->size, plan->ranks),
        .rows = {CUBE_NEW(scope, pair, job->size), CUBE_NEW(scope, pair, job->size)},
        .workers = CUBE_NEW(scope, worker, plan->ranks),
        .reported = CUBE_NEW(scope, int64_t, plan->ranks),
        .grain = cube_real(job->point, "grain"),
    };
    cs_order_subtrees(job, self->tree, self->shares);
    for (cube_rank rank = 0; rank < plan->ranks; rank++)
        self->workers[rank].vertex = self->tree->vertices[rank];
    for (uint32_t i = 1; i < plan->ranks; i++) {
        worker *child = &self->workers[self->tree->order[i]];
        child->row = !self->workers[child->vertex.parent].row;
    }
    plan->rank_data = CUBE_HINT(self->workers);
    plan->start = start_run;
    plan->step = post_step;
    plan->steps = STEPS;
    plan->finish = finish_run;
}

static const cube_key keys[] = {
    /* Any longer, and the answer would not fit 64 bits. */
    {"length", CUBE_KEY_INTEGER, .help = "elements in each vector", .least = 1, .most = 3000000,
     .required = true, .defines_job = true},
    {"grain", CUBE_KEY_TIME, "1", .help = "the time to multiply and add one element", .defines_job = true},
    {},
};

const cube_algorithm cs_dot_product_blocks = {
    .name = "dot-product/blocks",
    .summary = "scatter two vectors, multiply locally, reduce",
    .keys = keys,
    .traits = CUBE_UNSIZED,
    .plan = build_plan,
};
