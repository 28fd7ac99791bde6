/* A topology and an algorithm that declare their periods, so that large runs simulate only a few ranks: a
 * ring with a chord between each two opposite nodes, and an allgather that goes both ways round.
 *   cc -shared -fPIC chords.c $(pkg-config --cflags --libs cubesim) -o chords.so */
#include <cubesim/plugin.h>

static uint32_t list_neighbours(const cube_graph *graph, cube_node node, cube_node *out)
{
    out[0] = cube_wrap(node, 1, graph->nodes);
    out[1] = cube_wrap(node, graph->nodes - 1, graph->nodes);
    out[2] = cube_wrap(node, graph->nodes / 2, graph->nodes);
    return 3;
}

/* Takes the chord if that shortens the route. The hop depends on the difference of the two numbers alone. */
static cube_node get_next_hop(const cube_graph *graph, cube_node at, cube_node destination)
{
    cube_node k = graph->nodes;
    cube_node ahead = cube_wrap(destination, k - at, k);
    cube_node ring_hops = CUBE_MIN(ahead, k - ahead);
    if (ring_hops > 1 + k / 2 - ring_hops)
        return cube_wrap(at, k / 2, k);
    return cube_wrap(at, ahead == ring_hops ? 1 : k - 1, k);
}

static void build_graph(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    (void)scope;
    cube_node chord_count = (cube_node)cube_integer(point, "chords");
    graph->nodes = 2 * chord_count;
    graph->degree = 3;
    graph->edges = (uint64_t)3 * chord_count;
    graph->diameter = (chord_count + 1) / 2;
    graph->neighbours = list_neighbours;
    graph->next_hop = get_next_hop;
    graph->period = 1;
}

/* Blocks travel k/2 hops upwards and (k-1)/2 hops downwards. */
static void post_step(const cube_plan *plan, cube_step *step)
{
    cube_rank k = plan->ranks;
    cube_rank above = cube_wrap(step->rank, 1, k);
    cube_rank below = cube_wrap(step->rank, k - 1, k);
    cube_send(step, above, cube_block(step, cube_wrap(step->rank, k - step->index, k)));
    cube_recv(step, below, cube_block(step, cube_wrap(below, k - step->index, k)));
    if (step->index < (k - 1) / 2) {
        cube_send(step, below, cube_block(step, cube_wrap(step->rank, step->index, k)));
        cube_recv(step, above, cube_block(step, cube_wrap(above, step->index, k)));
    }
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    (void)job;
    plan->step = post_step;
    plan->steps = plan->ranks / 2;
    cube_declare_period(plan, 1);
}

static const cube_key keys[] = {
    {"chords", CUBE_KEY_INTEGER, "4", "pairs of opposite nodes", .least = 3, .most = 1000000},
    {0},
};

static const cube_topology chords = {"chords", "a ring whose opposite nodes are joined", keys, build_graph};

static const cube_algorithm both_ways = {
    .name = "total-exchange/both-ways",
    .summary = "blocks go both ways round a ring",
    .plan = build_plan,
};

static const cube_topology *const topologies[] = {&chords, NULL};
static const cube_algorithm *const algorithms[] = {&both_ways, NULL};
CUBE_PLUGIN(topologies, algorithms);
