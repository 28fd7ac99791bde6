/* Random models and programs. The numbers are small and whole, so that much happens at the same instant. */
#include "../support.h"
#include "reference.h"

static reference_costs draw_costs(bool flow)
{
    int beta = flow ? (int)draw_below(3) : 1 + (int)draw_below(3);
    int mu = draw_below(6) ? 1 + (int)draw_below(3) : 0;
    return (reference_costs){beta, mu, draw_below(2) ? (int)draw_below(4) : 0};
}

static void draw_network(reference_network *network, bool flow, bool switches)
{
    static const unsigned shapes[][MAX_SIDES] = {{3},    {6},    {7},    {11},      {2, 2},   {3, 3},
                                                 {4, 4}, {5, 2}, {3, 4}, {2, 2, 2}, {2, 3, 2}};
    const unsigned *sides = shapes[draw_below(CUBE_COUNT(shapes))];
    bool mixed = draw_below(3) == 0;
    bool uneven = draw_below(3) == 0;
    for (unsigned i = 0; i < MAX_SIDES && sides[i]; i++) {
        network->sides[network->dimensions++] = sides[i];
        network->wiring[i] =
            i == 0 || mixed ? (reference_wiring)draw_below(SWITCH + switches) : network->wiring[0];
        network->costs[i] = i == 0 || uneven ? draw_costs(flow) : network->costs[0];
    }
    wire_network(network);
}

void draw_model(script_model *model, bool flow)
{
    *model = (script_model){.lanes = 1 + draw_below(MAX_LANES), .protocols = {{1, 1}}};
    model->switching = flow ? CUBE_FLOW : draw_below(3) ? CUBE_STORE_AND_FORWARD : CUBE_CUT_THROUGH;
    model->one_port = !flow && draw_below(3) == 0;
    model->spread = flow && draw_below(2) == 0;
    draw_network(&model->network, flow, !model->one_port);
    model->gamma = draw_below(2) ? (int)draw_below(3) : 0;
    model->overhead = draw_below(3) ? 0 : 1 + (int)draw_below(3);
    model->setup = draw_below(4) ? 0 : 1 + (int)draw_below(5);
    model->one_sided = draw_below(12) == 0;
    model->any_source = !model->one_sided && draw_below(4) == 0;
    model->any_tag = !model->one_sided && draw_below(6) == 0;
    model->ready = draw_below(12) == 0;
    model->eager_limit = model->ready || draw_below(4) == 0 ? -1 : draw_below(4) == 0 ? 2 : 99;
}

void draw_streams(script_model *model)
{
    model->stream_count = 1 + draw_below(MAX_LANES);
    for (unsigned i = 0; i < MAX_LANES; i++) {
        model->stream_of_lane[i] = draw_below(model->stream_count);
        model->protocols[i].latency = 1 + (int)draw_below(3);
        model->protocols[i].slowdown = 1 + (int)draw_below(3);
    }
}

static void add_message(script *program, const script_model *model, unsigned senders)
{
    unsigned nodes = model->network.nodes;
    unsigned from = draw_below(senders);
    unsigned to =
        model->any_source || model->any_tag ? (from + 1 + draw_below(nodes - 1)) % nodes : draw_below(nodes);
    script_op *send = &program->ops[program->count++];
    *send = (script_op){CUBE_SEND, from, .peer = to, .lane = draw_below(model->lanes)};
    send->step = draw_below(STEPS);
    send->tag = draw_below(3);
    send->packets = draw_below(5);
    if (model->one_sided)
        return;
    script_op *receive = &program->ops[program->count++];
    *receive = *send;
    receive->kind = draw_below(2) ? CUBE_RECV : CUBE_RECV_COMBINE;
    receive->node = to;
    receive->lane = draw_below(model->lanes);
    receive->step = model->ready && draw_below(40) ? 0 : draw_below(30) ? send->step : draw_below(STEPS);
    receive->peer = model->any_source && (to % 2 || !draw_below(20)) ? CUBE_ANY : from;
    receive->tag = model->any_tag && (to % 3 || !draw_below(20)) ? CUBE_ANY : send->tag;
}

void draw_script(const script_model *model, script *program)
{
    unsigned nodes = model->network.nodes;
    unsigned sender_count =
        draw_below(3) == 0 ? 3 : nodes; /* many operations on few nodes fill their tables */
    *program = (script){.count = 0};
    for (unsigned messages = 1 + draw_below(draw_below(4) ? 30 : 150); messages; messages--)
        add_message(program, model, sender_count);
    if (draw_below(40) == 0 && program->count)
        program->count--;
    for (unsigned waits = model->lanes > 1 ? draw_below(40) : 0; waits; waits--) {
        script_op *wait = &program->ops[program->count++];
        *wait = (script_op){CUBE_WAIT, draw_below(sender_count)};
        wait->lane = draw_below(model->lanes);
        wait->step = 1 + draw_below(STEPS - 1);
        wait->peer = draw_below(model->lanes);
        wait->tag = 1 + draw_below(wait->step);
    }
    for (unsigned steps = draw_below(20); steps; steps--) {
        int (*lanes)[STEPS] = program->compute[draw_below(nodes)];
        int *lane = lanes[draw_below(model->lanes)];
        unsigned step = draw_below(STEPS);
        lane[step] = (int)draw_below(12);
    }
}

void draw_send_waits(const script_model *model, script *program)
{
    for (unsigned node = 0; node < model->network.nodes; node++)
        for (unsigned lane = 0; lane < model->lanes; lane++)
            for (unsigned step = 0; step < STEPS; step++)
                program->waits_for_sends[node][lane][step] = draw_below(3) == 0;
}

void add_burst(const script_model *model, script *program)
{
    for (unsigned i = 0; i < BURST; i++) {
        script_op send = {CUBE_SEND, 2 * draw_below(2), .step = 1,
                          .peer = 1, .tag = 3 + i % 40, .packets = i % 3};
        program->ops[program->count++] = send;
        if (!model->one_sided)
            program->ops[program->count++] = (script_op){CUBE_RECV, 1, .peer = send.node, .tag = send.tag};
    }
}
