#include "engine/rank_matching.h"

/* Whether an inbox's tables have outgrown the cache. */
static bool is_large(const cs_inbox *inbox)
{
    constexpr unsigned CACHED_ITEMS = 1 << 14;
    return inbox->items.count >= inbox->ranks + CACHED_ITEMS;
}

void cs_match_recorded(cs_messages *messages, uint32_t id)
{
    const cs_message *message = &messages->records.at[id];
    cs_rank_pair ends = cs_get_received_copy(messages, message->from, message->to, false);
    cs_inbox_item *item = cs_find_item(&messages->inbox, ends.to, ends.from, message->tag);
    if (item && item->kind == CS_RECEIVE) {
        cs_bind_receive(messages, id, item->index, item->packets, item->token);
        cs_remove_item(&messages->inbox, ends.to, item);
    } else {
        cs_enqueue_message(messages, id, ends.to, ends.from, message->tag);
        messages->unmatched_ready_sends += messages->setup.ready;
    }
}

CS_INLINE void match_request(cs_messages *messages, const cs_send_request *sent, bool plain)
{
    bool timed = sent->arrival != CS_UNKNOWN;
    cs_rank_pair ends = cs_get_received_copy(messages, sent->from, sent->to, plain);
    cs_inbox_item *item = cs_find_item(&messages->inbox, ends.to, ends.from, sent->tag);
    if (item && item->kind == CS_RECEIVE) {
        cs_check_match(messages, sent->from, sent->to, sent->packets, item->packets, sent->token, item->token,
                       plain);
        if (timed)
            cs_complete_receive(&messages->lanes, item->index, sent->arrival, plain);
        else
            cs_set_arrival_target(messages, sent->handle, (cs_arrival_target){CS_TARGET_LANE, item->index});
        cs_remove_item(&messages->inbox, ends.to, item);
        return;
    }
    item = cs_add_item(&messages->inbox, ends.to, ends.from, sent->tag);
    item->kind = timed ? CS_TIMED : CS_IN_FLIGHT;
    item->packets = sent->packets;
    if (!plain)
        item->token = sent->token;
    if (timed) {
        item->arrival = sent->arrival;
    } else {
        item->index = sent->handle;
        cs_set_arrival_target(messages, sent->handle,
                              (cs_arrival_target){CS_TARGET_ITEM, cs_get_item_index(&messages->inbox, item)});
    }
}

/* A lookup misses the cache at the bucket and then at the item. Prefetching each of them for a whole batch
 * overlaps the misses. */
CS_INLINE void prefetch_queues(const cs_inbox *inbox, const cs_send_request *requests, size_t count)
{
    const uint32_t *buckets[CS_MAX_BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        buckets[i] = cs_peek_bucket(inbox, requests[i].to, requests[i].from, requests[i].tag);
        __builtin_prefetch(buckets[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (buckets[i])
            __builtin_prefetch(&inbox->items.at[*buckets[i]]);
}

void cs_prefetch_recorded(const cs_messages *messages, const uint32_t *ids, size_t count)
{
    if (!is_large(&messages->inbox) || cs_is_reduced(messages))
        return;
    cs_send_request requests[CS_MAX_BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        const cs_message *message = &messages->records.at[ids[i]];
        requests[i].from = message->from;
        requests[i].to = message->to;
        requests[i].tag = message->tag;
        __builtin_prefetch(&messages->inbox.items.at[message->to]);
    }
    prefetch_queues(&messages->inbox, requests, count);
}

void cs_prefetch_receives(const cs_inbox *inbox, cube_rank rank, const cube_op *ops, size_t count)
{
    cs_inbox_table table = inbox->tables[rank];
    if (!is_large(inbox) || !table.buckets)
        return;
    /* One rank's buckets are few, so only its items need prefetching. */
    for (const cube_op *op = ops; op < ops + count; op++)
        if (cube_is_receive(op->kind))
            __builtin_prefetch(&inbox->items.at[*cs_get_bucket(inbox, table, op->peer, op->tag)]);
}

void cs_match_requests(cs_messages *messages, const cs_send_request *requests, size_t count)
{
    const cs_inbox *inbox = &messages->inbox;
    if (is_large(inbox) && !cs_is_reduced(messages))
        prefetch_queues(inbox, requests, count);
    if (messages->plain)
        for (size_t i = 0; i < count; i++)
            match_request(messages, &requests[i], true);
    else
        for (size_t i = 0; i < count; i++)
            match_request(messages, &requests[i], false);
}
