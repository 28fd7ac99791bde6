/* Links that share their bandwidth. Every rate is computed from nothing at every event. */
#include "state.h"

#include <math.h>
#include <string.h>

static bool is_next_link(const reference_state *w, unsigned link, unsigned at, unsigned to)
{
    const reference_network *network = &w->model->network;
    if (network->links[link].from != at)
        return false;
    return w->model->spread ? network->distance[network->links[link].to][to] < network->distance[at][to]
                            : link == get_route_link(network, at, to);
}

/* The total bandwidth of the links that lead on from `*vertex`, which moves along the last of them. */
static long double advance_branch(const reference_state *w, unsigned *vertex, unsigned to, bool *has_forked)
{
    const reference_network *network = &w->model->network;
    unsigned at = *vertex;
    long double sum = 0;
    for (unsigned link = 0; link < network->link_count; link++) {
        if (is_next_link(w, link, at, to)) {
            *has_forked |= sum > 0;
            sum += 1.0L / network->links[link].costs.mu;
            *vertex = network->links[link].to;
        }
    }
    return sum;
}

/* The fraction of a message that the link ways[way] takes: by the bandwidth of its branch, as far as where
 * the branches rejoin or one forks. */
static long double get_fraction(const reference_state *w, const unsigned *ways, unsigned count, unsigned way,
                                unsigned to)
{
    const reference_network *network = &w->model->network;
    if (!network->has_cable_costs)
        return 1.0L / count;
    unsigned ends[MAX_LINKS];
    long double bandwidths[MAX_LINKS];
    for (unsigned i = 0; i < count; i++) {
        ends[i] = network->links[ways[i]].to;
        bandwidths[i] = 1.0L / network->links[ways[i]].costs.mu;
    }
    for (bool has_forked = false; !has_forked && memcmp(ends, ends + 1, (count - 1) * sizeof *ends) != 0;)
        for (unsigned i = 0; i < count; i++)
            bandwidths[i] = fminl(bandwidths[i], advance_branch(w, &ends[i], to, &has_forked));
    long double sum = 0;
    unsigned infinite_count = 0;
    for (unsigned i = 0; i < count; i++) {
        sum += bandwidths[i];
        infinite_count += isinf(bandwidths[i]) != 0;
    }
    return isinf(bandwidths[way]) ? 1.0L / infinite_count : bandwidths[way] / sum;
}

/* Follows a share of a message along each of its paths, with the sums of the costs so far. */
static void trace_paths(const reference_state *w, flow_route *route, unsigned at, unsigned to,
                        long double share, reference_costs sums)
{
    const reference_network *network = &w->model->network;
    route->beta = CUBE_MAX(route->beta, sums.beta);
    route->flight = CUBE_MAX(route->flight, sums.flight);
    unsigned ways[MAX_LINKS];
    unsigned count = 0;
    for (unsigned link = 0; at != to && link < network->link_count; link++)
        if (is_next_link(w, link, at, to))
            ways[count++] = link;
    for (unsigned way = 0; way < count; way++) {
        const reference_link *link = &network->links[ways[way]];
        long double part = share * get_fraction(w, ways, count, way, to);
        if (part == 0)
            continue;
        route->share[ways[way]] += part;
        route->largest_beta = CUBE_MAX(route->largest_beta, link->costs.beta);
        trace_paths(w, route, link->to, to, part,
                    (reference_costs){sums.beta + link->costs.beta, 0, sums.flight + link->costs.flight});
    }
}

void find_flow_routes(reference_state *w)
{
    for (unsigned from = 0; from < w->model->network.nodes; from++)
        for (unsigned to = 0; to < w->model->network.nodes; to++)
            trace_paths(w, &w->routes[from][to], from, to, 1, (reference_costs){0});
}

static flow_route *get_route(reference_state *w, unsigned i)
{
    return &w->routes[w->program->ops[i].node][w->program->ops[i].peer];
}

static bool is_in_flight(const op_state *state)
{
    return state->round && state->arrival == NEVER;
}

/* Those that started together go in the order of their posting. */
static bool is_first_in_connection(reference_state *w, unsigned i)
{
    const op_state *own = &w->ops[i];
    for (unsigned j = 0; j < w->program->count; j++) {
        const op_state *other = &w->ops[j];
        if (is_in_flight(other) && get_route(w, j) == get_route(w, i) &&
            get_stream(w, j) == get_stream(w, i) &&
            (other->round < own->round || (other->round == own->round && other->serial < own->serial)))
            return false;
    }
    return true;
}

/* The part of a link's time that a message takes at a rate of 1. */
static long double get_load(reference_state *w, unsigned i, unsigned link)
{
    return get_route(w, i)->share[link] * w->model->network.links[link].costs.mu;
}

static void start_flow(reference_state *w, unsigned i)
{
    w->ops[i].draining = true;
    for (unsigned link = 0; link < w->model->network.link_count; link++)
        if (get_load(w, i, link) > 0) /* if no link limits it, it has nothing to wait for */
            w->ops[i].remaining_packets = (int)w->program->ops[i].packets * get_protocol(w, i).slowdown;
}

static void finish_flow(reference_state *w, unsigned i)
{
    const script_op *op = &w->program->ops[i];
    w->ops[i].draining = false;
    w->ops[i].departure = w->now;
    w->ops[i].arrival = w->now + get_route(w, i)->flight * get_protocol(w, i).latency;
    get_route(w, i)->last_finish[get_stream(w, i)] = w->now;
    w->reference_result->hops += w->model->network.distance[op->node][op->peer];
}

bool move_flows(reference_state *w)
{
    bool moved = false;
    for (unsigned i = 0; i < w->program->count; i++) {
        const op_state *state = &w->ops[i];
        if (state->draining && state->remaining_packets <= state->rate * SAME_INSTANT) {
            finish_flow(w, i);
            moved = true;
        } else if (is_in_flight(state) && !state->draining && is_first_in_connection(w, i)) {
            const flow_route *route = get_route(w, i);
            int latency = get_protocol(w, i).latency;
            if (!has_reached(w,
                             get_later(state->send_time + route->beta * latency,
                                       route->last_finish[get_stream(w, i)] + route->largest_beta * latency)))
                continue;
            start_flow(w, i);
            moved = true;
        }
    }
    return moved;
}

/* The rate at which the rising flows, whose `rate` is 0 so far, would fill a link. */
static long double get_saturation_rate(reference_state *w, const unsigned *flows, unsigned count,
                                       unsigned link)
{
    long double used = 0;
    long double rising = 0;
    for (const unsigned *i = flows; i < flows + count; i++) {
        used += get_load(w, *i, link) * w->ops[*i].rate;
        rising += w->ops[*i].rate == 0 ? get_load(w, *i, link) : 0;
    }
    return rising > 0 ? (1 - used) / rising : INFINITY;
}

/* Stops the flows that cross the next link to fill. False if none is rising. */
static bool saturate_link(reference_state *w, const unsigned *flows, unsigned count)
{
    unsigned full = MAX_LINKS;
    long double lowest = INFINITY;
    for (unsigned link = 0; link < w->model->network.link_count; link++) {
        long double rate = get_saturation_rate(w, flows, count, link);
        full = rate < lowest ? link : full;
        lowest = rate < lowest ? rate : lowest;
    }
    for (const unsigned *i = flows; full < MAX_LINKS && i < flows + count; i++)
        if (w->ops[*i].rate == 0 && get_load(w, *i, full) > 0)
            w->ops[*i].rate = lowest;
    return full < MAX_LINKS;
}

void drain_flows(reference_state *w)
{
    unsigned flows[MAX_OPS];
    unsigned count = 0;
    for (unsigned i = 0; i < w->program->count; i++) {
        w->ops[i].rate = 0;
        if (w->ops[i].draining)
            flows[count++] = i;
    }
    while (saturate_link(w, flows, count))
        continue;
    for (const unsigned *i = flows; i < flows + count; i++)
        w->next = fminl(w->next, w->now + w->ops[*i].remaining_packets / w->ops[*i].rate);
    for (const unsigned *i = flows; i < flows + count; i++)
        w->ops[*i].remaining_packets -= w->ops[*i].rate * (w->next - w->now);
}
