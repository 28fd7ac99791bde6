#include "config/resolve_platform.h"
#include "config/resolve_names.h"
#include "config/resolve_units.h"
#include "platform/graph.h"
#include "platform/routers.h"
#include "platform/survey.h"
#include "util/number.h"
#include "util/text.h"

#include <inttypes.h>

const cube_schedule *cs_load_schedule(cube_point *point)
{
    cube_reader *read = point->algorithm->algorithm->read;
    return read ? cube_load(point, "schedule", read) : nullptr;
}

typedef struct graph_request {
    cube_point *point;
    cube_graph *graph;
} graph_request;

static void build_topology(cube_scope *scope, void *context)
{
    const graph_request *request = context;
    cube_graph *graph = request->graph;
    const cs_entry *topology = request->point->topology;
    topology->topology->build(scope, request->point, graph);
    if (graph->nodes < 1 || graph->nodes > CUBE_MAX_NODES || graph->switches > CUBE_MAX_NODES ||
        !graph->neighbours)
        cube_fail(scope, CUBE_ERROR,
                  "%s must give 1 to %d nodes, no more switches than that, and their neighbours",
                  topology->name, CUBE_MAX_NODES);
    graph->long_routes |= graph->next_hop && !graph->distance; /* as nothing says that they are not */
    if (!graph->edges)
        cube_survey(scope, graph, topology->name);
    else if (!topology->built_in)
        cs_check_graph(scope, graph, topology->name);
}

/* The point as the topology is to see it: with `nodes` given, and sharing the derived values. */
static cube_point *request_node_count(const cube_point *point, int64_t node_count, const char *location)
{
    cs_value value = cs_make_integer_value(point->scope, node_count);
    value.location = location;
    cube_point *view = cs_override_parameter(point->scope, point, CS_NODES, value);
    view->derived = point->derived;
    return view;
}

/* `nodes` counts nodes, but the topology is to make switches. */
static void build_with_endpoints(cube_point *point, cube_graph *graph, int64_t endpoint_count)
{
    cube_scope *scope = point->scope;
    const cs_value *nodes = point->values[CS_NODES];
    int64_t switch_count = nodes ? (nodes->integer + endpoint_count - 1) / endpoint_count : 0;
    graph_request request = {nodes ? request_node_count(point, switch_count, nodes->location) : point, graph};
    cube_error error;
    bool is_built = cube_catch(scope, build_topology, &request, &error);
    if (!is_built && nodes && error.status == CUBE_SKIPPED)
        cube_fail(scope, CUBE_SKIPPED,
                  "%s nodes with endpoints=%" PRId64 " need a network of %" PRId64 ", but %s", nodes->text,
                  endpoint_count, switch_count, error.message);
    if (!is_built)
        cs_rethrow(scope, &error);
    if (graph->switches)
        cube_fail(scope, CUBE_SKIPPED, "this %s has switches already, so it takes no endpoints",
                  point->topology->name);
    cube_add_endpoints(scope, graph, (uint32_t)endpoint_count);
}

const cube_graph *cs_resolve_graph(cube_point *point, uint32_t schedule_rank_count)
{
    cube_graph *graph = CUBE_NEW(point->scope, cube_graph, 1);
    cube_point *view = point;
    if (!point->values[CS_NODES] && schedule_rank_count)
        view = request_node_count(point, schedule_rank_count, point->values[CS_SCHEDULE]->location);
    if (point->values[CS_ENDPOINTS])
        build_with_endpoints(view, graph, point->values[CS_ENDPOINTS]->integer);
    else
        build_topology(point->scope, &(graph_request){view, graph});
    if (!point->values[CS_NODES])
        cs_set_derived_value(point, CS_NODES, cs_make_integer_value(point->scope, graph->nodes));
    return graph;
}

const char *cs_check_port_limits(const cube_point *point, const cube_graph *graph)
{
    const cs_value *max_degree = point->values[CS_MAX_DEGREE];
    const cs_value *max_ports = point->values[CS_MAX_PORTS];
    if (max_degree && graph->degree > max_degree->integer)
        return cube_format(point->scope, "this %s has degree %u, above max_degree=%s", point->topology->name,
                           graph->degree, max_degree->text);
    if (max_ports && graph->switch_ports > max_ports->integer)
        return cube_format(point->scope, "this %s has switches of %u ports, above max_ports=%s",
                           point->topology->name, graph->switch_ports, max_ports->text);
    return nullptr;
}

static void check_node_count(const cube_point *point, const cube_graph *graph)
{
    const cs_value *nodes = cs_get_value(point, CS_NODES);
    const cs_value *endpoints = point->values[CS_ENDPOINTS];
    if (endpoints && nodes->integer % endpoints->integer)
        cube_fail(point->scope, CUBE_SKIPPED,
                  "nodes=%s is no multiple of endpoints=%s; to leave some nodes idle, give ranks",
                  nodes->text, endpoints->text);
    if (nodes->integer != graph->nodes)
        cube_fail(point->scope, CUBE_SKIPPED, "this %s has %u nodes, but nodes is %s%s",
                  point->topology->name, graph->nodes, nodes->text,
                  nodes->integer < graph->nodes ? "; to use only some of them, give ranks" : "");
}

cube_point *cs_make_flow_default(const cube_point *point)
{
    return cs_is_given(point, CS_SWITCHING)
               ? cs_copy_point(point->scope, point)
               : cs_override_parameter(point->scope, point, CS_SWITCHING, (cs_value){.text = "flow"});
}

static void derive_default_choice(cube_point *point, size_t key, const char *choice)
{
    if (!cs_is_given(point, key))
        cs_set_derived_value(point, key, (cs_value){.text = choice});
}

static void resolve_transport(cube_point *point, cs_platform *platform)
{
    cube_scope *scope = point->scope;
    const cube_graph *graph = platform->graph;
    if (graph->switches)
        derive_default_choice(point, CS_SWITCHING, "flow");
    platform->switching = (cube_switching)cs_get_choice_index(point, CS_SWITCHING);
    bool is_flow = platform->switching == CUBE_FLOW;
    cube_routing routing = cs_get_default_routing(graph, platform->switching);
    if (routing != CUBE_FIXED_ROUTING)
        derive_default_choice(point, CS_ROUTING, routing == CUBE_SPREAD_ROUTING ? "spread" : "hash");
    platform->routing = (cube_routing)cs_get_choice_index(point, CS_ROUTING);
    platform->one_port = cs_get_choice_index(point, CS_PORTS) == 1;
    platform->flow_tolerance = point->values[CS_FLOW_TOLERANCE]->number.value;
    platform->jitter = point->values[CS_JITTER]->number.value;
    if (platform->one_port && graph->switches)
        cube_fail(scope, CUBE_SKIPPED,
                  "ports=one does not apply to a network with switches, where a node's own links limit it; "
                  "leave it out");
    if (platform->one_port && is_flow)
        cube_fail(
            scope, CUBE_SKIPPED,
            "ports=one does not go with switching=flow; for nodes with one link each, use topology=switch");
    if (platform->routing == CUBE_SPREAD_ROUTING && !is_flow)
        cube_fail(scope, CUBE_SKIPPED,
                  "routing=spread divides a message, which needs switching=flow; with switching=%s, use "
                  "routing=hash",
                  point->values[CS_SWITCHING]->text);
    if (platform->routing == CUBE_VALIANT_ROUTING && is_flow)
        cube_fail(scope, CUBE_SKIPPED,
                  "routing=valiant does not go with switching=flow%s; give switching=cut-through or "
                  "store-and-forward, or use routing=spread",
                  cs_is_given(point, CS_SWITCHING) ? "" : ", the default with switches");
}

/* Whether a rule that sets a bandwidth, or any rule, applies to some dimension of the graph. */
static const cs_link_rule *find_dimension_rule(const cs_platform *platform, bool needs_bandwidth)
{
    for (size_t i = 0; i < platform->link_rule_count; i++) {
        const cs_link_rule *rule = &platform->link_rules[i];
        if (rule->by_dimension && rule->dimension < cs_count_link_dimensions(platform->graph) &&
            (rule->costs.has_mu || !needs_bandwidth))
            return rule;
    }
    return nullptr;
}

static void derive_mu(cube_point *point, const cs_platform *platform)
{
    const cs_value *per_node = point->values[CS_NODE_BANDWIDTH];
    const cs_value *total = point->values[CS_TOTAL_BANDWIDTH];
    const cs_value *bandwidth = per_node ? per_node : total ? total : point->values[CS_BANDWIDTH];
    if (!bandwidth)
        return;
    const cs_link_rule *rule = total ? find_dimension_rule(platform, true) : nullptr;
    if (rule)
        cube_fail(point->scope, CUBE_REFUSED,
                  "%s: total_bandwidth gives every cable an equal part, but links gives dimension %" PRId64
                  " a bandwidth of its own; give bandwidth for the other dimensions instead",
                  total->location, rule->dimension);
    const cube_graph *graph = platform->graph;
    for (size_t i = 0; (total || per_node) && graph->cable_counts && i < graph->cost_count; i++)
        if (graph->cable_counts[i] > 1 && !graph->costs[i].has_mu)
            cube_fail(point->scope, CUBE_REFUSED,
                      "%s: %s counts one cable between two vertices, but this network has parallel ones; "
                      "give bandwidth, for each cable, instead",
                      bandwidth->location, total ? "total_bandwidth" : "node_bandwidth");
    /* A node with one port uses one link at a time, which then has all of its bandwidth. */
    uint64_t link_count = total ? graph->edges : per_node && !platform->one_port ? graph->degree : 1;
    cube_number mu = cs_product(cs_reciprocal(bandwidth->number), cs_fraction(CUBE_MAX(link_count, 1), 1));
    cs_set_derived_value(
        point, CS_MU, cs_make_number_value(&(cs_site){point->scope, nullptr, "mu"}, CUBE_KEY_TIME, mu, ""));
}

bool cs_is_overridden_by_graph(const cube_registry *registry, const cube_graph *graph, size_t key)
{
    if (!graph || !graph->edge_cost_count || graph->edge_cost_count != graph->edges)
        return false;
    bool is_mu = cs_are_rivals(registry, key, CS_MU);
    bool is_overridden = true;
    for (const cube_costs *costs = graph->costs; is_overridden && costs < graph->costs + graph->cost_count;
         costs++)
        is_overridden = is_mu            ? costs->has_mu
                        : key == CS_BETA ? costs->has_beta
                                         : key == CS_FLIGHT && costs->has_flight;
    return is_overridden;
}

static void resolve_failures(const cube_point *point, cs_platform *platform)
{
    const cube_graph *graph = platform->graph;
    const cs_value *down = cs_get_value(point, CS_DOWN);
    platform->down_vertices = down ? down->list : nullptr;
    platform->down_vertex_count = down ? down->count : 0;
    for (size_t i = 0; i < platform->down_vertex_count; i++)
        if (down->list[i] >= cube_vertices(graph))
            cube_fail(point->scope, CUBE_SKIPPED,
                      "%s: down=%" PRId64 " is out of range; the nodes%s are numbered 0 to %u",
                      down->location, down->list[i], graph->switches ? " and then the switches" : "",
                      cube_vertices(graph) - 1);
    platform->failed_node_count = (uint64_t)point->values[CS_FAILED_NODES]->integer;
    platform->failed_link_count = (uint64_t)point->values[CS_FAILED_LINKS]->integer;
    /* Or the job could run with some seeds only. */
    const cs_value *placement = cs_get_value(point, CS_PLACEMENT);
    for (size_t i = 0; platform->failed_node_count && placement->list && i < placement->count; i++)
        *cs_map_at(point->scope, &platform->protected_nodes, (uint64_t)placement->list[i]) = 1;
}

cs_platform cs_resolve_platform(cube_point *point, const cube_graph *graph, const char **key_with_unit)
{
    cs_platform platform = {.graph = graph};
    check_node_count(point, graph);
    resolve_transport(point, &platform);
    cs_resolve_node_names(point, graph);
    const cs_value *links = cs_get_value(point, CS_LINKS);
    platform.link_rules = links ? links->rules : nullptr;
    platform.link_rule_count = links ? links->count : 0;
    platform.server_size = cs_get_server_size(graph, find_dimension_rule(&platform, false));
    *key_with_unit = cs_find_key_with_unit(point, graph);
    derive_mu(point, &platform);
    if (*key_with_unit)
        cs_drop_unitless_defaults(point, graph, *key_with_unit);
    platform.default_costs =
        (cs_link_class){cs_get_value(point, CS_BETA)->number, cs_get_value(point, CS_MU)->number,
                        cs_get_value(point, CS_FLIGHT)->number};
    resolve_failures(point, &platform);
    return platform;
}

cs_placement_policy cs_get_placement_policy(const cs_value *placement)
{
    return placement->list
               ? CS_LISTED_PLACEMENT
               : (cs_placement_policy)cs_find_word(cs_core_keys[CS_PLACEMENT].choices, placement->text);
}

cs_allocation cs_resolve_allocation(cube_point *point, const cs_network *network,
                                    uint32_t schedule_rank_count)
{
    cube_scope *scope = point->scope;
    const cs_value *given = point->values[CS_RANKS];
    const cs_value *placement = cs_get_value(point, CS_PLACEMENT);
    const char *job_name = schedule_rank_count ? point->values[CS_SCHEDULE]->text : "the job";
    size_t count = schedule_rank_count ? schedule_rank_count
                   : given             ? (size_t)given->integer
                   : placement->list   ? placement->count
                                       : network->living;
    if (given && (size_t)given->integer != count)
        cube_fail(scope, CUBE_SKIPPED, "%s has %zu ranks, but ranks=%s", job_name, count, given->text);
    if (placement->list && placement->count != count)
        cube_fail(scope, CUBE_SKIPPED, "placement lists %zu nodes, but there are %zu ranks", placement->count,
                  count);
    if (count == 0)
        cube_fail(scope, CUBE_SKIPPED, "placement lists no node");
    if (count > network->living)
        cube_fail(scope, CUBE_SKIPPED, "%s has %zu ranks, but this %s has only %u%s nodes", job_name, count,
                  point->topology->name, network->living, network->down ? " living" : "");
    if (!given)
        cs_set_derived_value(point, CS_RANKS, cs_make_integer_value(scope, (int64_t)count));
    cs_allocation allocation = {(uint32_t)count, cs_get_placement_policy(placement), placement->list};
    const char *problem = cs_check_placement_policy(network->graph, allocation.policy);
    if (problem)
        cube_fail(scope, CUBE_SKIPPED, "%s", problem);
    return allocation;
}
