/* A schedule: a candidate run as a pipeline. Each block is cut into segments, each of which goes through the
 * candidate's steps one round behind the one before. What a channel carries in a round is one message. */
#ifndef CS_SCHEDULE_H
#define CS_SCHEDULE_H

#include "synthesis/buckets.h"
#include "synthesis/candidate.h"

#include <cubesim/plan.h>

/* A candidate's transfers on one channel, run in one direction. */
typedef struct cs_stream {
    cube_rank from, to;
    uint32_t channel;    /* on which its messages travel */
    uint32_t first, end; /* in the schedule's `stages` */
    uint32_t send_order; /* among the streams of its sender */
    bool backwards;
} cs_stream;

/* A transfer's position in a stream. */
typedef struct cs_stage {
    uint32_t step, transfer;
    uint64_t parts_before; /* in all earlier stages */
} cs_stage;

typedef struct cs_pipelining {
    uint32_t segments;
    /* The rounds that a step takes. With more than one, a message has that long to arrive before anything
     * waits for it, which hides flight and the hops through switches. */
    uint32_t lag;
    /* Whether all ranks wait for each other between rounds. On links that are shared fairly, an early message
     * would otherwise slow the late ones that the round is waiting for. */
    bool barriers;
} cs_pipelining;

typedef struct cs_schedule {
    cs_candidate candidate;
    uint32_t steps; /* in all directions */
    bool combines;  /* on the way backwards */
    cs_pipelining pipelining;
    double unfairness; /* how many times longer than its busiest link fair sharing makes a round */
    bool contends;     /* streams share a busy link fairly */
    double work;
    CUBE_ARRAY(cs_stream) streams;
    cs_stage *stages;
    cs_buckets sends, receives; /* the streams of each rank */
} cs_schedule;

/* Takes over the candidate. It has one segment. */
cs_schedule cs_build_schedule(cs_candidate candidate, unsigned directions, bool combines);
void cs_release_schedule(const cs_schedule *schedule);

/* The stages of a stream that some segment is at in a round. */
cube_range cs_get_round_stages(const cs_schedule *schedule, const cs_stream *stream, cs_pipelining pipelining,
                               uint32_t round);

/* The blocks that some stages of one stream carry, in all segments. */
static inline double cs_count_blocks(const cs_schedule *schedule, cube_range stages)
{
    const cs_stage *first = &schedule->stages[stages.first];
    return (double)(first[stages.count].parts_before - first->parts_before) / schedule->candidate.parts;
}

static inline uint32_t cs_count_rounds(const cs_schedule *schedule, cs_pipelining pipelining)
{
    return schedule->steps * pipelining.lag + pipelining.segments - 1;
}

/* An upper bound. */
double cs_count_messages(const cs_schedule *schedule, cs_pipelining pipelining);

/* The plan keeps the schedule. */
void cs_plan_schedule(cube_plan *plan, cs_schedule *schedule);

#endif
