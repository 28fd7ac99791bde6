/* Any network, from a file. Nodes come before switches. Among each, numbers keep their order, and names come
 * in order of appearance. */
#include "edge_list.h"
#include "graphml.h"
#include "listing.h"
#include "ns3.h"
#include "other_formats.h"
#include "plugin/builtin_api.h"
#include "util/string_table.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct vertex {
    const char *name;
    uint32_t name_index;
    bool is_switch;
} vertex;

/* Each node's neighbours are listed in ascending order. */
static uint32_t list_neighbours(const cube_graph *graph, cube_node node, cube_node *out)
{
    uint32_t count = graph->starts[node + 1] - graph->starts[node];
    memcpy(out, graph->listed + graph->starts[node], count * sizeof *out);
    return count;
}

static int compare_nodes(const void *left, const void *right)
{
    return CUBE_COMPARE(*(const cube_node *)left, *(const cube_node *)right);
}

static bool are_adjacent(const cube_graph *graph, cube_node a, cube_node b)
{
    return bsearch(&b, graph->listed + graph->starts[a], graph->starts[a + 1] - graph->starts[a], sizeof b,
                   compare_nodes) != nullptr;
}

/* Digits, perhaps as data frames write them: 4.0. */
static bool is_number(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    return digits && (!name[digits] || strcmp(name + digits, ".0") == 0);
}

static int compare_numbered_names(const void *left, const void *right)
{
    const char *a = ((const vertex *)left)->name;
    const char *b = ((const vertex *)right)->name;
    size_t zeros[] = {strspn(a, "0"), strspn(b, "0")};
    int order = CUBE_COMPARE(strcspn(a + zeros[0], "."), strcspn(b + zeros[1], "."));
    order = order ? order : strcmp(a + zeros[0], b + zeros[1]);
    return order ? order : CUBE_COMPARE(zeros[0], zeros[1]);
}

static int compare_edges(const void *left, const void *right)
{
    const cs_listed_edge *a = left;
    const cs_listed_edge *b = right;
    int order = compare_nodes(&a->ends[0], &b->ends[0]);
    order = order ? order : compare_nodes(&a->ends[1], &b->ends[1]);
    return order ? order : compare_nodes(&a->line, &b->line);
}

/* `patterns` has one on each line. */
static void mark_switches(const cs_listing *listing, const char *patterns, vertex *vertices)
{
    char *rest = cube_format(listing->scope, "%s", patterns);
    for (const char *pattern; (pattern = cube_next_line(&rest));) {
        bool found = false;
        for (vertex *at = vertices; at < vertices + cs_count_strings(listing->names); at++)
            if (strcmp(pattern, at->name) == 0 || fnmatch(pattern, at->name, 0) == 0)
                found = at->is_switch = true;
        if (!found)
            cube_fail(listing->scope, CUBE_REFUSED,
                      "switch_names: '%.60s' names no vertex of %s, whose first is '%.60s'", pattern,
                      listing->path, vertices->name);
        cube_poll(listing->scope, 0);
    }
}

/* Appends the nodes, or the switches, to `order`, and returns their count. */
static cube_node order_vertices(const vertex *vertices, uint32_t count, bool switches, vertex *order)
{
    cube_node ordered_count = 0;
    bool are_numbered = true;
    for (const vertex *at = vertices; at < vertices + count; at++) {
        if (at->is_switch == switches && at->name) {
            order[ordered_count++] = *at;
            are_numbered = are_numbered && is_number(at->name);
        }
    }
    if (are_numbered)
        qsort(order, ordered_count, sizeof *order, compare_numbered_names);
    return ordered_count;
}

/* Generators of ns-3 files list switches that they give no cable. Their names are cleared, which omits them.
 */
static void drop_unused_switches(const cs_listing *listing, vertex *vertices)
{
    bool *used = CUBE_NEW(listing->scope, bool, cs_count_strings(listing->names));
    for (size_t i = 0; i < listing->edges.count; i++)
        used[listing->edges.at[i].ends[0]] = used[listing->edges.at[i].ends[1]] = true;
    for (uint32_t name_index = 0; name_index < cs_count_strings(listing->names); name_index++)
        if (vertices[name_index].is_switch && !used[name_index])
            vertices[name_index].name = nullptr;
    cube_release(listing->scope, used);
}

/* Converts the edges' ends from name indices to vertex numbers, the lower first. */
static void number_vertices(cs_listing *listing, const char *switch_patterns, cube_graph *graph)
{
    cube_scope *scope = listing->scope;
    uint32_t count = cs_count_strings(listing->names);
    vertex *listed = CUBE_NEW(scope, vertex, 2 * (size_t)count);
    vertex *order = listed + count;
    for (uint32_t name_index = 0; name_index < count; name_index++)
        listed[name_index] = (vertex){cs_get_string(listing->names, name_index), name_index,
                                      name_index < listing->switch_count};
    mark_switches(listing, switch_patterns, listed);
    drop_unused_switches(listing, listed);
    graph->nodes = order_vertices(listed, count, false, order);
    graph->switches = order_vertices(listed, count, true, order + graph->nodes);
    if (!graph->nodes)
        cube_fail(scope, CUBE_REFUSED, "%s: every vertex is a switch, so there are no nodes to hold ranks%s",
                  listing->path, *switch_patterns ? "; narrow switch_names" : "");
    const char **names = CUBE_NEW(scope, const char *, count);
    cube_node *vertex_of = CUBE_NEW(scope, cube_node, count);
    for (cube_node at = 0; at < cube_vertices(graph); at++) {
        names[at] = order[at].name;
        vertex_of[order[at].name_index] = at;
    }
    graph->names = names;
    for (cs_listed_edge *edge = listing->edges.at; edge < listing->edges.at + listing->edges.count; edge++) {
        cube_node a = vertex_of[edge->ends[0]];
        cube_node b = vertex_of[edge->ends[1]];
        edge->ends[0] = a < b ? a : b;
        edge->ends[1] = a < b ? b : a;
    }
    cube_release(scope, listed);
    cube_release(scope, vertex_of);
}

/* The costs of `count` edges between the same two vertices. */
static uint32_t merge_costs(cs_listing *listing, const cube_graph *graph, const cs_listed_edge *edges,
                            size_t count)
{
    if (count > 1 && listing->has_parallel_cables)
        return cs_merge_parallel_costs(listing, edges, count);
    for (size_t i = 1; i < count; i++)
        if (edges[i].costs != edges->costs)
            cube_fail(listing->scope, CUBE_REFUSED,
                      "%s:%u: the edge between %s and %s has other costs on line %u", listing->path,
                      edges[i].line, graph->names[edges->ends[0]], graph->names[edges->ends[1]], edges->line);
    return edges->costs;
}

/* Sorts the edges, and merges repeats. Self-loops are dropped: a message to oneself needs no link. */
static void merge_repeated_edges(cs_listing *listing, const cube_graph *graph)
{
    cs_listed_edge *edges = listing->edges.at;
    qsort(edges, listing->edges.count, sizeof *edges, compare_edges);
    size_t distinct_count = 0;
    for (size_t first = 0, end = 0; first < listing->edges.count; first = end) {
        while (end < listing->edges.count &&
               memcmp(edges[first].ends, edges[end].ends, sizeof edges->ends) == 0)
            end++;
        if (edges[first].ends[0] != edges[first].ends[1]) {
            edges[first].costs = merge_costs(listing, graph, edges + first, end - first);
            edges[distinct_count++] = edges[first];
        }
    }
    listing->edges.count = distinct_count;
}

static void build_adjacency(const cs_listing *listing, cube_graph *graph, uint64_t *digest)
{
    cube_scope *scope = listing->scope;
    const cs_listed_edge *end = listing->edges.at + listing->edges.count;
    uint32_t *next = CUBE_NEW(scope, uint32_t, (size_t)cube_vertices(graph) + 2);
    for (const cs_listed_edge *edge = listing->edges.at; edge < end; edge++)
        for (size_t i = 0; i < 2; i++)
            next[edge->ends[i] + 2]++;
    for (cube_node at = 0; at < cube_vertices(graph); at++) {
        uint32_t *max_degree = at < graph->nodes ? &graph->degree : &graph->switch_ports;
        *max_degree = CUBE_MAX(*max_degree, next[at + 2]);
        next[at + 2] += next[at + 1];
        *digest = cube_digest(*digest, graph->names[at], strlen(graph->names[at]) + 1);
    }
    *digest = cube_digest(*digest, &graph->nodes, sizeof graph->nodes);
    cube_node *listed = CUBE_NEW(scope, cube_node, 2 * listing->edges.count);
    CUBE_ARRAY(cube_edge) edge_costs = {};
    for (const cs_listed_edge *edge = listing->edges.at; edge < end; edge++) {
        for (size_t i = 0; i < 2; i++) /* this leaves next[node] at the start of each node's neighbours */
            listed[next[edge->ends[i] + 1]++] = edge->ends[1 - i];
        *digest = cube_digest(*digest, edge->ends, sizeof edge->ends);
        if (edge->costs != CUBE_NONE) {
            *CUBE_APPEND(scope, edge_costs) = (cube_edge){edge->ends[0], edge->ends[1], edge->costs};
            *digest = cube_digest(*digest, &listing->costs.at[edge->costs], sizeof(cube_costs));
            if (listing->cable_counts.at[edge->costs] > 1)
                *digest = cube_digest(*digest, &listing->cable_counts.at[edge->costs], sizeof(uint32_t));
        }
    }
    graph->starts = next;
    graph->listed = listed;
    graph->edge_costs = edge_costs.at;
    graph->edge_cost_count = edge_costs.count;
}

static const void *read_graph(cube_scope *scope, cube_text text, uint64_t *digest)
{
    cs_listing listing = {scope, text.path, cs_create_string_table(scope),
                          .known_costs = cs_create_string_table(scope)};
    if (text.bytes[strspn(text.bytes, " \t\r\n")] == '<')
        cs_read_graphml(&listing, text);
    else if (cs_is_ns3(text))
        cs_read_ns3(&listing, text);
    else
        cs_read_edge_list(&listing, text);
    cube_graph *graph = CUBE_NEW(scope, cube_graph, 1);
    *graph = (cube_graph){.neighbours = list_neighbours, .adjacent = are_adjacent, .routes_verified = true};
    number_vertices(&listing, text.options, graph);
    merge_repeated_edges(&listing, graph);
    build_adjacency(&listing, graph, digest);
    graph->costs = listing.costs.at;
    graph->cost_count = listing.costs.count;
    graph->cable_counts = listing.cable_counts.at;
    graph->avoids_node_transit = listing.avoids_node_transit;
    /* Hosts that switch_names turns into switches would shift the later nodes into other servers. */
    graph->server_size =
        graph->nodes + listing.switch_count == cs_count_strings(listing.names) ? listing.server_size : 0;
    if (graph->server_size)
        *digest = cube_digest(*digest, &graph->server_size, sizeof graph->server_size);
    cube_release(scope, listing.edges.at);
    cube_survey(scope, graph, text.path);
    return graph;
}

static void build_graph(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    cs_refuse_other_formats(scope, cube_string(point, "file"));
    const char *patterns = "";
    size_t count = 0;
    const char *const *given =
        cube_given(point, "switch_names") ? cube_word_list(point, "switch_names", &count) : nullptr;
    for (size_t i = 0; i < count; i++)
        patterns = cube_format(scope, "%s%s\n", patterns, given[i]);
    *graph = *(const cube_graph *)cs_load_with_options(point, "file", read_graph, patterns);
}

static const cube_key keys[] = {
    {"file", CUBE_KEY_FILE, .help = "an edge list, GraphML, or an ns-3 topology of ASTRA-sim or SimAI"},
    {"switch_names", CUBE_KEY_WORDS,
     .help = "the vertices that are switches: names, or patterns such as leaf*"},
    {0},
};

const cube_topology cs_graph = {"graph", "any network, from a file", keys, build_graph};
