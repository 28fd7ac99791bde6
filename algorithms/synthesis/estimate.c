/* Estimates a schedule round by round. That is exact where each channel has a link to itself and sends are
 * buffered. Messages that share a link in a round are all taken to end with the last of them. */
#include "synthesis/estimate.h"

#include <math.h>
#include <string.h>

/* A full pipeline is followed for so many rounds; the rest are taken to be like the later half of those. */
static constexpr uint32_t STEADY_ROUNDS = 8;

typedef struct estimator {
    const cube_job *job;
    const cs_schedule *schedule;
    const cs_connections *connections;
    cs_pipelining pipelining;     /* as far as it is followed */
    uint32_t segments;            /* in truth */
    double *ready;                /* for each rank: when it begins the round */
    double *arrivals, *combining; /* for each of the last `lag` rounds and each rank */
    double *link_free, *channel_free;
    double *blocks; /* for each stream: in its message of the round; negative if it has none */
    double end;
} estimator;

static void model_send(estimator *self, const cs_stream *stream, double blocks)
{
    const cs_connections *connections = self->connections;
    const cube_channels *channels = &connections->channels;
    const cs_timing *timing = &connections->timings[stream->channel];
    double start = self->ready[stream->from] += connections->costs->overhead;
    if (!cube_is_buffered(self->job, (uint64_t)(blocks * connections->costs->packets)))
        start = fmax(start, self->ready[stream->to]);
    if (connections->flows)
        start = fmax(start + timing->whole.beta, self->channel_free[stream->channel] + timing->largest_beta);
    CUBE_EACH_USE (use, channels, stream->channel)
        self->link_free[use->link] = CUBE_MAX(self->link_free[use->link], start) +
                                     connections->startups[use->link] +
                                     blocks * use->share * channels->block_time[use->link];
}

static void model_arrival(estimator *self, const cs_stream *stream, double blocks, size_t row)
{
    const cs_connections *connections = self->connections;
    const cube_channels *channels = &connections->channels;
    const cs_timing *timing = &connections->timings[stream->channel];
    double packets = blocks * connections->costs->packets;
    double time = 0;
    CUBE_EACH_USE (use, channels, stream->channel)
        time = CUBE_MAX(time, self->link_free[use->link]);
    self->channel_free[stream->channel] = time;
    time += timing->whole.flight + packets * timing->other_mu;
    if (!connections->flows)
        time += timing->whole.beta - timing->largest_beta;
    self->arrivals[row + stream->to] = CUBE_MAX(self->arrivals[row + stream->to], time);
    if (!cube_is_buffered(self->job, (uint64_t)packets))
        self->arrivals[row + stream->from] = CUBE_MAX(self->arrivals[row + stream->from], time);
    if (stream->backwards && self->schedule->combines)
        self->combining[row + stream->to] += packets * connections->costs->gamma;
}

static void run_round(estimator *self, uint32_t round)
{
    const cs_schedule *schedule = self->schedule;
    size_t k = self->connections->channels.vertices;
    double packets = self->connections->costs->packets;
    for (size_t s = 0; s < schedule->streams.count; s++) {
        cube_range stages = cs_get_round_stages(schedule, &schedule->streams.at[s], self->pipelining, round);
        self->blocks[s] = -1;
        if (!stages.count)
            continue;
        self->blocks[s] = cs_count_blocks(schedule, stages) / self->segments;
        if (self->segments > 1)
            self->blocks[s] = ceil(self->blocks[s] * packets * (1 - 1e-12)) / packets;
        model_send(self, &schedule->streams.at[s], self->blocks[s] * schedule->unfairness);
    }
    for (size_t s = 0; s < schedule->streams.count; s++)
        if (self->blocks[s] >= 0)
            model_arrival(self, &schedule->streams.at[s], self->blocks[s], round % self->pipelining.lag * k);
    for (size_t rank = 0, row = (round + 1) % self->pipelining.lag * k; rank < k; rank++) {
        self->ready[rank] =
            CUBE_MAX(self->ready[rank], self->arrivals[row + rank]) + self->combining[row + rank];
        self->combining[row + rank] = 0;
        self->end = CUBE_MAX(self->end, self->ready[rank]);
    }
    for (size_t rank = 0; self->pipelining.barriers && rank < k; rank++)
        self->ready[rank] = self->end + self->connections->barrier_time;
}

/* The busiest link's time: for all packets, and for one round of a full pipeline. */
static void sum_link_loads(const estimator *self, double *congestion, double *period)
{
    const cs_schedule *schedule = self->schedule;
    const cube_channels *channels = &self->connections->channels;
    double *packets = CUBE_NEW(self->job->scope, double, 2 * (size_t)channels->links);
    double *startups = packets + channels->links;
    for (size_t s = 0; s < schedule->streams.count; s++) {
        const cs_stream *stream = &schedule->streams.at[s];
        double blocks = cs_count_blocks(schedule, (cube_range){stream->first, stream->end - stream->first}) *
                        schedule->unfairness;
        CUBE_EACH_USE (use, channels, stream->channel) {
            packets[use->link] += blocks * use->share * channels->block_time[use->link];
            startups[use->link] += self->connections->startups[use->link];
        }
    }
    for (uint32_t link = 0; link < channels->links; link++) {
        *congestion = fmax(*congestion, packets[link]);
        *period = fmax(*period, startups[link] + packets[link] / self->pipelining.segments);
    }
    cube_release(self->job->scope, packets);
}

/* Fair sharing has been worked out for a full pipeline's round only. The rounds that fill and empty it are
 * taken to last half as long. */
static double estimate_contended_time(const cs_schedule *schedule, cs_pipelining pipelining,
                                      double congestion)
{
    double time = congestion * (1 + 0.5 * (schedule->steps - 1) * pipelining.lag / pipelining.segments);
    uint32_t rounds = cs_count_rounds(schedule, pipelining);
    const cs_connections *connections = schedule->candidate.connections;
    if (pipelining.barriers)
        return time + rounds * connections->costs->min_costs.beta + (rounds - 1) * connections->barrier_time;
    return time;
}

cs_estimate cs_estimate_time(const cs_schedule *schedule, cs_pipelining pipelining)
{
    const cs_connections *connections = schedule->candidate.connections;
    const cube_job *job = connections->costs->job;
    size_t k = connections->channels.vertices;
    estimator self = {job, schedule, connections, pipelining, pipelining.segments};
    self.ready = CUBE_NEW(job->scope, double,
                          k * (1 + 2 * pipelining.lag) + connections->channels.links + connections->count +
                              schedule->streams.count);
    self.arrivals = self.ready + k;
    self.combining = self.arrivals + k * pipelining.lag;
    self.link_free = self.combining + k * pipelining.lag;
    self.channel_free = self.link_free + connections->channels.links;
    self.blocks = self.channel_free + connections->count;

    cs_estimate estimate = {};
    double period = 0;
    sum_link_loads(&self, &estimate.congestion, &period);
    uint32_t window = STEADY_ROUNDS / 2 * pipelining.lag;
    self.pipelining.segments = CUBE_MIN(pipelining.segments, schedule->steps * pipelining.lag + 2 * window);
    uint32_t rounds = cs_count_rounds(schedule, self.pipelining);
    double earlier = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        cube_poll(job->scope, 0);
        run_round(&self, round);
        if (round + 1 + window == self.pipelining.segments)
            earlier = self.end;
        if (round + 1 == self.pipelining.segments)
            period = fmax(period, (self.end - earlier) / window);
    }
    estimate.time = self.end + (pipelining.segments - self.pipelining.segments) * period;
    if (schedule->contends)
        estimate.time =
            fmax(estimate.time, estimate_contended_time(schedule, pipelining, estimate.congestion));
    estimate.work = (double)rounds * (double)schedule->streams.count *
                    (4 + (double)connections->channels.use_count / fmax(connections->count, 1));
    cube_release(job->scope, self.ready);
    return estimate;
}
