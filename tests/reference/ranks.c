/* The nodes' programs, and the loop over the instants. */
#include "state.h"

#include <string.h>

static bool is_buffered(const reference_state *w, const script_op *op)
{
    return (int)op->packets <= w->model->eager_limit || w->model->one_sided;
}

static bool has_wildcards(const reference_state *w)
{
    return w->model->any_source || w->model->any_tag;
}

static void start_send(reference_state *w, unsigned i)
{
    const script_op *op = &w->program->ops[i];
    op_state *state = &w->ops[i];
    state->round = w->round;
    state->at = op->node;
    state->send_time = state->link_arrival = state->tail = w->now;
    if (op->peer == op->node)
        state->departure = state->arrival = w->now;
}

static bool is_match(const script_op *send, const script_op *receive)
{
    return send->kind == CUBE_SEND && cube_is_receive(receive->kind) && send->peer == receive->node &&
           (receive->peer == CUBE_ANY || receive->peer == send->node) &&
           (receive->tag == CUBE_ANY || receive->tag == send->tag);
}

/* Pairs an operation with the oldest that fits it. */
static void match_op(reference_state *w, unsigned i)
{
    const script_op *ops = w->program->ops;
    unsigned best = MAX_OPS;
    for (unsigned j = 0; j < w->program->count; j++) {
        unsigned send = ops[i].kind == CUBE_SEND ? i : j;
        unsigned receive = i + j - send;
        if (!w->ops[send].visible_order || !w->ops[receive].serial || w->ops[j].partner ||
            !is_match(&ops[send], &ops[receive]))
            continue;
        if (best == MAX_OPS || (j == send ? w->ops[j].visible_order < w->ops[best].visible_order
                                          : w->ops[j].serial < w->ops[best].serial))
            best = j;
    }
    if (best == MAX_OPS)
        return;
    w->ops[i].partner = best + 1;
    w->ops[best].partner = i + 1;
    unsigned send = ops[i].kind == CUBE_SEND ? i : best;
    if (!w->ops[send].round)
        start_send(w, send);
}

/* A wildcard sees a buffered message only once it has arrived, and none before its sender's earlier ones. */
static bool can_become_visible(reference_state *w, unsigned i)
{
    const script_op *ops = w->program->ops;
    if (w->ops[i].visible_order || !has_reached(w, w->ops[i].offered))
        return false;
    if (!has_wildcards(w))
        return true;
    if (is_buffered(w, &ops[i]) && !has_reached(w, w->ops[i].arrival))
        return false;
    bool by_tag = !w->model->any_tag && w->model->eager_limit != 2;
    for (unsigned j = 0; j < w->program->count; j++)
        if (w->ops[j].offered != NEVER && !w->ops[j].visible_order && w->ops[j].serial < w->ops[i].serial &&
            ops[j].node == ops[i].node && ops[j].peer == ops[i].peer &&
            (by_tag ? ops[j].tag == ops[i].tag : get_stream(w, j) == get_stream(w, i)))
            return false;
    return true;
}

/* Launches the sends that need not wait, and shows messages to the receives: the lowest node's first. */
static void offer_sends(reference_state *w)
{
    const script_op *ops = w->program->ops;
    unsigned best = MAX_OPS;
    for (unsigned i = 0; i < w->program->count; i++) {
        if (w->ops[i].offered == NEVER)
            continue;
        if (!w->ops[i].round && (is_buffered(w, &ops[i]) || w->model->ready) &&
            has_reached(w, w->ops[i].offered))
            start_send(w, i);
        if (can_become_visible(w, i) &&
            (best == MAX_OPS || ops[i].node < ops[best].node ||
             (ops[i].node == ops[best].node && w->ops[i].serial < w->ops[best].serial)))
            best = i;
    }
    if (best == MAX_OPS)
        return;
    w->ops[best].visible_order = ++w->counter;
    match_op(w, best);
    offer_sends(w);
}

static bool in_step(const reference_state *w, const script_op *op, unsigned node, unsigned lane)
{
    return op->node == node && op->lane == lane && op->step == w->step[node][lane];
}

static void post_step(reference_state *w, unsigned node, unsigned lane)
{
    w->posted[node][lane] = w->now;
    w->combine_end[node][lane] = NEVER;
    for (unsigned i = 0; i < w->program->count; i++) {
        const script_op *op = &w->program->ops[i];
        if (!in_step(w, op, node, lane))
            continue;
        w->ops[i].serial = ++w->counter;
        if (cube_is_receive(op->kind))
            match_op(w, i);
        if (op->kind != CUBE_SEND)
            continue;
        if (op->peer != node)
            w->sender_free[node] =
                get_later(w->sender_free[node], w->now) + w->model->overhead * get_protocol(w, i).latency;
        w->ops[i].offered = op->peer == node ? w->now : w->sender_free[node];
        offer_sends(w);
    }
}

static bool is_complete(reference_state *w, unsigned i)
{
    const script_op *op = &w->program->ops[i];
    if (op->kind == CUBE_WAIT)
        return w->step[op->node][op->peer] >= op->tag;
    if (op->kind == CUBE_SEND && w->program->waits_for_sends[op->node][op->lane][op->step] &&
        !has_reached(w, w->ops[i].departure))
        return false;
    if (op->kind == CUBE_SEND)
        return w->model->one_sided ||
               has_reached(w, is_buffered(w, op) ? w->ops[i].offered : w->ops[i].arrival);
    return w->ops[i].partner && has_reached(w, w->ops[w->ops[i].partner - 1].arrival);
}

static int get_combine_time(const reference_state *w, unsigned node, unsigned lane)
{
    int time = 0;
    for (const script_op *op = w->program->ops; op < w->program->ops + w->program->count; op++)
        if (in_step(w, op, node, lane) && op->kind == CUBE_RECV_COMBINE)
            time += (int)op->packets * w->model->gamma;
    return time;
}

static bool are_ops_complete(reference_state *w, unsigned node, unsigned lane, bool only_receives)
{
    for (unsigned i = 0; i < w->program->count; i++) {
        const script_op *op = &w->program->ops[i];
        if (in_step(w, op, node, lane) && (!only_receives || cube_is_receive(op->kind)) && !is_complete(w, i))
            return false;
    }
    return true;
}

/* A node combines for one lane at a time, in the order in which their receives complete. */
static void schedule_combine(reference_state *w, unsigned node, unsigned lane)
{
    if (w->posted[node][lane] == NEVER || w->combine_end[node][lane] != NEVER)
        return;
    int time = get_combine_time(w, node, lane);
    if (!time || !are_ops_complete(w, node, lane, true))
        return;
    w->combine_end[node][lane] = w->combiner_free[node] = get_later(w->combiner_free[node], w->now) + time;
    has_reached(w, w->combine_end[node][lane]);
}

static bool is_step_complete(reference_state *w, unsigned node, unsigned lane)
{
    reference_time posted = w->posted[node][lane];
    return posted != NEVER && has_reached(w, posted + w->program->compute[node][lane][w->step[node][lane]]) &&
           are_ops_complete(w, node, lane, false) &&
           (!get_combine_time(w, node, lane) || has_reached(w, w->combine_end[node][lane]));
}

/* Ends one step that is over or, if there is none, posts the lowest lane's. False if there is neither. */
static bool advance_node(reference_state *w, unsigned node)
{
    if (!has_reached(w, w->model->setup + w->model->late[node]))
        return false;
    for (unsigned lane = 0; lane < w->model->lanes; lane++) {
        if (is_step_complete(w, node, lane)) {
            w->reference_result->step_starts[node][lane][++w->step[node][lane]] = w->reference_result->time =
                (double)w->now;
            w->posted[node][lane] = NEVER;
            return true;
        }
    }
    for (unsigned lane = 0; lane < w->model->lanes; lane++) {
        if (w->posted[node][lane] == NEVER && w->step[node][lane] < STEPS) {
            w->reference_result->step_starts[node][lane][w->step[node][lane]] = (double)w->now;
            post_step(w, node, lane);
            return true;
        }
    }
    return false;
}

/* What a flow of no duration sets off comes in a further round of its instant. */
static void run_instant(reference_state *w)
{
    bool flow = w->model->switching == CUBE_FLOW;
    do {
        w->round++;
        while (flow && move_flows(w))
            continue;
        offer_sends(w);
        for (unsigned node = 0; node < w->model->network.nodes; node++)
            while (advance_node(w, node))
                continue;
    } while (flow && move_flows(w));
    if (!flow)
        move_queues(w);
    for (unsigned node = 0; node < w->model->network.nodes; node++)
        for (unsigned lane = 0; lane < w->model->lanes; lane++)
            schedule_combine(w, node, lane);
    if (flow)
        drain_flows(w);
}

static bool has_unmatched_send(const reference_state *w)
{
    for (unsigned i = 0; !w->model->one_sided && i < w->program->count; i++)
        if (w->ops[i].visible_order && !w->ops[i].partner)
            return true;
    return false;
}

static const char *run_instants(reference_state *w)
{
    for (; w->now != NEVER; w->now = w->next) {
        w->next = NEVER;
        run_instant(w);
        if (w->model->ready && has_unmatched_send(w))
            return "error";
    }
    for (unsigned node = 0; node < w->model->network.nodes; node++)
        for (unsigned lane = 0; lane < w->model->lanes; lane++)
            if (w->step[node][lane] < STEPS)
                return "deadlock";
    return has_unmatched_send(w) ? "error" : "ok";
}

void run_reference(const script_model *model, const script *program, reference_result *out)
{
    static reference_state w;
    memset(&w, 0, sizeof w);
    *out = (reference_result){0};
    w.model = model;
    w.program = program;
    w.reference_result = out;
    for (unsigned i = 0; i < program->count; i++)
        w.ops[i].offered = w.ops[i].departure = w.ops[i].arrival = w.ops[i].waits_since = NEVER;
    for (unsigned node = 0; node < MAX_NODES; node++)
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            w.posted[node][lane] = NEVER;
    if (model->switching == CUBE_FLOW)
        find_flow_routes(&w);
    out->status = run_instants(&w);
    for (unsigned i = 0; model->one_sided && i < program->count; i++) {
        const script_op *op = &program->ops[i];
        if (op->kind != CUBE_SEND)
            continue;
        out->time = fmax(out->time, (double)w.ops[i].arrival);
        out->latencies += (double)w.ops[i].arrival - out->step_starts[op->node][op->lane][op->step];
    }
}
