/* Computations on a virtual tree, placed as in Baldaccini's thesis: each of k = children^l ranks holds one
 * subtree of level l, and a vertex above lies with its leftmost descendant. */
#include "common/payloads.h"
#include "util/random.h"
#include "util/shape.h"

#include <inttypes.h>

#define MAX_FORMULA "S grain + l(grain + β + μ)"
#define MAP_FORMULA "(S + l)grain"

static constexpr uint32_t MAX_VERTICES = 1 << 28;
static constexpr uint32_t LARGEST_VALUE = 1000000000;

typedef struct tree {
    const cube_job *job;
    const cube_shape *ranks; /* a digit for each level above the subtrees */
    double grain;
    uint32_t subtree, leaves, vertices; /* the vertices and leaves of one subtree, and all vertices */
    uint32_t *values;                   /* drawn once: the leaves' for a maximum, the vertices' for a map */
    uint64_t *partial, *incoming;       /* for each rank */
} tree;

/* Counts up to just past the limit. */
static uint64_t count_vertices(int64_t levels, int64_t children)
{
    uint64_t vertices = 1;
    for (; levels > 0 && vertices <= MAX_VERTICES; levels--)
        vertices = vertices * (uint64_t)children + 1;
    return vertices;
}

static tree describe_tree(const cube_job *job)
{
    int64_t levels = cube_integer(job->point, "levels");
    int64_t children = cube_integer(job->point, "children");
    const cube_shape *ranks = cs_create_power_shape(job->scope, children, job->goal.ranks);
    if (count_vertices(levels, children) > MAX_VERTICES)
        cube_fail(job->scope, CUBE_SKIPPED, "levels=%" PRId64 " makes more than the limit of %u vertices",
                  levels, MAX_VERTICES);
    if (!ranks || ranks->dimensions > levels)
        cube_fail(job->scope, CUBE_SKIPPED,
                  "%u nodes fit no level of the tree; nodes must be a power of children=%" PRId64
                  ", up to the power levels=%" PRId64,
                  job->goal.ranks, children, levels);
    uint64_t subtree = count_vertices(levels - ranks->dimensions, children);
    return (tree){.job = job,
                  .ranks = ranks,
                  .grain = cube_real(job->point, "grain"),
                  .subtree = (uint32_t)subtree,
                  .leaves = (uint32_t)(subtree - (subtree - 1) / (uint64_t)children),
                  .vertices = (uint32_t)count_vertices(levels, children)};
}

static void check_job(const cube_job *job)
{
    describe_tree(job);
}

static tree *build_tree(cube_job *job, cube_plan *plan, bool on_leaves)
{
    tree *self = plan->data = CUBE_NEW(job->scope, tree, 1);
    *self = describe_tree(job);
    size_t count = on_leaves ? (size_t)self->leaves * plan->ranks : self->vertices;
    cs_random *random = cs_create_random(job->scope, job->seed, "tree");
    self->values = CUBE_NEW(job->scope, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        self->values[i] = cs_draw_below(random, LARGEST_VALUE);
    self->partial = CUBE_NEW(job->scope, uint64_t, plan->ranks);
    self->incoming = CUBE_NEW(job->scope, uint64_t, plan->ranks);
    return self;
}

static cube_answer verify_answer(const tree *self, uint64_t found, uint64_t sequential)
{
    if (found != sequential)
        cube_fail(self->job->scope, CUBE_WRONG_DATA, "the answer is %" PRIu64 ", but one node finds %" PRIu64,
                  found, sequential);
    return (cube_answer){cube_format(self->job->scope, "%" PRIu64, found), self->vertices * self->grain};
}

static uint64_t find_maximum(const uint32_t *values, size_t count)
{
    uint32_t maximum = 0;
    for (size_t i = 0; i < count; i++)
        maximum = values[i] > maximum ? values[i] : maximum;
    return maximum;
}

/* After the subtree, two steps for each level: collect the children's maxima, then work on the vertex. */
static void post_max_step(const cube_plan *plan, cube_step *step)
{
    tree *self = plan->data;
    uint64_t *own = &self->partial[step->rank];
    if (step->index == 0) {
        *own = find_maximum(self->values + (size_t)step->rank * self->leaves, self->leaves);
        cube_compute(step, self->subtree * self->grain);
        return;
    }
    cs_peers peer = cs_get_peers(self->ranks, step->rank, (step->index - 1) / 2);
    if (peer.digit && step->index % 2) {
        cube_send(step, step->rank - peer.digit * peer.stride, cube_bytes(step, own, sizeof *own, 1));
    } else if (peer.digit) {
        cube_end(step);
    } else if (step->index % 2) {
        while (cs_next_peer(&peer))
            cube_recv(step, peer.rank, cube_bytes(step, &self->incoming[peer.rank], sizeof *own, 1));
    } else {
        while (cs_next_peer(&peer))
            *own = self->incoming[peer.rank] > *own ? self->incoming[peer.rank] : *own;
        cube_compute(step, self->grain);
    }
}

static cube_answer finish_max(const cube_plan *plan)
{
    const tree *self = plan->data;
    return verify_answer(self, self->partial[0],
                         find_maximum(self->values, (size_t)self->leaves * plan->ranks));
}

static void plan_max(cube_job *job, cube_plan *plan)
{
    plan->steps = 1 + 2 * build_tree(job, plan, true)->ranks->dimensions;
    plan->step = post_max_step;
    plan->finish = finish_max;
}

static cube_form predict_max(const cube_job *job)
{
    tree self = describe_tree(job);
    bool own_cube =
        job->graph->family == CUBE_HYPERCUBE && job->graph->shape->base == self.ranks->base && !job->placed;
    return cube_form_if(cube_paper_model(job) && (own_cube || job->complete), MAX_FORMULA,
                        self.subtree * self.grain +
                            self.ranks->dimensions * (self.grain + cube_transfer(job, 1)));
}

/* The map doubles each value; its answer is the sum of what results. */
static uint64_t sum_mapped_values(const uint32_t *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += 2 * (uint64_t)values[i];
    return sum;
}

static void post_map_step(const cube_plan *plan, cube_step *step)
{
    tree *self = plan->data;
    const cube_shape *ranks = self->ranks;
    uint64_t sum = sum_mapped_values(self->values + (size_t)step->rank * self->subtree, self->subtree);
    const uint32_t *level =
        self->values + (size_t)plan->ranks * self->subtree; /* the upper vertices follow */
    uint32_t above = 0;
    for (; above < ranks->dimensions && cube_digit(ranks, step->rank, above) == 0; above++) {
        sum += sum_mapped_values(level + cube_above(ranks, step->rank, above + 1), 1);
        level += cube_above(ranks, plan->ranks, above + 1);
    }
    self->partial[step->rank] = sum;
    cube_compute(step, (self->subtree + above) * self->grain);
}

static cube_answer finish_map(const cube_plan *plan)
{
    const tree *self = plan->data;
    uint64_t sum = 0;
    for (cube_rank rank = 0; rank < plan->ranks; rank++)
        sum += self->partial[rank];
    return verify_answer(self, sum, sum_mapped_values(self->values, self->vertices));
}

static void plan_map(cube_job *job, cube_plan *plan)
{
    build_tree(job, plan, false);
    plan->steps = 1;
    plan->step = post_map_step;
    plan->finish = finish_map;
}

static cube_form predict_map(const cube_job *job)
{
    tree self = describe_tree(job);
    return (cube_form){MAP_FORMULA, (self.subtree + self.ranks->dimensions) * self.grain};
}

static const cube_key keys[] = {
    {"levels", CUBE_KEY_INTEGER, .help = "of the virtual tree, under its root", .required = true,
     .defines_job = true},
    {"children", CUBE_KEY_INTEGER, "2", "of each inner vertex", .least = 2, .most = CUBE_MAX_NODES,
     .defines_job = true},
    {"grain", CUBE_KEY_TIME, "1", .help = "the time that a vertex takes", .defines_job = true},
    {"seed", .type = CUBE_KEY_INTEGER},
    {},
};

const cube_algorithm cs_tree_max_subtree = {
    .name = "tree-max/subtree",
    .summary = "the maximum of a virtual tree's leaves",
    .formula = MAX_FORMULA,
    .keys = keys,
    .traits = CUBE_UNSIZED,
    .check = check_job,
    .plan = plan_max,
    .predict = predict_max,
};

const cube_algorithm cs_tree_map_subtree = {
    .name = "tree-map/subtree",
    .summary = "work on every vertex of a virtual tree, with no messages",
    .formula = MAP_FORMULA,
    .keys = keys,
    .traits = CUBE_UNSIZED,
    .check = check_job,
    .plan = plan_map,
    .predict = predict_map,
};
