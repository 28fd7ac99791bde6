/* Posting sends and receives, and exchanging messages with the transport. */
#ifndef CS_RANK_POSTING_H
#define CS_RANK_POSTING_H

#include "engine/event_order.h"
#include "engine/rank_matching.h"
#include "engine/rank_wildcards.h"

/* The transport gets messages in batches of about this size, which amortises the call and gives prefetches
 * time to complete. No result depends on it, as each message arrives after this instant. */
constexpr size_t CS_BATCH_SIZE = CS_MAX_BATCH_SIZE / 2;

typedef struct cs_posting {
    cs_messages messages;
    cs_wildcards wildcards;
    cs_ticks *sender_free_times; /* with overhead: when each rank can begin on its next message */
    cs_sorter sorter;
} cs_posting;

void cs_init_posting(cs_posting *posting, const cs_ranks_setup *setup);

void cs_post_recorded(cs_posting *posting, uint32_t lane, cube_rank from, const cube_op *op,
                      bool waits_for_send);

/* Gives the outbox to the transport. */
void cs_flush_outbox(cs_posting *posting);

void cs_handle_notices(cs_posting *posting);

/* Handles the events CS_ARRIVAL and CS_SEND_READY that are due. */
void cs_handle_message_events(cs_posting *posting);

/* Returns a send's `waiting_lane`. If there is one, the send is a pending operation of that lane. */
CS_INLINE uint32_t cs_await_send(cs_messages *messages, uint32_t lane, bool is_awaited)
{
    if (!is_awaited)
        return CUBE_NONE;
    messages->lanes.at[lane].pending++;
    messages->setup.transport->has_waiting_lanes = true;
    return lane;
}

/* With `waits_for_send`, the lane's step lasts until the message has left its sender. */
CS_INLINE void cs_post_send(cs_posting *posting, uint32_t lane, cube_rank from, const cube_op *op,
                            bool waits_for_send, bool plain)
{
    cs_messages *messages = &posting->messages;
    if (!plain && messages->recorded) {
        cs_post_recorded(posting, lane, from, op, waits_for_send);
        return;
    }
    cs_send_request *request = CUBE_APPEND(messages->scope, messages->outbox);
    request->from = from;
    request->to = op->peer;
    request->packets = op->data.packets;
    request->serial = messages->sends++;
    request->token = plain ? 0 : op->token;
    request->stream = plain ? 0 : cs_get_stream(messages, lane, from);
    request->waiting_lane = cs_await_send(messages, lane, waits_for_send && from != op->peer);
    request->tag = op->tag;
    if (plain || op->peer < messages->inbox.ranks)
        __builtin_prefetch(&messages->inbox.items.at[op->peer]);
    if (CS_RARELY(from == op->peer)) {
        request->arrival = messages->setup.queue->now;
        cs_match_requests(messages, request, 1);
        messages->outbox.count--;
    }
}

CS_INLINE void cs_post_receive(cs_posting *posting, uint32_t lane, cube_rank rank, const cube_op *op,
                               bool plain)
{
    cs_messages *messages = &posting->messages;
    messages->receives++;
    messages->lanes.at[lane].pending++;
    if (!plain && messages->wildcards)
        cs_match_wildcard_receive(&posting->wildcards, lane, rank, op);
    else
        cs_match_receive(messages, lane, rank, op, plain);
}

#endif
