/* Each topology's reported properties and routes, compared with a plain breadth-first search. */
#include "platform/graph.h"
#include "plugin/builtin_api.h"
#include "support.h"

#include <stdio.h>

constexpr uint32_t MAX_VERTICES = 160;

/* The network of the current job. */
static struct {
    const cube_job *job;
    uint32_t count[MAX_VERTICES];
    cube_node neighbours[MAX_VERTICES][MAX_VERTICES];
    uint32_t hops[MAX_VERTICES][MAX_VERTICES];
} reference;

static void (*check_job)(const cube_job *job);
static size_t checked_count;

static void search_from(cube_node source)
{
    uint32_t *hops = reference.hops[source];
    cube_node queue[MAX_VERTICES] = {source};
    memset(hops, 0xFF, sizeof reference.hops[source]);
    hops[source] = 0;
    for (uint32_t head = 0, found = 1; head < found; head++) {
        for (uint32_t i = 0; i < reference.count[queue[head]]; i++) {
            cube_node next = reference.neighbours[queue[head]][i];
            if (hops[next] == CUBE_NONE)
                hops[queue[found++] = next] = hops[queue[head]] + 1;
        }
    }
}

static void post_no_step(const cube_plan *, cube_step *)
{
}

static cube_answer get_empty_answer(const cube_plan *)
{
    return (cube_answer){"", 0};
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_node vertices = cube_vertices(job->graph);
    assert_in_range(vertices, 1, MAX_VERTICES);
    reference.job = job;
    for (cube_node vertex = 0; vertex < vertices; vertex++)
        reference.count[vertex] = cube_vertex_neighbours(job, vertex, reference.neighbours[vertex]);
    for (cube_node vertex = 0; vertex < vertices; vertex++)
        search_from(vertex);
    check_job(job);
    checked_count++;
    plan->step = post_no_step;
    plan->finish = get_empty_answer;
}

static const cube_algorithm probe = {.name = "probe/network", .summary = "", .plan = build_plan};
static const cube_algorithm *const algorithms[] = {&probe, nullptr};
static const cube_plugin plugin = {CUBE_ABI, nullptr, algorithms};

static const char *const networks[] = {
    "shape=1,5,2x2x2,4x1x3",
    "topology=torus,mesh shape=2,6,4x5,2x3x4",
    "topology=ring,switch nodes=1,2,7,8",
    "topology=tree arity=3 depth=0,2 endpoints=1,2",
    "topology=hypercube,torus,mesh shape=1,3x4,2x2x3 endpoints=1,3",
    "topology=ring nodes=12 endpoints=2",
    "topology=product shape=4x3,1x5,2x2,1x1 wiring=switch,ring+switch,switch+line,complete+ring",
    "topology=product shape=2x4x3 wiring=switch,complete+ring+switch,switch+line+switch",
    "topology=fat-tree shape=5,4x3,3x1,1x3,2x3x3,2x1x2,2x2x2x2",
    "topology=fat-tree shape=3x2x3 uplinks=1x1,2x3,4x1",
    "topology=dragonfly shape=1x1x1,2x1x5,2x4x1,2x2x2,2x2x4,1x3x7,1x2x9,1x3x14,2x5x3",
    "topology=graph file=loop.edges endpoints=2",
    "topology=graph file=loop.edges switch_names=s*",
};

static void check_all_networks(void (*check)(const cube_job *job), const char *options)
{
    write_file("loop.edges",
               "a s1\nb s1\nc s2\nd s3\nd s4\ne s4\ns1 s2\ns1 s3\ns2 s4\ns3 s4\ns4 s5\ns5 s6\ne f\n");
    check_job = check;
    checked_count = 0;
    for (size_t i = 0; i < CUBE_COUNT(networks); i++)
        run_sweep("%s %s algorithm=probe/network jobs:1", networks[i], options);
}

static void expect_totals(const cube_graph *graph)
{
    uint64_t arcs = 0;
    uint32_t max_degree[2] = {0, 0};
    uint32_t diameter = 0;
    double sum = 0;
    for (cube_node from = 0; from < cube_vertices(graph); from++) {
        arcs += reference.count[from];
        max_degree[from >= graph->nodes] = CUBE_MAX(max_degree[from >= graph->nodes], reference.count[from]);
        for (cube_node to = 0; from < graph->nodes && to < graph->nodes; to++) {
            diameter = CUBE_MAX(diameter, reference.hops[from][to]);
            sum += reference.hops[from][to];
        }
    }
    assert_int_equal(graph->edges * 2, arcs);
    assert_int_equal(graph->degree, max_degree[0]);
    assert_int_equal(graph->switch_ports, max_degree[1]);
    assert_int_equal(graph->diameter, diameter);
    expect_close(graph->distance_sum, sum);
}

static void expect_nearer(const cube_graph *graph, cube_node at, cube_node to)
{
    cube_node nearer[MAX_VERTICES];
    uint32_t count = graph->nearer(graph, at, to, nearer);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(reference.hops[at][nearer[i]], 1);
        assert_int_equal(reference.hops[nearer[i]][to] + 1, reference.hops[at][to]);
    }
    for (uint32_t i = 0; i < reference.count[at]; i++)
        count -= reference.hops[reference.neighbours[at][i]][to] < reference.hops[at][to];
    assert_int_equal(count, 0);
}

static void expect_properties(const cube_job *job)
{
    const cube_graph *graph = job->graph;
    expect_totals(graph);
    for (cube_node at = 0; at < cube_vertices(graph); at++) {
        for (uint32_t i = 0; i < reference.count[at]; i++) {
            cube_node other = reference.neighbours[at][i];
            assert_int_equal(reference.hops[other][at], 1);
            assert_int_equal(cs_get_edge_dimension(graph, at, other),
                             cs_get_edge_dimension(graph, other, at));
        }
        for (cube_node to = 0; to < graph->nodes; to++) {
            if (graph->distance)
                assert_int_equal(graph->distance(graph, at, to), reference.hops[at][to]);
            if (graph->nearer && at != to)
                expect_nearer(graph, at, to);
            if (graph->next_hop && at != to)
                assert_int_equal(reference.hops[at][graph->next_hop(graph, at, to)], 1);
            if (at < graph->nodes)
                assert_in_range(reference.hops[at][to], 0,
                                reference.hops[at][cs_find_farthest_rank(job, at)]);
        }
    }
}

TEST(topologies_report_correct_properties)
{
    check_all_networks(expect_properties, "");
    assert_in_range(checked_count, 81, SIZE_MAX);
}

static void expect_paths(const cube_job *job)
{
    bool shortest = !job->graph->long_routes || cube_chosen(job->point, "routing", "hash");
    for (cube_rank from = 0; from < job->goal.ranks; from++) {
        for (cube_rank to = 0; to < job->goal.ranks; to++) {
            cube_route route = cube_route_between(job, from, to);
            cube_node at = cube_node_of(job, from);
            uint32_t min_hops = reference.hops[at][cube_node_of(job, to)];
            for (uint32_t i = 0; i < route.count; at = route.links[i++].to) {
                assert_int_equal(route.links[i].from, at);
                assert_int_equal(reference.hops[at][route.links[i].to], 1);
            }
            assert_int_equal(at, cube_node_of(job, to));
            assert_in_range(route.hops, min_hops, shortest ? min_hops : min_hops + 1);
        }
    }
}

TEST(fixed_and_hashed_routes_are_short_and_avoid_failures)
{
    check_all_networks(expect_paths, "routing=fixed,hash failed_links=0,1,3 failed_nodes=0,1 seed=1,2");
    assert_in_range(checked_count, 901, SIZE_MAX);
}

/* A message's load on each link, and its longest sums, by following every path to its end. */
static double loads[MAX_VERTICES][MAX_VERTICES];
static cube_link longest;

static void follow_paths(cube_node at, cube_node to, double share, cube_link sums)
{
    longest = (cube_link){fmax(longest.beta, sums.beta), 0, fmax(longest.flight, sums.flight)};
    uint32_t branch_count = 0;
    for (uint32_t i = 0; i < reference.count[at]; i++)
        branch_count += reference.hops[reference.neighbours[at][i]][to] < reference.hops[at][to];
    for (uint32_t i = 0; i < reference.count[at]; i++) {
        cube_node next = reference.neighbours[at][i];
        if (reference.hops[next][to] < reference.hops[at][to]) {
            cube_link link = cube_vertex_link(reference.job, at, next);
            loads[at][next] += share / branch_count;
            follow_paths(next, to, share / branch_count,
                         (cube_link){sums.beta + link.beta, 0, sums.flight + link.flight});
        }
    }
}

static void expect_spread(const cube_job *job)
{
    for (uint32_t pair = 0; pair < 3 * job->goal.ranks; pair++) {
        cube_rank from = draw_below(job->goal.ranks);
        cube_rank to = draw_below(CUBE_MIN(job->goal.ranks, 4)); /* few, so that some get tables */
        longest = (cube_link){0};
        follow_paths(cube_node_of(job, from), cube_node_of(job, to), 1, longest);
        cube_route route = cube_route_between(job, from, to);
        cube_link marked = {0};
        double total = 0;
        for (const cube_route_link *link = route.links; link < route.links + route.count; link++) {
            expect_close(link->share, loads[link->from][link->to]);
            loads[link->from][link->to] = 0;
            total += link->share;
            cube_link costs = cube_vertex_link(job, link->from, link->to);
            marked.beta += link->sets_beta ? costs.beta : 0;
            marked.flight += link->sets_flight ? costs.flight : 0;
        }
        expect_close(total, reference.hops[cube_node_of(job, from)][cube_node_of(job, to)]);
        expect_close(route.beta, longest.beta);
        expect_close(marked.beta, longest.beta);
        expect_close(route.flight, longest.flight);
        expect_close(marked.flight, longest.flight);
    }
}

TEST(a_spread_message_divides_equally_at_each_vertex)
{
    seed_generator(1);
    check_all_networks(expect_spread, "switching=flow routing=spread failed_links=0,2 seed=1,2");
    assert_in_range(checked_count, 201, SIZE_MAX);
    checked_count = 0;
    run_first_row(
        "topology=torus shape=4x3 switching=flow routing=spread algorithm=probe/network "
        "links=[{\"between\":[0,1],\"beta\":50},{\"between\":[0,4],\"flight\":7},{\"between\":[1,2],"
        "\"flight\":2}]");
    assert_int_equal(checked_count, 1);
}

static uint32_t spine_loads[8];

static void count_spines(const cube_job *job)
{
    memset(spine_loads, 0, sizeof spine_loads);
    for (cube_rank from = 0; from < 64; from++)
        for (cube_rank to = 0; to < 64; to++)
            if (from / 8 != to / 8)
                spine_loads[cube_route_between(job, from, to).links[1].to - 64 - 8]++;
}

TEST(a_fat_tree_uses_all_its_spines)
{
    check_job = count_spines;
    run_first_row("topology=fat-tree shape=8x8 algorithm=probe/network");
    for (size_t spine = 0; spine < 8; spine++)
        assert_int_equal(spine_loads[spine], 448);
    run_first_row("topology=fat-tree shape=8x8 algorithm=probe/network routing=hash");
    for (size_t spine = 0; spine < 8; spine++)
        assert_in_range(spine_loads[spine], 448 - 80, 448 + 80); /* four standard deviations */
    run_first_row("topology=fat-tree shape=8x8 algorithm=probe/network down=@spine0,@spine1");
    assert_int_equal(spine_loads[0] + spine_loads[1], 0);
    for (size_t spine = 2; spine < 8; spine++)
        assert_in_range(spine_loads[spine], 448, 448 + 2 * 448 / 3);
}

static double get_mean_hop_count(const char *network)
{
    const cube_row *row =
        run_first_row("%s algorithm=transposition/direct routing=valiant switching=cut-through", network);
    expect_verified(row);
    return cube_row_number(row, "hops") / cube_row_number(row, "messages");
}

TEST(valiant_routes_go_by_way_of_a_random_node)
{
    /* Each leg is on average as long as the way to a random node, even if it passes the destination. */
    assert_float_equal((float)get_mean_hop_count("topology=ring nodes=40"), (float)(2 * 10), 0.6F);
    assert_float_equal((float)get_mean_hop_count("topology=complete nodes=40"), (float)(2 * 39.0 / 40),
                       0.03F);
    /* They turn at the node's switch. */
    expect_close(get_mean_hop_count("topology=switch nodes=9"), 2);
    assert_float_equal((float)get_mean_hop_count("topology=complete nodes=48 endpoints=4"),
                       (float)((2 + 2 * 11.0 / 12)), 0.04F);

    /* A file's network has no routes of its own, and must take as many hops. */
    char edges[2048] = "";
    for (unsigned node = 0; node < 40; node++)
        snprintf(edges + strlen(edges), 16, "%u %u\n", node, (node + 1) % 40);
    write_file("ring.edges", edges);
    expect_close(get_mean_hop_count("topology=graph file=ring.edges"),
                 get_mean_hop_count("topology=ring nodes=40"));
    expect_close(get_mean_hop_count("topology=graph file=ring.edges endpoints=2"),
                 get_mean_hop_count("topology=ring nodes=80 endpoints=2"));
}

RUN_TESTS(&plugin, CASE(topologies_report_correct_properties),
          CASE(fixed_and_hashed_routes_are_short_and_avoid_failures),
          CASE(a_spread_message_divides_equally_at_each_vertex), CASE(a_fat_tree_uses_all_its_spines),
          CASE(valiant_routes_go_by_way_of_a_random_node))
