#include "synthesis/schedule.h"

#include "synthesis/fairness.h"

#include <stdlib.h>

static int compare_send_order(const void *left, const void *right)
{
    const cs_stream *a = left;
    const cs_stream *b = right;
    return a->send_order != b->send_order ? CUBE_COMPARE(a->send_order, b->send_order)
                                          : CUBE_COMPARE(a->first, b->first);
}

/* Ranks should not all send to the same one first. Each takes its links in their order, which on a grid goes
 * by dimension, and the ranks beyond a switch from the next one up. */
static uint32_t get_send_order(const cs_connections *connections, uint32_t channel)
{
    const cube_channels *channels = &connections->channels;
    const cube_channel *ends = &channels->at[channel];
    return connections->relayed ? cube_wrap(ends->to, channels->vertices - ends->from, channels->vertices)
                                : connections->reverse[channel] - channels->first[ends->from];
}

static void add_streams(cs_schedule *self, cs_buckets by_channel, bool backwards)
{
    const cs_candidate *candidate = &self->candidate;
    const cs_connections *connections = candidate->connections;
    uint32_t count = self->streams.count ? self->streams.at[self->streams.count - 1].end : 0;
    for (uint32_t c = 0; c < connections->count; c++) {
        uint32_t transfers = by_channel.first[c + 1] - by_channel.first[c];
        if (!transfers)
            continue;
        uint32_t channel = backwards ? connections->reverse[c] : c;
        const cube_channel *ends = &connections->channels.at[channel];
        *CUBE_APPEND(connections->scope, self->streams) = (cs_stream){
            ends->from, ends->to, channel, count, count + transfers, get_send_order(connections, channel),
            backwards};
        for (uint32_t i = 0; i < transfers; i++, count++) {
            cs_stage *stage = &self->stages[count];
            stage->transfer = by_channel.items[by_channel.first[c] + (backwards ? transfers - 1 - i : i)];
            const cs_transfer *transfer = &candidate->transfers.at[stage->transfer];
            stage->step = self->steps + (backwards ? candidate->steps - 1 - transfer->step : transfer->step);
            stage[1].parts_before = stage->parts_before + transfer->parts;
        }
    }
    self->steps += candidate->steps;
}

static void estimate_contention(cs_schedule *self)
{
    const cs_connections *connections = self->candidate.connections;
    const cube_channels *channels = &connections->channels;
    double *blocks = CUBE_NEW(connections->scope, double, 2 * (size_t)connections->count + channels->links);
    double *ends = blocks + connections->count;
    double *busy = ends + connections->count;
    double congestion = 0;
    for (const cs_stream *stream = self->streams.at; stream < self->streams.at + self->streams.count;
         stream++) {
        double carried = cs_count_blocks(self, (cube_range){stream->first, stream->end - stream->first});
        blocks[stream->channel] += carried;
        CUBE_EACH_USE (use, channels, stream->channel)
            congestion =
                fmax(congestion, busy[use->link] += carried * use->share * channels->block_time[use->link]);
    }
    for (uint32_t c = 0; c < connections->count; c++)
        CUBE_EACH_USE (use, channels, c)
            self->contends |=
                blocks[c] > 0 && busy[use->link] > congestion / 2 &&
                busy[use->link] > blocks[c] * use->share * channels->block_time[use->link] * (1 + 1e-6);
    if (congestion > 0)
        self->unfairness =
            fmax(1, cs_forecast_fair_ends(connections, blocks, ends, &self->work) / congestion);
    cube_release(connections->scope, blocks);
}

cs_schedule cs_build_schedule(cs_candidate candidate, unsigned directions, bool combines)
{
    cube_scope *scope = candidate.connections->scope;
    cs_schedule self = {.candidate = candidate, .combines = combines, .pipelining = {1, 1}, .unfairness = 1};
    self.stages =
        CUBE_NEW(scope, cs_stage, candidate.transfers.count * (size_t)__builtin_popcount(directions) + 1);
    cs_buckets by_channel = CS_BUCKET_BY(scope, candidate.transfers.at, candidate.transfers.count, channel,
                                         candidate.connections->count);
    if (directions & CS_BACKWARDS)
        add_streams(&self, by_channel, true);
    if (directions & CS_FORWARDS)
        add_streams(&self, by_channel, false);
    cs_release_buckets(scope, by_channel);
    if (candidate.connections->contended && self.streams.count)
        estimate_contention(&self);
    return self;
}

void cs_release_schedule(const cs_schedule *schedule)
{
    cube_release(schedule->candidate.connections->scope, schedule->streams.at);
    cube_release(schedule->candidate.connections->scope, schedule->stages);
    cs_release_buckets(schedule->candidate.connections->scope, schedule->sends);
    cs_release_buckets(schedule->candidate.connections->scope, schedule->receives);
    cs_release_candidate(&schedule->candidate);
}

/* The first of a stream's stages that the first segment reaches after a round. */
static uint32_t find_first_stage_after(const cs_stage *stages, uint32_t low, uint32_t high, uint32_t lag,
                                       int64_t round)
{
    if (low == high || (int64_t)stages[low].step * lag > round)
        return low;
    if ((int64_t)stages[high - 1].step * lag <= round)
        return high;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if ((int64_t)stages[middle].step * lag > round)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

cube_range cs_get_round_stages(const cs_schedule *schedule, const cs_stream *stream, cs_pipelining pipelining,
                               uint32_t round)
{
    uint32_t end =
        find_first_stage_after(schedule->stages, stream->first, stream->end, pipelining.lag, round);
    uint32_t first = find_first_stage_after(schedule->stages, stream->first, end, pipelining.lag,
                                            (int64_t)round - pipelining.segments);
    return (cube_range){first, end - first};
}

static void post_stream(const cs_schedule *self, cube_step *step, const cs_stream *stream, uint32_t round,
                        bool sends)
{
    const cs_candidate *candidate = &self->candidate;
    cube_range stages = cs_get_round_stages(self, stream, self->pipelining, round);
    if (!stages.count)
        return;
    const uint32_t *target_blocks = sends ? nullptr : candidate->target_blocks;
    cube_data data = cube_packets(0);
    for (const cs_stage *stage = self->stages + stages.first, *last = stage + stages.count; stage < last;
         stage++) {
        const cs_transfer *transfer = &candidate->transfers.at[stage->transfer];
        uint32_t first_part = (round - stage->step * self->pipelining.lag) * candidate->parts;
        for (uint32_t i = transfer->first_piece; i < transfer->first_piece + transfer->pieces; i++) {
            cs_piece piece = candidate->pieces.at[i];
            data = cube_join(data, cube_parts(step, target_blocks ? target_blocks[i] : piece.block,
                                              first_part + piece.part, piece.parts));
        }
    }
    if (sends)
        cube_send(step, stream->to, data);
    else if (stream->backwards && self->combines)
        cube_recv_combine(step, stream->from, data);
    else
        cube_recv(step, stream->from, data);
}

static void post_round(const cs_schedule *self, cube_step *step, uint32_t round)
{
    cube_rank rank = step->rank;
    for (uint32_t i = self->sends.first[rank]; i < self->sends.first[rank + 1]; i++)
        post_stream(self, step, &self->streams.at[self->sends.items[i]], round, true);
    for (uint32_t i = self->receives.first[rank];
         round + 1 >= self->pipelining.lag && i < self->receives.first[rank + 1]; i++)
        post_stream(self, step, &self->streams.at[self->receives.items[i]], round + 1 - self->pipelining.lag,
                    false);
    if (self->candidate.target_blocks && round == 0) { /* a transposition's own block */
        cube_data own = cube_block(step, self->candidate.connections->channels.vertices + rank);
        cube_copy(step, own, cube_block(step, rank));
    }
}

/* All ranks report to rank 0, or hear back from it. */
static void post_barrier(const cube_plan *plan, cube_step *step, bool reporting)
{
    cube_op_kind kind = (step->rank != 0) == reporting ? CUBE_SEND : CUBE_RECV;
    if (step->rank != 0)
        cube_post(step, kind, 0, step->tag, cube_packets(0));
    for (cube_rank other = 1; step->rank == 0 && other < plan->ranks; other++)
        cube_post(step, kind, other, step->tag, cube_packets(0));
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cs_schedule *self = plan->data;
    if (!self->pipelining.barriers)
        post_round(self, step, step->index);
    else if (step->index % 3 == 0)
        post_round(self, step, step->index / 3);
    else
        post_barrier(plan, step, step->index % 3 == 1);
}

double cs_count_messages(const cs_schedule *schedule, cs_pipelining pipelining)
{
    double count = 0;
    for (size_t s = 0; s < schedule->streams.count; s++)
        count += (schedule->streams.at[s].end - schedule->streams.at[s].first) * pipelining.lag +
                 pipelining.segments - 1;
    return count;
}

static void index_streams(cs_schedule *schedule)
{
    cube_scope *scope = schedule->candidate.connections->scope;
    cube_rank ranks = schedule->candidate.connections->channels.vertices;
    if (schedule->streams.count)
        qsort(schedule->streams.at, schedule->streams.count, sizeof(cs_stream), compare_send_order);
    schedule->sends = CS_BUCKET_BY(scope, schedule->streams.at, schedule->streams.count, from, ranks);
    schedule->receives = CS_BUCKET_BY(scope, schedule->streams.at, schedule->streams.count, to, ranks);
}

void cs_plan_schedule(cube_plan *plan, cs_schedule *schedule)
{
    if (!schedule->sends.first)
        index_streams(schedule);
    plan->data = schedule;
    plan->step = post_step;
    uint32_t rounds = CUBE_MAX(cs_count_rounds(schedule, schedule->pipelining),
                               schedule->candidate.target_blocks != nullptr);
    plan->steps = schedule->pipelining.barriers ? 3 * rounds - 2 : rounds;
    plan->parts = schedule->candidate.parts * schedule->pipelining.segments;
    plan->scratch = schedule->candidate.scratch;
    plan->out_of_place = schedule->candidate.target_blocks != nullptr;
    cube_job *job = schedule->candidate.connections->costs->job;
    if (job->goal.collective == CUBE_ALLREDUCE)
        cube_split(job, plan);
}
