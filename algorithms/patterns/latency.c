#include "patterns/latency.h"

#include <cubesim/network.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

double cs_get_nominal_mu(const cube_job *job)
{
    double network_min = cube_cheapest_link(job).mu; /* it may be that of a link between switches */
    double min_mu = INFINITY;
    cube_node *neighbours = CUBE_NEW(job->scope, cube_node, cube_most_neighbours(job->graph));
    for (cube_rank rank = 0; rank < job->goal.ranks && min_mu > network_min; rank++) {
        cube_node node = cube_node_of(job, rank);
        uint32_t count = cube_vertex_neighbours(job, node, neighbours);
        for (uint32_t i = 0; i < count; i++)
            min_mu = fmin(min_mu, cube_vertex_link(job, node, neighbours[i]).mu);
    }
    cube_release(job->scope, neighbours);
    /* A single node has no link. Protocols are offered the same traffic, whatever they make of the links. */
    return (isfinite(min_mu) ? min_mu : job->mu) * job->efficiency;
}

static uint64_t get_digest(cube_rank from, cube_rank to, uint64_t packets)
{
    return cube_digest((uint64_t)from << 32 | to, &packets, sizeof packets);
}

void cs_post_measured(cs_latencies *latencies, cube_step *step, cube_rank to, uint64_t packets)
{
    if (to == step->rank)
        return;
    cube_send(step, to, cube_packets(packets));
    latencies->posted++;
    latencies->balance += get_digest(step->rank, to, packets);
}

static int compare_descending(const void *left, const void *right)
{
    return CUBE_COMPARE(*(const double *)right, *(const double *)left);
}

static void sort_longest(cs_latencies *self)
{
    qsort(self->longest, self->count, sizeof(double), compare_descending);
}

static void record_arrival(const cube_plan *plan, const cube_arrival *arrival)
{
    cs_latencies *self = plan->data;
    self->arrived++;
    self->balance -= get_digest(arrival->from, arrival->to, arrival->packets);
    self->sum += arrival->latency;
    self->packets += (double)arrival->packets;
    self->last_arrival = CUBE_MAX(self->last_arrival, arrival->time);
    if (arrival->latency <= self->floor)
        return;
    self->longest[self->count++] = arrival->latency;
    if (self->count == 2 * self->kept) {
        sort_longest(self);
        self->count = self->kept;
        self->floor = self->longest[self->kept - 1];
    }
}

static cube_answer finish_run(const cube_plan *plan)
{
    cs_latencies *self = plan->data;
    if (self->arrived != self->posted || self->balance)
        cube_fail(self->job->scope, CUBE_WRONG_DATA,
                  "the %" PRIu64 " messages that arrived are not the %" PRIu64 " that were posted",
                  self->arrived, self->posted);
    if (!self->arrived)
        return (cube_answer){.sequential_time = NAN, .latency = NAN, .latency_p99 = NAN};
    sort_longest(self);
    size_t longer = (size_t)(self->arrived / 100); /* so many messages may take longer than the percentile */
    return (cube_answer){
        .sequential_time = NAN,
        .latency = (double)(self->sum / self->arrived),
        .latency_p99 = self->longest[CUBE_MIN(longer, self->count - 1)],
        .throughput = self->packets * cs_get_nominal_mu(self->job) / plan->ranks / self->last_arrival,
    };
}

void cs_reset_latencies(cs_latencies *latencies)
{
    *latencies = (cs_latencies){
        .job = latencies->job, .longest = latencies->longest, .kept = latencies->kept, .floor = -1};
}

void cs_measure_latencies(cube_job *job, cube_plan *plan, double messages)
{
    cs_latencies *self = plan->data;
    self->job = job;
    self->kept = (size_t)(messages / 100) + 64;
    self->longest = CUBE_NEW(job->scope, double, 2 * self->kept);
    plan->steps = CUBE_UNTIL_END;
    plan->arrived = record_arrival;
    plan->finish = finish_run;
}
