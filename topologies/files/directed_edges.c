#include "directed_edges.h"
#include "util/string_table.h"

#include <stdlib.h>

/* Arcs as a linked list for each tail. Indices count from 1, and 0 ends a list. */
typedef struct arc {
    uint32_t head;
    size_t next;
} arc;

typedef struct arc_lists {
    size_t *first;
    CUBE_ARRAY(arc) arcs;
} arc_lists;

static void add_arcs(cube_scope *scope, arc_lists *lists, const cs_listed_edge *edges, size_t count,
                     size_t tail_end)
{
    for (size_t i = 0; i < count; i++) {
        size_t *first = &lists->first[edges[i].ends[tail_end]];
        *CUBE_APPEND(scope, lists->arcs) = (arc){edges[i].ends[1 - tail_end], *first};
        *first = lists->arcs.count;
    }
}

/* Whether vertex 0 reaches all others, following each directed edge from its end `tail_end`. */
static bool reaches_all(const cs_listing *listing, const cs_listed_edge *directed, size_t count,
                        size_t tail_end)
{
    cube_scope *scope = listing->scope;
    uint32_t vertex_count = cs_count_strings(listing->names);
    arc_lists lists = {.first = CUBE_NEW(scope, size_t, vertex_count)};
    add_arcs(scope, &lists, directed, count, tail_end);
    for (size_t end = 0; end < 2; end++)
        add_arcs(scope, &lists, listing->edges.at, listing->edges.count, end);
    uint32_t *queue = CUBE_NEW(scope, uint32_t, vertex_count);
    bool *is_reached = CUBE_NEW(scope, bool, vertex_count);
    is_reached[0] = true;
    uint32_t reached_count = 1;
    for (uint32_t i = 0; i < reached_count; i++) {
        for (size_t index = lists.first[queue[i]]; index; index = lists.arcs.at[index - 1].next) {
            uint32_t head = lists.arcs.at[index - 1].head;
            if (!is_reached[head])
                queue[reached_count++] = head;
            is_reached[head] = true;
        }
    }
    cube_release(scope, is_reached);
    cube_release(scope, queue);
    cube_release(scope, lists.arcs.at);
    cube_release(scope, lists.first);
    return reached_count == vertex_count;
}

static uint64_t get_pair_key(const cs_listed_edge *edge)
{
    return (uint64_t)CUBE_MIN(edge->ends[0], edge->ends[1]) << 32 | CUBE_MAX(edge->ends[0], edge->ends[1]);
}

/* By vertex pair, direction, costs and line. */
static int compare_edges(const void *left, const void *right)
{
    const cs_listed_edge *a = left;
    const cs_listed_edge *b = right;
    int order = CUBE_COMPARE(get_pair_key(a), get_pair_key(b));
    order = order ? order : CUBE_COMPARE(a->ends[0], b->ends[0]);
    order = order ? order : CUBE_COMPARE(a->costs, b->costs);
    return order ? order : CUBE_COMPARE(a->line, b->line);
}

[[noreturn]] static void refuse_edge(const cs_listing *listing, const cs_listed_edge *edge,
                                     const char *problem)
{
    cube_fail(listing->scope, CUBE_REFUSED, "%s:%u: the directed edge from '%.60s' to '%.60s' %s",
              listing->path, edge->line, cs_get_string(listing->names, edge->ends[0]),
              cs_get_string(listing->names, edge->ends[1]), problem);
}

/* Adds the cables of one vertex pair, whose edges are sorted. Returns an edge without an opposite, or
 * nullptr. */
static const cs_listed_edge *add_cables(cs_listing *listing, const cs_listed_edge *edges, size_t count)
{
    size_t forward_count = 1;
    while (forward_count < count && edges[forward_count].ends[0] == edges->ends[0])
        forward_count++;
    const cs_listed_edge *unmatched[2] = {};
    for (size_t forward = 0, reverse = forward_count; forward < forward_count || reverse < count;) {
        int order = forward == forward_count ? 1
                    : reverse == count       ? -1
                                             : CUBE_COMPARE(edges[forward].costs, edges[reverse].costs);
        const cs_listed_edge *edge = &edges[order > 0 ? reverse : forward];
        *CUBE_APPEND(listing->scope, listing->edges) = *edge;
        if (order)
            unmatched[order > 0] = edge;
        forward += order <= 0;
        reverse += order >= 0;
    }
    if (unmatched[0] && unmatched[1])
        refuse_edge(
            listing, unmatched[0],
            cube_format(
                listing->scope,
                "has other costs than its opposite on line %u, but a cable has the same costs both ways",
                unmatched[1]->line));
    return unmatched[0] ? unmatched[0] : unmatched[1];
}

void cs_add_directed_edges(cs_listing *listing, cs_listed_edge *edges, size_t count)
{
    if (count == 0)
        return;
    bool is_strongly_connected =
        reaches_all(listing, edges, count, 0) && reaches_all(listing, edges, count, 1);
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && get_pair_key(&edges[end]) == get_pair_key(&edges[first]))
            end++;
        const cs_listed_edge *one_way = add_cables(listing, edges + first, end - first);
        if (one_way && is_strongly_connected && one_way->ends[0] != one_way->ends[1])
            refuse_edge(listing, one_way,
                        "is one-way, but every cable carries traffic both ways; if that is meant, set "
                        "edgedefault=\"undirected\"");
    }
}
