/* The platform layer alone, on hand-made graphs: no parameters, job or engine. */
#include "platform/route.h"
#include "platform/routers.h"
#include "platform/weights.h"
#include "support.h"

static uint32_t list_ring_neighbours(const cube_graph *graph, cube_node node, cube_node *out)
{
    out[0] = (node + 1) % graph->nodes;
    out[1] = (node + graph->nodes - 1) % graph->nodes;
    return 2;
}

static cube_number make_number(uint64_t numerator, uint64_t denominator)
{
    return (cube_number){(double)numerator / (double)denominator, numerator, denominator};
}

static void run_in_scope(void (*body)(cube_scope *scope, void *context))
{
    cube_error error;
    if (!cube_try(body, nullptr, &error))
        fail_msg("%s", error.message);
}

static void check_protocol_view(cube_scope *scope, void *)
{
    const cube_graph ring = {.nodes = 7, .degree = 2, .neighbours = list_ring_neighbours, .edges = 7};
    const cs_link_rule rules[] = {{.between = {0, 1}, .failed = true},
                                  {.between = {4, 5}, .costs = {.has_mu = true, .mu = make_number(5, 1)}}};
    const cs_link_class base = {make_number(8, 1), make_number(2, 1), make_number(4, 1)};
    cs_network *network = cs_network_new(scope, &ring, base, rules, CUBE_COUNT(rules));
    const cs_protocol protocol = {.latency = make_number(1, 4), .efficiency = make_number(1, 2)};
    cs_network *view = cs_apply_protocol_to_network(scope, network, &protocol);

    expect_close(view->min_costs.beta, 2);
    expect_close(view->min_costs.mu, 4);
    expect_close(view->min_costs.flight, 1);
    cube_route scaled = cs_list_route_links(view, 0, 2);
    assert_int_equal(scaled.hops, 5);
    expect_close(scaled.beta, 5 * 2);
    expect_close(scaled.mu, 10);
    cube_route original = cs_list_route_links(network, 0, 2);
    expect_close(original.beta, 5 * 8);
    expect_close(original.mu, 5);

    /* A stored route that the view has found is valid in the original. */
    cs_route route = cs_start_route(view, 1, 6, 0);
    assert_int_equal(cs_next_hop(network, 1, 6, &route), 2);
}

TEST(a_protocol_view_scales_costs_and_shares_routes)
{
    run_in_scope(check_protocol_view);
}

constexpr uint32_t MAX_VERTICES = 24;

/* A graph as a matrix of bandwidths, with 0 for no link. */
typedef struct matrix {
    uint32_t bandwidth[MAX_VERTICES][MAX_VERTICES];
} matrix;

typedef struct cable {
    cube_node from, to;
    uint32_t bandwidth;
} cable;

static uint32_t list_matrix_neighbours(const cube_graph *graph, cube_node vertex, cube_node *out)
{
    const matrix *links = graph->data;
    uint32_t count = 0;
    for (cube_node other = 0; other < cube_vertices(graph); other++)
        if (links->bandwidth[vertex][other])
            out[count++] = other;
    return count;
}

/* `cables` ends with a bandwidth of 0. */
static cs_network *build_network(cube_scope *scope, cube_graph properties, const cable *cables,
                                 cube_routing routing)
{
    cube_graph *graph = CUBE_NEW(scope, cube_graph, 1);
    matrix *links = CUBE_NEW(scope, matrix, 1);
    *graph = properties;
    graph->degree = graph->switch_ports = MAX_VERTICES;
    graph->neighbours = list_matrix_neighbours;
    graph->data = links;
    CUBE_ARRAY(cs_link_rule) rules = {};
    for (const cable *next = cables; next->bandwidth; next++) {
        graph->edges += !links->bandwidth[next->from][next->to];
        links->bandwidth[next->from][next->to] = links->bandwidth[next->to][next->from] = next->bandwidth;
        *CUBE_APPEND(scope, rules) =
            (cs_link_rule){.between = {next->from, next->to},
                           .costs = {.has_mu = true, .mu = make_number(1, next->bandwidth)}};
    }
    cs_network *network = cs_network_new(scope, graph, (cs_link_class){}, rules.at, rules.count);
    network->routing = routing;
    return network;
}

/* The share of a message from node 0 to node 1 on the link `from` -> `to`. */
static double get_share(cube_scope *scope, const cable *cables, cube_node from, cube_node to)
{
    cs_network *network =
        build_network(scope, (cube_graph){.nodes = 2, .switches = 10}, cables, CUBE_SPREAD_ROUTING);
    cube_route route = cs_list_route_links(network, 0, 1);
    for (uint32_t i = 0; i < route.count; i++)
        if (route.links[i].from == from && route.links[i].to == to)
            return route.links[i].share;
    return 0;
}

static void check_spread_weights(cube_scope *scope, void *)
{
    const cable unequal[] = {{0, 2, 4}, {2, 1, 4}, {0, 3, 1}, {3, 1, 1}, {}};
    expect_close(get_share(scope, unequal, 0, 2), 0.8);
    const cable crossed[] = {{0, 2, 9}, {2, 1, 2}, {0, 3, 2}, {3, 1, 9}, {}};
    expect_close(get_share(scope, crossed, 0, 2), 0.5);
    const cable late_bottleneck[] = {{0, 2, 7}, {2, 4, 7}, {4, 1, 1}, {0, 3, 7}, {3, 5, 7}, {5, 1, 3}, {}};
    expect_close(get_share(scope, late_bottleneck, 0, 2), 0.25);
    const cable slow_shared_link[] = {{0, 2, 1}, {2, 3, 6}, {2, 4, 2}, {3, 5, 6}, {4, 5, 2}, {5, 1, 1}, {}};
    expect_close(get_share(scope, slow_shared_link, 2, 3), 0.75);
    const cable fork[] = {{0, 2, 9}, {2, 4, 2}, {2, 5, 2}, {4, 1, 2}, {5, 1, 2},
                          {0, 3, 1}, {3, 6, 1}, {6, 1, 1}, {}};
    expect_close(get_share(scope, fork, 0, 2), 0.8);
}

TEST(spread_divides_by_the_bandwidths_of_whole_branches)
{
    run_in_scope(check_spread_weights);
}

static void check_hash_weights(cube_scope *scope, void *)
{
    const cable cables[] = {{0, 2, 9}, {2, 1, 3}, {0, 3, 1}, {3, 1, 9}, {}};
    uint32_t fast_count = 0;
    for (uint64_t seed = 0; seed < 1200; seed++) {
        cs_network *network = build_network(scope, (cube_graph){.nodes = 4}, cables, CUBE_HASH_ROUTING);
        network->seed = seed;
        cs_route route = cs_start_route(network, 0, 1, 0);
        cube_node next = cs_next_hop(network, 0, 1, &route);
        assert_int_equal(next, cs_list_route_links(network, 0, 1).links[0].to);
        fast_count += next == 2;
    }
    assert_in_range(fast_count, 900 - 60, 900 + 60); /* four standard deviations */
}

TEST(hash_selects_in_proportion_to_the_weights)
{
    run_in_scope(check_hash_weights);
}

/* The fewest hops from `from` to `to` through vertices from `first_transit` up; CUBE_NONE if there is no
 * path. */
static uint32_t find_distance(const cs_network *network, cube_node from, cube_node to,
                              cube_node first_transit)
{
    uint32_t distance[MAX_VERTICES];
    memset(distance, 0xFF, sizeof distance);
    distance[from] = 0;
    cube_node queue[MAX_VERTICES] = {from};
    for (uint32_t head = 0, tail = 1; head < tail; head++) {
        cube_node neighbours[MAX_VERTICES];
        uint32_t count = head == 0 || queue[head] >= first_transit
                             ? cs_list_neighbours(network, queue[head], neighbours)
                             : 0;
        for (uint32_t i = 0; i < count; i++)
            if (distance[neighbours[i]] == CUBE_NONE)
                distance[queue[tail++] = neighbours[i]] = distance[queue[head]] + 1;
    }
    return distance[to];
}

/* Returns whether a path through switches alone exists. */
static bool expect_switch_route(cs_network *network, cube_node from, cube_node to)
{
    uint32_t distance = find_distance(network, from, to, network->graph->nodes);
    cube_route route = cs_list_route_links(network, from, to);
    assert_int_equal(route.hops, distance != CUBE_NONE ? distance : find_distance(network, from, to, 0));
    for (const cube_route_link *link = route.links; link < route.links + route.count; link++) {
        assert_int_equal(find_distance(network, link->from, link->to, 0), 1);
        if (distance != CUBE_NONE && link->to != to)
            assert_in_range(link->to, network->graph->nodes, MAX_VERTICES);
    }
    return distance != CUBE_NONE;
}

static void check_node_transit(cube_scope *scope, void *)
{
    seed_generator(5);
    uint32_t pair_counts[2] = {};
    for (uint32_t trial = 0; trial < 240; trial++) {
        /* A line of switches with gaps, which nodes bridge. Other nodes have links to distant switches. */
        constexpr cube_node NODES = 9;
        cable cables[4 * MAX_VERTICES] = {};
        uint32_t count = 0;
        cube_node bridge = 0;
        for (cube_node vertex = NODES + 1; vertex < MAX_VERTICES; vertex++) {
            if (bridge < 2 && draw_below(8) == 0) {
                cables[count++] = (cable){vertex - 1, bridge, 1};
                cables[count++] = (cable){vertex, bridge++, 1};
            } else {
                cables[count++] = (cable){vertex - 1, vertex, 1 + draw_below(2)};
            }
        }
        for (cube_node node = 0; node < NODES; node++)
            for (uint32_t links = 1 + draw_below(3); links > 0; links--)
                cables[count++] = (cable){node, NODES + draw_below(MAX_VERTICES - NODES), 1 + draw_below(2)};
        cables[count] = (cable){3, 4, 1};
        cube_graph properties = {
            .nodes = NODES, .switches = MAX_VERTICES - NODES, .avoids_node_transit = true};
        cs_network *network = build_network(scope, properties, cables, (cube_routing)(trial % 4));
        if (trial % 3 == 0)
            cs_fail_edge(network, 3, 4);
        for (uint32_t pair = 0; pair < 150; pair++) { /* enough for destinations to get tables */
            cube_node from = draw_below(NODES);
            pair_counts[expect_switch_route(network, from, (from + 1 + draw_below(NODES - 1)) % NODES)]++;
        }
    }
    assert_in_range(pair_counts[false], 1000, UINT32_MAX);
    assert_in_range(pair_counts[true], 1000, UINT32_MAX);
}

TEST(nodes_forward_only_where_switches_cannot)
{
    run_in_scope(check_node_transit);
}

/* An adaptive router, as a plug-in would write it. */

static cs_route start_adaptive_route(cs_network *, const cs_route_request *)
{
    return 1;
}

static cs_next_hops list_adaptive_hops(cs_network *network, const cs_position *position)
{
    return cs_list_weighted_hops(network, cs_search_paths(network, position->at, position->destination),
                                 position);
}

static uint32_t select_min_backlog(const cs_network *network, const cs_position *position,
                                   const cs_next_hops *hops)
{
    const cs_link_load *load = network->link_load;
    uint32_t best = 0;
    for (uint32_t i = 1; i < hops->count; i++)
        if (load->get_backlog(load, position->at, hops->vertices[i]) <
            load->get_backlog(load, position->at, hops->vertices[best]))
            best = i;
    return best;
}

typedef struct mock_load {
    cs_link_load base;
    cube_node idle_vertex;
} mock_load;

static double get_mock_backlog(const cs_link_load *self, cube_node, cube_node to)
{
    return to != ((const mock_load *)self)->idle_vertex;
}

static void check_custom_router(cube_scope *scope, void *)
{
    const cable cables[] = {{0, 2, 1}, {0, 3, 1}, {0, 4, 1}, {2, 1, 1}, {3, 1, 1}, {4, 1, 1}, {}};
    cs_network *network = build_network(scope, (cube_graph){.nodes = 5}, cables, CUBE_FIXED_ROUTING);
    mock_load load = {{.get_backlog = get_mock_backlog}};
    network->router = &(cs_router){start_adaptive_route, list_adaptive_hops, select_min_backlog};
    network->link_load = &load.base;
    for (load.idle_vertex = 2; load.idle_vertex < 5; load.idle_vertex++) {
        cs_route route = cs_start_route(network, 0, 1, 0);
        assert_int_equal(cs_next_hop(network, 0, 1, &route), load.idle_vertex);
        assert_int_equal(cs_next_hop(network, load.idle_vertex, 1, &route), 1);
    }
}

TEST(a_custom_router_selects_by_link_load)
{
    run_in_scope(check_custom_router);
}

static cube_node jump_to_destination(const cube_graph *, cube_node, cube_node destination)
{
    return destination;
}

static cube_node bounce_between_pairs(const cube_graph *, cube_node at, cube_node)
{
    return at ^ 1;
}

static cube_node leave_graph(const cube_graph *, cube_node, cube_node)
{
    return CUBE_NONE;
}

/* The graph's `data` points to a next_hop function. */
static uint32_t list_one_nearer(const cube_graph *graph, cube_node at, cube_node destination, cube_node *out)
{
    *out = (*(const typeof(graph->next_hop) *)graph->data)(graph, at, destination);
    return 1;
}

typedef struct invalid_route_case {
    cube_graph graph;
    cube_routing routing;
    bool is_hop_by_hop;
} invalid_route_case;

static void route_across_ring(cube_scope *scope, void *context)
{
    const invalid_route_case *test = context;
    cs_network *network = cs_network_new(scope, &test->graph, (cs_link_class){}, nullptr, 0);
    network->routing = test->routing;
    assert_false(cs_uses_own_routes(network));
    if (test->is_hop_by_hop)
        cs_start_route(network, 0, 4, 0);
    else
        cs_list_route_links(network, 0, 4);
}

static void expect_route_error(cube_graph graph, cube_routing routing, const char *expected)
{
    graph.edges = graph.nodes = 10;
    graph.degree = 2;
    graph.neighbours = list_ring_neighbours;
    for (int is_hop_by_hop = 0; is_hop_by_hop < 2; is_hop_by_hop++) {
        cube_error error = {};
        cube_try(route_across_ring, &(invalid_route_case){graph, routing, is_hop_by_hop}, &error);
        assert_int_equal(error.status, CUBE_ERROR);
        expect_contains(error.message, expected);
    }
}

TEST(an_invalid_route_is_an_error_under_every_routing)
{
    const struct {
        cube_node (*next_hop)(const cube_graph *, cube_node, cube_node);
        const char *expected;
    } cases[] = {{jump_to_destination, "not its neighbour"},
                 {leave_graph, "not its neighbour"},
                 {bounce_between_pairs, "never arrives"}};
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        for (cube_routing routing = CUBE_FIXED_ROUTING; routing <= CUBE_VALIANT_ROUTING; routing++)
            expect_route_error((cube_graph){.next_hop = cases[i].next_hop}, routing, cases[i].expected);
        cube_graph by_nearer = {.data = &cases[i].next_hop, .nearer = list_one_nearer};
        expect_route_error(by_nearer, CUBE_HASH_ROUTING, cases[i].expected);
        expect_route_error(by_nearer, CUBE_SPREAD_ROUTING, cases[i].expected);
    }
}

TEST(a_graph_without_routes_defaults_to_balanced_ones)
{
    cube_graph graph = {.nodes = 6, .edges = 6};
    assert_int_equal(cs_get_default_routing(&graph, CUBE_FLOW), CUBE_SPREAD_ROUTING);
    assert_int_equal(cs_get_default_routing(&graph, CUBE_CUT_THROUGH), CUBE_HASH_ROUTING);
    assert_int_equal(cs_get_default_routing(&graph, CUBE_STORE_AND_FORWARD), CUBE_HASH_ROUTING);
    graph.next_hop = jump_to_destination;
    assert_int_equal(cs_get_default_routing(&graph, CUBE_FLOW), CUBE_FIXED_ROUTING);
    assert_int_equal(cs_get_default_routing(&(cube_graph){.nodes = 6, .edges = 5}, CUBE_FLOW),
                     CUBE_FIXED_ROUTING);
}

RUN_TESTS(nullptr, CASE(a_protocol_view_scales_costs_and_shares_routes),
          CASE(spread_divides_by_the_bandwidths_of_whole_branches),
          CASE(hash_selects_in_proportion_to_the_weights), CASE(nodes_forward_only_where_switches_cannot),
          CASE(a_custom_router_selects_by_link_load), CASE(an_invalid_route_is_an_error_under_every_routing),
          CASE(a_graph_without_routes_defaults_to_balanced_ones))
