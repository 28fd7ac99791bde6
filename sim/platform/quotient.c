#include "platform/quotient.h"
#include "util/number.h"

/* A vertex is its orbit's representative after `offset` shifts. */
typedef struct orbit_position {
    cube_node representative;
    uint32_t offset;
    uint32_t orbit_size; /* 0 for a switch whose orbit has not been walked */
} orbit_position;

struct cs_quotient {
    cube_scope *scope;
    const cube_graph *graph;
    cube_node period;
    uint32_t copy_count;  /* nodes / period */
    uint32_t class_count; /* of the whole network; class c + class_count is class c without its mu */
    orbit_position *switch_positions;
    cs_map link_indices; /* by representative link: its index in the last route that had it */
};

static bool has_symmetric_routing(const cs_network *network)
{
    if (network->router)
        return false;
    if (network->routing == CUBE_FIXED_ROUTING)
        return network->graph->next_hop; /* a search breaks ties by vertex number */
    return network->routing == CUBE_SPREAD_ROUTING && !network->cache->bandwidths;
}

cube_node cs_get_network_period(const cs_network *network)
{
    const cube_graph *graph = network->graph;
    bool is_declared =
        graph->period && graph->nodes % graph->period == 0 && (!graph->switches || graph->shift_switch);
    bool is_regular = !network->damaged && !network->down && !network->edge_classes.count;
    return is_declared && is_regular && has_symmetric_routing(network) ? graph->period : 0;
}

cs_network *cs_make_quotient_network(cube_scope *scope, const cs_network *network, cube_node period)
{
    const cube_graph *graph = network->graph;
    uint32_t class_count = (uint32_t)network->link_classes.count;
    cs_network *view = CUBE_NEW(scope, cs_network, 1);
    *view = *network;
    view->quotient = CUBE_NEW(scope, cs_quotient, 1);
    *view->quotient = (cs_quotient){.scope = scope,
                                    .graph = graph,
                                    .period = period,
                                    .copy_count = graph->nodes / period,
                                    .class_count = class_count,
                                    .switch_positions = CUBE_NEW(scope, orbit_position, graph->switches)};
    view->link_classes = (typeof(view->link_classes)){};
    for (uint32_t i = 0; i < 2 * class_count; i++) {
        cs_link_class link_class = network->link_classes.at[i % class_count];
        link_class.mu = i < class_count ? link_class.mu : cs_fraction(0, 1);
        *CUBE_APPEND(scope, view->link_classes) = link_class;
    }
    return view;
}

static uint32_t count_orbit(const cs_quotient *self, cube_node first)
{
    const cube_graph *graph = self->graph;
    cube_node vertex = first;
    for (uint32_t size = 1; size <= self->copy_count; size++) {
        vertex = graph->shift_switch(graph, vertex, self->period);
        if (vertex < graph->nodes || vertex >= cube_vertices(graph))
            break;
        if (vertex == first && self->copy_count % size == 0)
            return size;
    }
    cube_fail(self->scope, CUBE_ERROR, "%u calls of shift_switch by %u do not return to vertex %u",
              self->copy_count, self->period, first);
}

static orbit_position locate_vertex(cs_quotient *self, cube_node vertex)
{
    const cube_graph *graph = self->graph;
    if (vertex < graph->nodes)
        return (orbit_position){vertex % self->period, vertex / self->period, self->copy_count};
    if (!self->switch_positions[vertex - graph->nodes].orbit_size) {
        uint32_t size = count_orbit(self, vertex);
        for (uint32_t offset = 0, member = vertex; offset < size; offset++) {
            self->switch_positions[member - graph->nodes] = (orbit_position){vertex, offset, size};
            member = graph->shift_switch(graph, member, self->period);
        }
    }
    return self->switch_positions[vertex - graph->nodes];
}

/* The representative link starts at a representative vertex. The shifts that fix that vertex can still move
 * the far end, by multiples of the gcd of the two orbits' sizes. The link's own orbit has their lcm. */
static void map_link(cs_quotient *self, cube_route_link *link)
{
    orbit_position from = locate_vertex(self, link->from);
    orbit_position to = locate_vertex(self, link->to);
    uint32_t common = (uint32_t)cs_gcd(from.orbit_size, to.orbit_size);
    uint32_t offset = (to.offset + self->copy_count - from.offset) % common;
    uint32_t copies_per_link = self->copy_count / (from.orbit_size / common * to.orbit_size);
    link->from = from.representative;
    link->to = cube_shift_vertex(self->graph, to.representative, offset * self->period);
    link->share *= copies_per_link;
}

void cs_map_to_quotient(cs_quotient *self, cube_route_link *links, uint32_t link_count)
{
    for (uint32_t i = 0; i < link_count; i++) {
        cube_route_link *link = &links[i];
        map_link(self, link);
        uint64_t *index = cs_map_at(self->scope, &self->link_indices, cs_pair(link->from, link->to));
        if (*index < i && links[*index].from == link->from && links[*index].to == link->to) {
            links[*index].share += link->share;
            link->price += self->class_count;
        } else {
            *index = i;
        }
    }
}
