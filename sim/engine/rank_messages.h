/* Messages from their posting until they have both arrived and met their receives.
 *
 * In most runs every send is buffered and starts as it is posted, and its item in the inbox says all that
 * there is to know. In the others (sends that wait, wildcards, overhead), each message has a record. */
#ifndef CS_RANK_MESSAGES_H
#define CS_RANK_MESSAGES_H

#include "engine/rank_inbox.h"
#include "engine/rank_lanes.h"
#include "engine/rank_setup.h"

typedef struct cs_message {
    uint64_t packets, serial;
    cs_ticks posted, arrival; /* the arrival may be CS_UNKNOWN */
    cube_rank from, to;
    uint32_t tag, token, stream;
    uint32_t sender;       /* the lane that waits for its arrival, or CUBE_NONE */
    uint32_t waiting_lane; /* see cs_send_request */
    uint32_t receiver;     /* the lane that it has been matched with, or CUBE_NONE */
    bool awaits_match;     /* it starts only once it is matched */
    /* For wildcards: */
    bool in_inbox;      /* it is in the inbox */
    bool behind;        /* an earlier message that it may not overtake is not visible yet */
    bool due;           /* but for that, it would be visible */
    uint32_t successor; /* the message that is behind it, or 0 */
} cs_message;

/* What a cs_arrival_notice updates. */
typedef struct cs_arrival_target {
    enum { CS_TARGET_LANE, CS_TARGET_ITEM, CS_TARGET_RECORD } kind;
    uint32_t index;
} cs_arrival_target;

typedef struct cs_messages {
    cs_ranks_setup setup;
    cube_scope *scope;
    cs_lanes lanes;
    cs_inbox inbox;
    bool wildcards, recorded, plain;
    CS_SLAB(cs_message) records;
    CUBE_ARRAY(cs_send_request) outbox; /* not yet given to the transport */
    cs_arrival_target *arrival_targets; /* by the transport's handles */
    size_t arrival_target_capacity;
    uint64_t sends, receives;       /* posted so far */
    uint64_t unmatched_ready_sends; /* ready sends without a matching receive */
    cs_ticks last_arrival;          /* of the messages that need no receive */
    double latency_sum;             /* of the same messages, in ticks */
} cs_messages;

void cs_init_messages(cs_messages *messages, const cs_ranks_setup *setup);

/* Whether only one period of the plan's ranks is simulated. */
CS_INLINE bool cs_is_reduced(const cs_messages *messages)
{
    return messages->setup.rank_count < messages->setup.plan->ranks;
}

typedef struct cs_rank_pair {
    cube_rank from, to;
} cs_rank_pair;

/* The ends of the copy of a message whose receiver is simulated. */
CS_INLINE cs_rank_pair cs_get_received_copy(const cs_messages *messages, cube_rank from, cube_rank to,
                                            bool plain)
{
    const cs_ranks_setup *setup = &messages->setup;
    if (plain || to < setup->rank_count)
        return (cs_rank_pair){from, to};
    cube_rank receiver = to % setup->rank_count;
    return (cs_rank_pair){from + setup->plan->ranks - (to - receiver), receiver};
}

CS_INLINE uint32_t cs_get_stream(const cs_messages *messages, uint32_t lane, cube_rank rank)
{
    const uint32_t *stream_of_lane = messages->setup.stream_of_lane;
    return stream_of_lane ? stream_of_lane[lane - cs_get_first_lane(&messages->lanes, rank)] : 0;
}

/* Queues a recorded message for the transport. */
void cs_start_send(cs_messages *messages, uint32_t message);

/* Gives a recorded message its receive, which is pending in `lane`. */
void cs_bind_receive(cs_messages *messages, uint32_t message, uint32_t lane, uint64_t expected,
                     uint32_t token);

/* A recorded message's arrival has become known. */
void cs_set_arrival(cs_messages *messages, uint32_t message, cs_ticks arrival);

void cs_report_size_mismatch(const cs_messages *messages, cube_rank from, cube_rank to, uint64_t sent,
                             uint64_t expected);

/* Checks the sizes of a matched send and receive, and notifies the observer. */
CS_INLINE void cs_check_match(const cs_messages *messages, cube_rank from, cube_rank to, uint64_t sent,
                              uint64_t expected, uint32_t send_token, uint32_t receive_token, bool plain)
{
    cs_observer *observer = messages->setup.observer;
    if (CS_RARELY(sent != expected))
        cs_report_size_mismatch(messages, from, to, sent, expected);
    if (!plain && observer)
        observer->matched(observer, send_token, receive_token);
}

/* Puts a receive that has no message yet in the inbox. */
CS_INLINE void cs_enqueue_receive(cs_messages *messages, uint32_t lane, cube_rank rank, const cube_op *op,
                                  bool plain)
{
    cs_inbox_item *item = cs_add_item(&messages->inbox, rank, op->peer, op->tag);
    item->kind = CS_RECEIVE;
    item->index = lane;
    item->packets = op->data.packets;
    if (!plain) {
        item->serial = (uint32_t)messages->receives;
        item->token = op->token;
    }
}

/* Puts a recorded message that has no receive yet in the inbox of `receiver`, under a source and a tag. */
void cs_enqueue_message(cs_messages *messages, uint32_t message, cube_rank receiver, uint32_t source,
                        uint32_t tag);

CS_INLINE void cs_set_arrival_target(cs_messages *messages, uint32_t handle, cs_arrival_target target)
{
    if (handle >= messages->arrival_target_capacity)
        messages->arrival_targets =
            cube_grow(messages->scope, messages->arrival_targets, &messages->arrival_target_capacity,
                      (size_t)handle + 1, sizeof target);
    messages->arrival_targets[handle] = target;
}

#endif
