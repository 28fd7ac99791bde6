/* Links that carry one message at a time. */
#include "state.h"

static unsigned get_next_link(const reference_state *w, unsigned i)
{
    return get_route_link(&w->model->network, w->ops[i].at, w->program->ops[i].peer);
}

/* Of the messages that come to a link now, the one that goes first. */
static unsigned find_first_incoming(reference_state *w)
{
    const script_op *ops = w->program->ops;
    unsigned best = MAX_OPS;
    for (unsigned i = 0; i < w->program->count; i++) {
        const op_state *state = &w->ops[i];
        if (!state->round || state->arrival != NEVER || state->queue_order ||
            !has_reached(w, state->link_arrival))
            continue;
        if (best == MAX_OPS || ops[i].node < ops[best].node ||
            (ops[i].node == ops[best].node && state->serial < w->ops[best].serial))
            best = i;
    }
    return best;
}

static void start_transfer(reference_state *w, unsigned i)
{
    const script_op *op = &w->program->ops[i];
    op_state *state = &w->ops[i];
    unsigned link = get_next_link(w, i);
    unsigned to = w->model->network.links[link].to;
    reference_costs costs = w->model->network.links[link].costs;
    script_protocol protocol = get_protocol(w, i);
    costs = (reference_costs){costs.beta * protocol.latency, costs.mu * protocol.slowdown,
                              costs.flight * protocol.latency};
    reference_time finish = get_later(w->now + costs.beta + (int)op->packets * costs.mu, state->tail);
    w->link_free[link] = w->out_free[state->at] = w->in_free[to] = finish;
    state->departure = fminl(state->departure, finish);
    state->at = to;
    state->tail = finish + costs.flight;
    state->link_arrival =
        w->model->switching == CUBE_CUT_THROUGH ? w->now + costs.beta + costs.flight : state->tail;
    state->queue_order = 0;
    state->waits_since = NEVER;
    state->arrival = to == op->peer ? state->tail : NEVER;
    w->reference_result->hops++;
    has_reached(w, w->now + 1); /* all times are whole, so that look will find what is next */
}

static bool is_first_in_queue(const reference_state *w, unsigned i)
{
    for (unsigned j = 0; w->ops[i].queue_order && j < w->program->count; j++)
        if (w->ops[j].queue_order && w->ops[j].queue_order < w->ops[i].queue_order &&
            w->ops[j].at == w->ops[i].at &&
            (w->model->one_port || get_next_link(w, j) == get_next_link(w, i)))
            return false;
    return w->ops[i].queue_order != 0;
}

/* The sender that has waited longest, and then the lowest. */
static void serve_port(reference_state *w, unsigned node)
{
    const op_state *best = nullptr;
    for (unsigned i = 0; i < w->program->count; i++) {
        const op_state *state = &w->ops[i];
        if (state->waits_since == NEVER || w->model->network.links[get_next_link(w, i)].to != node)
            continue;
        if (!best || state->waits_since < best->waits_since ||
            (state->waits_since == best->waits_since && state->at < best->at))
            best = state;
    }
    if (best && has_reached(w, w->in_free[node]))
        start_transfer(w, (unsigned)(best - w->ops));
}

void move_queues(reference_state *w)
{
    bool one_port = w->model->one_port;
    for (unsigned i; (i = find_first_incoming(w)) < MAX_OPS;)
        w->ops[i].queue_order = ++w->counter;
    for (unsigned i = 0; i < w->program->count; i++) {
        if (!is_first_in_queue(w, i))
            continue;
        if (!one_port && has_reached(w, w->link_free[get_next_link(w, i)]))
            start_transfer(w, i);
        else if (one_port && has_reached(w, w->out_free[w->ops[i].at]) && w->ops[i].waits_since == NEVER)
            w->ops[i].waits_since = w->now;
    }
    for (unsigned node = 0; one_port && node < w->model->network.nodes; node++)
        serve_port(w, node);
}
