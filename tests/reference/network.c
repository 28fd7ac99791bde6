#include "network.h"

#include <stdbool.h>

static unsigned get_stride(const reference_network *network, unsigned dimension)
{
    return dimension ? network->sides[dimension - 1] * get_stride(network, dimension - 1) : 1;
}

static unsigned get_digit(const reference_network *network, unsigned node, unsigned dimension)
{
    return node / get_stride(network, dimension) % network->sides[dimension];
}

static unsigned replace_digit(const reference_network *network, unsigned node, unsigned dimension,
                              unsigned digit)
{
    unsigned unit = get_stride(network, dimension);
    return node - get_digit(network, node, dimension) * unit + digit * unit;
}

static void add_cable(reference_network *network, unsigned a, unsigned b, reference_costs costs)
{
    network->distance[a][b] = network->distance[b][a] = 1;
    network->links[network->link_between[a][b] = network->link_count++] = (reference_link){a, b, costs};
    network->links[network->link_between[b][a] = network->link_count++] = (reference_link){b, a, costs};
}

/* Joins a node to its switch, or to its neighbours of lower number. */
static void wire_node(reference_network *network, unsigned node, unsigned dimension)
{
    reference_wiring wiring = network->wiring[dimension];
    unsigned own = get_digit(network, node, dimension);
    if (wiring == SWITCH) {
        unsigned first = replace_digit(network, node, dimension, 0);
        network->switch_of[node][dimension] =
            own ? network->switch_of[first][dimension] : network->vertices++;
        add_cable(network, node, network->switch_of[node][dimension], network->costs[dimension]);
        return;
    }
    for (unsigned other = 0; other < own; other++) {
        bool wraps = wiring == RING && other == 0 && own + 1 == network->sides[dimension];
        if (wiring == COMPLETE || other + 1 == own || wraps)
            add_cable(network, node, replace_digit(network, node, dimension, other),
                      network->costs[dimension]);
    }
}

void wire_network(reference_network *network)
{
    network->nodes = network->vertices = get_stride(network, network->dimensions);
    for (unsigned a = 0; a < MAX_VERTICES; a++)
        for (unsigned b = 0; b < MAX_VERTICES; b++)
            network->distance[a][b] = a == b ? 0 : MAX_VERTICES;
    for (unsigned node = 0; node < network->nodes; node++)
        for (unsigned dimension = 0; dimension < network->dimensions; dimension++)
            wire_node(network, node, dimension);
    for (unsigned via = 0; via < network->vertices; via++)
        for (unsigned a = 0; a < network->vertices; a++)
            for (unsigned b = 0; b < network->vertices; b++)
                if (network->distance[a][via] + network->distance[via][b] < network->distance[a][b])
                    network->distance[a][b] = network->distance[a][via] + network->distance[via][b];
}

static unsigned get_next_vertex(const reference_network *network, unsigned at, unsigned to)
{
    for (unsigned node = 0; at >= network->nodes; node++) /* one of a switch's nodes is the nearest */
        if (network->distance[at][node] == 1 && network->distance[node][to] < network->distance[at][to])
            return node;
    unsigned dimension = 0;
    while (get_digit(network, at, dimension) == get_digit(network, to, dimension))
        dimension++;
    unsigned side = network->sides[dimension];
    unsigned here = get_digit(network, at, dimension);
    unsigned there = get_digit(network, to, dimension);
    switch (network->wiring[dimension]) {
    case COMPLETE:
        return replace_digit(network, at, dimension, there);
    case RING:
        return replace_digit(network, at, dimension,
                             (2 * ((there + side - here) % side) <= side ? here + 1 : here + side - 1) %
                                 side);
    case LINE:
        return replace_digit(network, at, dimension, there > here ? here + 1 : here - 1);
    default:
        return network->switch_of[at][dimension];
    }
}

unsigned get_route_link(const reference_network *network, unsigned at, unsigned to)
{
    return network->link_between[at][get_next_vertex(network, at, to)];
}
