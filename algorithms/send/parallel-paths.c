/* Splits the message over the D paths between two nodes of a cube that share no node. There is one through
 * each neighbour of the source: set one digit, fix the other differing digits in cyclic order, and fix that
 * one last. It is fastest when mμ is large against β. */
#include "send/destination.h"

typedef struct relay {
    cube_rank previous, next;
    uint32_t path; /* plus 1; 0 for a rank on no path */
} relay;

typedef struct paths {
    const cube_shape *shape;
    cube_rank source, destination;
    uint32_t count, max_count;
    relay *ends;   /* each path's first hop as `next`, and its last as `previous` */
    relay *relays; /* for each rank */
} paths;

static void post_step(const cube_plan *plan, cube_step *step)
{
    const paths *self = plan->data;
    const relay *own = &self->relays[step->rank];
    if (own->path && step->index == 0)
        cube_recv(step, own->previous, cube_parts(step, 0, own->path - 1, 1));
    if (own->path && step->index == 1)
        cube_send(step, own->next, cube_parts(step, 0, own->path - 1, 1));
    for (uint32_t path = 0; step->index == 0 && step->rank == self->source && path < self->count; path++)
        cube_send(step, self->ends[path].next, cube_parts(step, 0, path, 1));
    for (uint32_t path = 0; step->index == 0 && step->rank == self->destination && path < self->count; path++)
        cube_recv(step, self->ends[path].previous, cube_parts(step, 0, path, 1));
}

static void add_path(paths *self, uint32_t first, uint32_t digit)
{
    const cube_shape *shape = self->shape;
    relay *ends = &self->ends[self->count++];
    cube_rank previous = self->source;
    cube_rank at = ends->next = cube_with_digit(shape, previous, first, digit);
    for (uint32_t i = 1; at != self->destination; i++) {
        uint32_t d = (first + i) % shape->dimensions;
        cube_rank next = cube_with_digit(shape, at, d, cube_digit(shape, self->destination, d));
        if (next != at) {
            self->relays[at] = (relay){previous, next, self->count};
            previous = at;
            at = next;
        }
    }
    ends->previous = previous;
}

/* Adds the paths that are `detour` hops longer than the shortest. */
static void add_paths(paths *self, int detour)
{
    for (uint32_t d = 0; d < self->shape->dimensions; d++) {
        uint32_t from = cube_digit(self->shape, self->source, d);
        uint32_t to = cube_digit(self->shape, self->destination, d);
        for (uint32_t digit = 0; digit < self->shape->radix[d] && self->count < self->max_count; digit++)
            if (digit != from && detour == (digit != to) + (from == to))
                add_path(self, d, digit);
    }
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    paths *self = plan->data = CUBE_NEW(job->scope, paths, 1);
    *self = (paths){
        .shape = plan->shape, .source = job->goal.root, .destination = cs_set_destination_member(job)};
    self->max_count =
        job->size < plan->shape->degree ? (uint32_t)job->size + !job->size : plan->shape->degree;
    self->ends = CUBE_NEW(job->scope, relay, self->max_count);
    self->relays = CUBE_NEW(job->scope, relay, plan->ranks);
    for (int detour = 0; detour <= 2 && self->source != self->destination; detour++)
        add_paths(self, detour);
    plan->step = post_step;
    plan->steps = 2;
    plan->parts = self->count + !self->count;
}

const cube_algorithm cs_send_parallel_paths = {
    .name = "send/parallel-paths",
    .summary = "splits the message over the node-disjoint paths",
    .keys = cs_destination_keys,
    .traits = CUBE_NEEDS_CUBE,
    .check = cs_choose_destination,
    .plan = build_plan,
};
