/* A message becomes visible when it arrives or, if its sender waits for it, when it is offered; but never
 * before one that was posted earlier and that the same receive could take. It is then listed under every
 * pattern that could ask for it. Once one of those items is taken, the others are stale, and are dropped when
 * next seen. */
#include "engine/rank_wildcards.h"
#include "util/map.h"

typedef struct pattern {
    uint32_t source, tag;
} pattern;

cs_wildcards cs_make_wildcards(cs_messages *messages)
{
    return (cs_wildcards){messages, CUBE_NEW(messages->scope, cs_table, messages->inbox.ranks)};
}

static size_t list_patterns(const cube_plan *plan, const cs_message *message, pattern out[4])
{
    size_t count = 0;
    for (int any_source = 0; any_source <= plan->any_source; any_source++)
        for (int any_tag = 0; any_tag <= plan->any_tag; any_tag++)
            out[count++] =
                (pattern){any_source ? CUBE_ANY : message->from, any_tag ? CUBE_ANY : message->tag};
    return count;
}

bool cs_is_stale(const cs_messages *messages, const cs_inbox_item *item)
{
    if (!messages->wildcards || item->kind != CS_RECORDED)
        return false;
    const cs_message *message = &messages->records.at[item->index];
    return !message->in_inbox || (uint32_t)message->serial != item->serial;
}

static cs_inbox_item *find_oldest(cs_messages *messages, cube_rank rank, pattern requested)
{
    for (;;) {
        cs_inbox_item *item = cs_find_item(&messages->inbox, rank, requested.source, requested.tag);
        if (!item || !cs_is_stale(messages, item))
            return item;
        cs_remove_item(&messages->inbox, rank, item);
    }
}

static void make_visible(cs_messages *messages, uint32_t id)
{
    cs_message *message = &messages->records.at[id];
    cube_rank rank = message->to;
    pattern patterns[4];
    size_t count = list_patterns(messages->setup.plan, message, patterns);
    cs_inbox_item *best = nullptr;
    for (size_t i = 0; i < count; i++) {
        cs_inbox_item *item = find_oldest(messages, rank, patterns[i]);
        if (item && item->kind == CS_RECEIVE && (!best || (int32_t)(item->serial - best->serial) < 0))
            best = item;
    }
    if (best) {
        cs_bind_receive(messages, id, best->index, best->packets, best->token);
        cs_remove_item(&messages->inbox, rank, best);
        return;
    }
    message->in_inbox = true;
    messages->unmatched_ready_sends += messages->setup.ready;
    for (size_t i = 0; i < count; i++)
        cs_enqueue_message(messages, id, messages->records.at[id].to, patterns[i].source, patterns[i].tag);
}

/* Messages with one key keep their order. Where some sends are buffered and some are not, an offer waits for
 * its sender's earlier messages of any tag in its stream. */
static uint64_t get_channel_key(const cs_messages *messages, const cs_message *message)
{
    uint64_t limit = messages->setup.buffered_below;
    bool by_tag = !messages->setup.plan->any_tag && (limit == 0 || limit == UINT64_MAX);
    return cs_pair(by_tag ? message->tag : message->stream, message->from);
}

void cs_offer_to_wildcards(cs_wildcards *wildcards, uint32_t id)
{
    cs_messages *messages = wildcards->messages;
    cs_message *message = &messages->records.at[id];
    cs_table *table = &wildcards->last_hidden[message->to];
    uint64_t key = get_channel_key(messages, message);
    const cs_slot *earlier = cs_table_find(&wildcards->pool, *table, key);
    message->behind = earlier != nullptr;
    message->due = message->sender != CUBE_NONE;
    if (earlier)
        messages->records.at[earlier->value].successor = id;
    if (message->due && !message->behind)
        make_visible(messages, id);
    else
        *cs_table_at(messages->scope, &wildcards->pool, table, key) = id;
}

void cs_handle_wildcard_arrival(cs_wildcards *wildcards, uint32_t id)
{
    cs_messages *messages = wildcards->messages;
    cs_message *message = &messages->records.at[id];
    message->due = true;
    while (message->due && !message->behind) {
        uint32_t successor = message->successor;
        if (!successor) {
            cs_table *table = &wildcards->last_hidden[message->to];
            cs_table_remove(&wildcards->pool, table,
                            cs_table_probe(&wildcards->pool, *table, get_channel_key(messages, message)));
        }
        make_visible(messages, id);
        if (!successor)
            return;
        message = &messages->records.at[id = successor];
        message->behind = false;
    }
}

void cs_match_wildcard_receive(cs_wildcards *wildcards, uint32_t lane, cube_rank rank, const cube_op *op)
{
    cs_messages *messages = wildcards->messages;
    cs_inbox_item *item = find_oldest(messages, rank, (pattern){op->peer, op->tag});
    if (!item || item->kind == CS_RECEIVE) {
        cs_enqueue_receive(messages, lane, rank, op, false);
        return;
    }
    messages->unmatched_ready_sends -= messages->setup.ready;
    cs_bind_receive(messages, item->index, lane, op->data.packets, op->token);
    cs_remove_item(&messages->inbox, rank, item);
}
