#include "analysis/rounds.h"

typedef struct round_counter {
    cs_trace *trace;
    cs_rounds rounds;
    cs_map latest; /* the round of the last message between two ranks, or through a rank's one port */
} round_counter;

static bool awaits_receive(const cs_trace *trace, const cs_traced_op *send)
{
    return send->partner != CUBE_NONE && !cube_is_buffered(&trace->job->job, send->packets);
}

static void assign_round(round_counter *self, uint32_t send, uint32_t round)
{
    const cs_traced_op *op = &self->trace->ops.at[send];
    uint32_t *own = &self->rounds.of_op[send];
    uint64_t *latest = cs_map_at(
        self->trace->scope, &self->latest,
        cs_pair(self->trace->steps.at[op->step].rank, self->trace->job->job.one_port ? 0 : op->peer));
    *own = CUBE_MAX(*own ? *own : (uint32_t)*latest + 1, round + 1);
    *latest = CUBE_MAX(*latest, *own);
    self->rounds.count = CUBE_MAX(self->rounds.count, *own);
}

static void begin_step(round_counter *self, uint32_t id)
{
    const cs_trace *trace = self->trace;
    const cs_traced_step *step = &trace->steps.at[id];
    cs_rounds *rounds = &self->rounds;
    rounds->after[id] = rounds->before[id] = step->previous == CUBE_NONE ? 0 : rounds->after[step->previous];
    for (uint32_t i = step->ops.first; i < step->ops.first + step->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        const cs_traced_op *partner =
            op->partner < i ? &trace->ops.at[op->partner] : nullptr; /* if posted yet */
        if (op->kind == CUBE_SEND)
            assign_round(self, i, rounds->before[id]);
        if (partner && awaits_receive(trace, op->kind == CUBE_SEND ? op : partner))
            assign_round(self, op->kind == CUBE_SEND ? i : op->partner,
                         CUBE_MAX(rounds->before[id], rounds->before[partner->step]));
    }
}

static void end_step(round_counter *self, uint32_t id)
{
    cs_trace *trace = self->trace;
    const cs_traced_step *step = &trace->steps.at[id];
    cs_rounds *rounds = &self->rounds;
    for (uint32_t i = step->ops.first; i < step->ops.first + step->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        uint32_t awaited =
            op->kind == CUBE_WAIT ? cs_find_step_before(trace, step->rank, op->peer, op->tag) : CUBE_NONE;
        uint32_t round = 0;
        if (awaited != CUBE_NONE)
            round = rounds->after[awaited];
        else if (op->kind == CUBE_SEND)
            round = step->waits_for_sends || awaits_receive(trace, op) ? rounds->of_op[i] : 0;
        else if (op->partner != CUBE_NONE)
            round = rounds->of_op[op->partner];
        rounds->after[id] = CUBE_MAX(rounds->after[id], round);
    }
}

cs_rounds cs_find_rounds(cs_trace *trace)
{
    cube_scope *scope = trace->scope;
    round_counter self = {trace,
                          {0, CUBE_NEW(scope, uint32_t, trace->ops.count),
                           CUBE_NEW(scope, uint32_t, trace->steps.count),
                           CUBE_NEW(scope, uint32_t, trace->steps.count)}};
    uint32_t begun = 0;
    for (size_t i = 0; i < trace->events.count; i++) {
        if (trace->events.at[i] == begun)
            begin_step(&self, begun++);
        else
            end_step(&self, trace->events.at[i]);
        if (i % (1 << 16) == 0)
            cube_poll(scope, 0);
    }
    cube_release(scope, self.latest.slots);
    return self.rounds;
}
