/* Matching without wildcards. The pairs then follow from the order of posting alone, so they are made without
 * waiting for any message to arrive. */
#ifndef CS_RANK_MATCHING_H
#define CS_RANK_MATCHING_H

#include "engine/rank_messages.h"

/* The maximum `count` for cs_match_requests. */
constexpr size_t CS_MAX_BATCH_SIZE = 128;

/* Matches a recorded message, or adds it to the inbox. */
void cs_match_recorded(cs_messages *messages, uint32_t message);

/* Likewise for messages without records, after the transport's `send`. */
void cs_match_requests(cs_messages *messages, const cs_send_request *requests, size_t count);

/* Prefetches what cs_match_recorded will read for at most CS_MAX_BATCH_SIZE records. */
void cs_prefetch_recorded(const cs_messages *messages, const uint32_t *ids, size_t count);

/* Prefetches the messages that some of a step's receives will find. */
void cs_prefetch_receives(const cs_inbox *inbox, cube_rank rank, const cube_op *ops, size_t count);

/* Matches a receive, which is pending in its lane, or adds it to the inbox. */
CS_INLINE void cs_match_receive(cs_messages *messages, uint32_t lane, cube_rank rank, const cube_op *op,
                                bool plain)
{
    cs_inbox_item *item = cs_find_item(&messages->inbox, rank, op->peer, op->tag);
    if (!item || item->kind == CS_RECEIVE) {
        cs_enqueue_receive(messages, lane, rank, op, plain);
        return;
    }
    if (!plain && item->kind == CS_RECORDED) {
        messages->unmatched_ready_sends -= messages->setup.ready;
        cs_bind_receive(messages, item->index, lane, op->data.packets, op->token);
    } else {
        cs_check_match(messages, op->peer, rank, item->packets, op->data.packets, item->token, op->token,
                       plain);
        if (item->kind == CS_TIMED)
            cs_complete_receive(&messages->lanes, lane, item->arrival, plain);
        else
            messages->arrival_targets[item->index] = (cs_arrival_target){CS_TARGET_LANE, lane};
    }
    cs_remove_item(&messages->inbox, rank, item);
}

#endif
