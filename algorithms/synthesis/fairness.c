#include "synthesis/fairness.h"
#include "engine/max_min_solver.h"

#include <math.h>
#include <string.h>

/* Rates are solved at most this many times in the time of the busiest link. */
constexpr double MAX_SOLVES = 128;

/* A channel that still has blocks to send. */
typedef struct active_channel {
    uint32_t channel, flow;
    double remaining_blocks;
} active_channel;

typedef struct forecast {
    cs_max_min_solver solver; /* a link is a resource of capacity 1: all of its time */
    active_channel *active;
    uint32_t active_count;
    double work;
} forecast;

/* Activates a flow for each channel that has blocks, and returns the time of the busiest link. */
static double activate_channels(forecast *self, const cs_connections *connections, const double *blocks)
{
    cube_scope *scope = connections->scope;
    const cube_channels *channels = &connections->channels;
    struct link_load {
        uint32_t resource;
        double time;
    } *links = CUBE_NEW(scope, struct link_load, channels->links);
    CUBE_ARRAY(cs_resource_usage) usages = {};
    double max_time = 0;
    for (uint32_t channel = 0; channel < connections->count; channel++) {
        if (blocks[channel] <= 0)
            continue;
        usages.count = 0;
        CUBE_EACH_USE (use, channels, channel) {
            struct link_load *link = &links[use->link];
            double share = use->share * channels->block_time[use->link];
            if (share <= 0)
                continue;
            if (!link->resource)
                link->resource = cs_add_resource(&self->solver, 1);
            *CUBE_APPEND(scope, usages) = cs_use_resource(&self->solver, link->resource, share);
            link->time += blocks[channel] * share;
            max_time = fmax(max_time, link->time);
        }
        if (usages.count)
            self->active[self->active_count++] = (active_channel){
                channel, cs_add_flow(&self->solver, usages.at, (uint32_t)usages.count), blocks[channel]};
        self->work += 3 * (double)usages.count;
    }
    for (uint32_t i = 0; i < self->active_count; i++)
        cs_activate_flow(&self->solver, self->active[i].flow);
    cube_release(scope, usages.at);
    cube_release(scope, links);
    return max_time;
}

/* Advances to the next end of a channel, or by `min_duration` if that is later, and returns the new time. */
static double advance_time(forecast *self, double now, double min_duration, double *ends)
{
    cs_max_min_solver *solver = &self->solver;
    self->work += 3 * (double)(cs_solve_rates(solver) + self->active_count);
    cube_poll(solver->scope, 0);
    double duration = INFINITY;
    for (const active_channel *item = self->active; item < self->active + self->active_count; item++)
        duration = fmin(duration, item->remaining_blocks / cs_get_flow_rate(solver, item->flow));
    duration = fmax(duration, min_duration) * (1 + 1e-9);
    for (uint32_t i = self->active_count; i-- > 0;) {
        active_channel *item = &self->active[i];
        double rate = cs_get_flow_rate(solver, item->flow);
        ends[item->channel] = now + item->remaining_blocks / rate;
        item->remaining_blocks -= duration * rate;
        if (item->remaining_blocks <= 0) {
            cs_deactivate_flow(solver, item->flow);
            *item = self->active[--self->active_count];
        }
    }
    return now + duration;
}

double cs_forecast_fair_ends(const cs_connections *connections, const double *blocks, double *ends,
                             double *work)
{
    cube_scope *scope = connections->scope;
    forecast *self = CUBE_NEW(scope, forecast, 1);
    self->solver.scope = scope;
    self->active = CUBE_NEW(scope, active_channel, connections->count);
    memset(ends, 0, connections->count * sizeof *ends);
    double congestion = activate_channels(self, connections, blocks);
    for (double now = 0; self->active_count;)
        now = advance_time(self, now, fmax(congestion, now) / MAX_SOLVES, ends);
    double max_end = 0;
    for (uint32_t channel = 0; channel < connections->count; channel++)
        max_end = fmax(max_end, ends[channel]);
    cube_release(scope, self->active);
    cs_release_solver(&self->solver);
    *work += self->work;
    cube_release(scope, self);
    return max_end;
}

void cs_apply_fair_sharing(const cs_connections *connections, cube_loads *loads, double *block_time)
{
    if (!connections->contended)
        return;
    double *busy = loads->busy + connections->channels.links;
    double *own_time = block_time + connections->channels.links;
    double *blocks = CUBE_NEW(connections->scope, double, 2 * (size_t)connections->count);
    double *ends = blocks + connections->count;
    /* An idle channel gets a negligible load, which measures its initial rate. */
    for (uint32_t c = 0; c < connections->count; c++)
        blocks[c] = fmax(own_time[c] > 0 ? busy[c] / own_time[c] : 0, 1e-6 / loads->parts);
    cs_forecast_fair_ends(connections, blocks, ends, &loads->work);
    for (uint32_t c = 0; c < connections->count; c++) {
        own_time[c] = ends[c] / blocks[c];
        busy[c] = ends[c];
    }
    cube_release(connections->scope, blocks);
}
