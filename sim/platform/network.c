#include "platform/network.h"
#include "platform/graph.h"
#include "util/number.h"

#include <inttypes.h>
#include <math.h>

static uint32_t add_link_class(cs_network *network, uint32_t inherited, const cube_costs *costs)
{
    cs_link_class link_class = network->link_classes.at[inherited];
    link_class.beta = costs->has_beta ? costs->beta : link_class.beta;
    link_class.mu = costs->has_mu ? costs->mu : link_class.mu;
    link_class.flight = costs->has_flight ? costs->flight : link_class.flight;
    *CUBE_APPEND(network->scope, network->link_classes) = link_class;
    return (uint32_t)network->link_classes.count - 1;
}

void cs_fail_edge(cs_network *network, cube_node a, cube_node b)
{
    if (!network->damaged)
        network->damaged = CUBE_NEW(network->scope, uint16_t, cube_vertices(network->graph));
    network->damaged[a] |= cs_get_edge_bit(a, b);
    network->damaged[b] |= cs_get_edge_bit(a, b);
    *cs_map_at(network->scope, &network->failed, cs_make_edge_key(a, b)) = 1;
}

static void fail_dimension(cs_network *network, uint32_t dimension)
{
    const cube_graph *graph = network->graph;
    if (!graph->switches && graph->shape && graph->shape->radix[dimension] > 1)
        cube_fail(network->scope, CUBE_CUT, "the network is cut in two, as all of dimension %u has failed",
                  dimension);
    for (cube_node vertex = 0; graph->dimension_of && vertex < cube_vertices(graph); vertex++) {
        uint32_t count = graph->neighbours(graph, vertex, network->neighbours);
        for (uint32_t i = 0; i < count; i++)
            if (cs_get_edge_dimension(graph, vertex, network->neighbours[i]) == dimension)
                cs_fail_edge(network, vertex, network->neighbours[i]);
        cube_poll(network->scope, 0);
    }
}

static void apply_to_dimension(cs_network *network, const cs_link_rule *rule, uint32_t dimension)
{
    if (rule->failed)
        fail_dimension(network, dimension);
    uint32_t *link_class = &network->dimension_class[dimension];
    *link_class = add_link_class(network, *link_class, &rule->costs);
    network->dimensions_differ = true;
}

/* A dimension that no rule names takes the optional rules of the nearest lower dimension that has any. */
static void apply_dimension_rules(cs_network *network, const cs_link_rule *rules, size_t rule_count)
{
    uint32_t dimensions = cs_count_link_dimensions(network->graph);
    bool has_optional_rule[CUBE_MAX_DIMENSIONS] = {};
    for (size_t i = 0; i < rule_count; i++) {
        const cs_link_rule *rule = &rules[i];
        if (rule->by_dimension && rule->dimension >= dimensions && !rule->optional)
            cube_fail(network->scope, CUBE_SKIPPED,
                      "links names dimension %" PRId64 ", but this network has %u, counted from 0",
                      rule->dimension, dimensions);
        if (rule->by_dimension && rule->dimension < dimensions)
            has_optional_rule[rule->dimension] |= rule->optional;
    }
    /* A dimension starts from the optional rules of the nearest one below it, unless it has its own. */
    for (uint32_t d = 0, inherited = CUBE_NONE; d < dimensions; d++) {
        inherited = has_optional_rule[d] ? d : inherited;
        for (size_t i = 0; inherited != d && i < rule_count; i++)
            if (rules[i].optional && rules[i].dimension == inherited)
                apply_to_dimension(network, &rules[i], d);
        for (size_t i = 0; i < rule_count; i++)
            if (rules[i].by_dimension && rules[i].dimension == d)
                apply_to_dimension(network, &rules[i], d);
    }
}

static bool are_adjacent(const cs_network *network, int64_t a, int64_t b)
{
    const cube_graph *graph = network->graph;
    uint32_t count =
        a < cube_vertices(graph) ? graph->neighbours(graph, (cube_node)a, network->neighbours) : 0;
    while (count && network->neighbours[count - 1] != b)
        count--;
    return count;
}

static void apply_to_edge(cs_network *network, const cs_link_rule *rule)
{
    if (!are_adjacent(network, rule->between[0], rule->between[1]))
        cube_fail(network->scope, CUBE_SKIPPED,
                  "links names nodes %" PRId64 " and %" PRId64 ", which no edge of this network joins",
                  rule->between[0], rule->between[1]);
    cube_node a = (cube_node)rule->between[0];
    cube_node b = (cube_node)rule->between[1];
    if (rule->failed) {
        cs_fail_edge(network, a, b);
        return;
    }
    uint32_t link_class = add_link_class(network, cs_get_link_class(network, a, b), &rule->costs);
    *cs_map_at(network->scope, &network->edge_classes, cs_make_edge_key(a, b)) = link_class;
}

static bool is_default_class_used(const cs_network *network)
{
    if (network->edge_classes.count && network->edge_classes.count == network->graph->edges)
        return false;
    bool is_used = !network->dimensions_differ;
    for (uint32_t d = 0; !is_used && d < cs_count_link_dimensions(network->graph); d++)
        is_used = network->dimension_class[d] == 0;
    return is_used;
}

static void find_cheapest(cs_network *network)
{
    cube_link *cheapest = &network->min_costs;
    *cheapest = (cube_link){INFINITY, INFINITY, INFINITY};
    for (size_t i = !is_default_class_used(network); i < network->link_classes.count; i++) {
        const cs_link_class *link_class = &network->link_classes.at[i];
        cheapest->beta = fmin(cheapest->beta, link_class->beta.value);
        cheapest->mu = fmin(cheapest->mu, link_class->mu.value);
        cheapest->flight = fmin(cheapest->flight, link_class->flight.value);
    }
}

/* In a product or a fat tree, all shortest paths between two nodes cross each dimension equally often. So
 * they have the same bandwidth, unless single cables have costs of their own. */
static bool has_equivalent_paths(const cs_network *network)
{
    const cube_graph *graph = network->graph->switch_graph ? network->graph->switch_graph : network->graph;
    return graph->family != CUBE_ANY_GRAPH && graph->family != CUBE_DRAGONFLY && !network->edge_classes.count;
}

/* Those of the link classes; nullptr if they cannot favour any path. */
static const double *list_bandwidths(const cs_network *network)
{
    size_t count = network->link_classes.count;
    size_t first_slower = !is_default_class_used(network);
    while (first_slower < count && network->link_classes.at[first_slower].mu.value == network->min_costs.mu)
        first_slower++;
    if (first_slower == count || has_equivalent_paths(network))
        return nullptr;
    double *bandwidths = CUBE_NEW(network->scope, double, count);
    for (size_t i = 0; i < count; i++) {
        double mu = network->link_classes.at[i].mu.value;
        bandwidths[i] = mu > 0 ? 1 / mu : INFINITY;
    }
    return bandwidths;
}

cs_network cs_make_bare_network(cube_scope *scope, const cube_graph *graph)
{
    return (cs_network){.scope = scope,
                        .graph = graph,
                        .neighbours = CUBE_NEW(scope, cube_node, cube_most_neighbours(graph)),
                        .living = graph->nodes,
                        .cache = CUBE_NEW(scope, cs_network_cache, 1)};
}

cs_network *cs_network_new(cube_scope *scope, const cube_graph *graph, cs_link_class default_costs,
                           const cs_link_rule *rules, size_t rule_count)
{
    cs_network *network = CUBE_NEW(scope, cs_network, 1);
    *network = cs_make_bare_network(scope, graph);
    *CUBE_APPEND(scope, network->link_classes) = default_costs;
    for (size_t i = 0; i < graph->cost_count; i++) {
        uint32_t index = add_link_class(network, 0, &graph->costs[i]);
        cube_number *mu = &network->link_classes.at[index].mu;
        if (graph->cable_counts && graph->cable_counts[i] > 1)
            *mu = cs_product(*mu, cs_fraction(1, graph->cable_counts[i]));
    }
    for (const cube_edge *edge = graph->edge_costs; edge && edge < graph->edge_costs + graph->edge_cost_count;
         edge++)
        *cs_map_at(scope, &network->edge_classes, cs_make_edge_key(edge->from, edge->to)) = 1 + edge->costs;
    /* Dimensions first, as an edge's rule inherits from its dimension's wherever it is listed. */
    apply_dimension_rules(network, rules, rule_count);
    for (size_t i = 0; i < rule_count; i++)
        if (!rules[i].by_dimension)
            apply_to_edge(network, &rules[i]);
    find_cheapest(network);
    network->cache->bandwidths = list_bandwidths(network);
    return network;
}

cs_network *cs_apply_protocol_to_network(cube_scope *scope, cs_network *network, const cs_protocol *protocol)
{
    cs_network *view = CUBE_NEW(scope, cs_network, 1);
    *view = *network;
    view->link_classes = (typeof(view->link_classes)){};
    for (size_t i = 0; i < network->link_classes.count; i++) {
        const cs_link_class *base = &network->link_classes.at[i];
        cube_costs costs =
            cs_apply_protocol((cube_costs){true, true, true, base->beta, base->mu, base->flight}, protocol);
        *CUBE_APPEND(scope, view->link_classes) = (cs_link_class){costs.beta, costs.mu, costs.flight};
    }
    find_cheapest(view);
    return view;
}

cube_link cs_get_link(const cs_network *network, cube_node a, cube_node b)
{
    const cs_link_class *link_class = &network->link_classes.at[cs_get_link_class(network, a, b)];
    return (cube_link){link_class->beta.value, link_class->mu.value, link_class->flight.value};
}

uint32_t cs_list_neighbours(const cs_network *network, cube_node node, cube_node *out)
{
    uint32_t count = network->graph->neighbours(network->graph, node, out);
    if (!network->damaged || !network->damaged[node])
        return count;
    uint32_t working_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!cs_has_failed(network, node, out[i]))
            out[working_count++] = out[i];
    return working_count;
}

cube_node cs_get_access_point(const cs_network *network, cube_node node)
{
    if (!network->graph->switches)
        return node;
    cs_span links = cs_get_neighbours(network, node);
    return links.end - links.at == 1 && *links.at >= network->graph->nodes ? *links.at : node;
}
