#include "engine/rank_posting.h"

void cs_init_posting(cs_posting *posting, const cs_ranks_setup *setup)
{
    cs_messages *messages = &posting->messages;
    cs_init_messages(messages, setup);
    posting->sorter.scope = messages->scope;
    if (messages->wildcards)
        posting->wildcards = cs_make_wildcards(messages);
    if (setup->overheads)
        posting->sender_free_times = CUBE_NEW(messages->scope, cs_ticks, setup->rank_count);
}

/* After a message's overhead: makes it available for matching, and starts it unless it awaits that. */
static void offer_message(cs_posting *posting, uint32_t id)
{
    cs_messages *messages = &posting->messages;
    bool awaits_match = messages->records.at[id].awaits_match;
    if (messages->wildcards)
        cs_offer_to_wildcards(&posting->wildcards, id);
    else if (!messages->setup.plan->arrived)
        cs_match_recorded(messages, id);
    if (!awaits_match)
        cs_start_send(messages, id);
}

void cs_post_recorded(cs_posting *posting, uint32_t lane, cube_rank from, const cube_op *op,
                      bool waits_for_send)
{
    cs_messages *messages = &posting->messages;
    const cs_ranks_setup *setup = &messages->setup;
    cs_event_queue *queue = setup->queue;
    cs_lane *sender = &messages->lanes.at[lane];
    bool one_sided = setup->plan->arrived != nullptr;
    bool synchronous = op->data.packets >= setup->buffered_below && !one_sided;
    uint32_t stream = cs_get_stream(messages, lane, from);
    uint32_t id = CS_SLAB_ALLOCATE(messages->scope, messages->records);
    messages->records.at[id] = (cs_message){
        .packets = op->data.packets,
        .serial = messages->sends++,
        .posted = queue->now,
        .arrival = CS_UNKNOWN,
        .from = from,
        .to = op->peer,
        .tag = op->tag,
        .token = op->token,
        .stream = stream,
        .sender = synchronous ? lane : CUBE_NONE,
        .waiting_lane = cs_await_send(messages, lane, waits_for_send && !synchronous && from != op->peer),
        .receiver = CUBE_NONE,
        .awaits_match = synchronous && !setup->ready,
    };
    sender->pending += synchronous;
    if (!setup->overheads || from == op->peer ||
        (!setup->overheads[stream] && posting->sender_free_times[from] <= queue->now)) {
        offer_message(posting, id);
        return;
    }
    cs_ticks *free_time = &posting->sender_free_times[from];
    *free_time = cs_check_ticks(queue, cs_max_ticks(*free_time, queue->now) + setup->overheads[stream]);
    sender->end_time = one_sided ? sender->end_time : cs_max_ticks(sender->end_time, *free_time);
    cs_push_event(queue, (cs_event){*free_time, CS_SEND_READY, id});
}

static void track_recorded(cs_messages *messages, const cs_send_request *requests, size_t count)
{
    for (const cs_send_request *sent = requests; sent < requests + count; sent++) {
        if (sent->arrival == CS_UNKNOWN)
            cs_set_arrival_target(messages, sent->handle,
                                  (cs_arrival_target){CS_TARGET_RECORD, sent->message});
        else
            cs_set_arrival(messages, sent->message, sent->arrival);
    }
}

void cs_flush_outbox(cs_posting *posting)
{
    cs_messages *messages = &posting->messages;
    cs_transport *transport = messages->setup.transport;
    for (size_t first = 0, count = 0; first < messages->outbox.count; first += count) {
        cs_send_request *batch = &messages->outbox.at[first];
        count = CUBE_MIN(messages->outbox.count - first, CS_MAX_BATCH_SIZE);
        transport->send(transport, batch, count);
        (messages->recorded ? track_recorded : cs_match_requests)(messages, batch, count);
        cs_count_work(messages->setup.queue, count);
    }
    messages->outbox.count = 0;
}

static const cs_message *get_noticed_record(const cs_messages *messages, const cs_arrival_notice *notice)
{
    return &messages->records.at[messages->arrival_targets[notice->handle].index];
}

void cs_handle_notices(cs_posting *posting)
{
    constexpr unsigned PREFETCH_DISTANCE = 48;
    cs_messages *messages = &posting->messages;
    cs_transport *transport = messages->setup.transport;
    const cs_arrival_notice *arrivals = transport->arrivals.at;
    for (size_t i = 0, count = transport->arrivals.count; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&messages->arrival_targets[arrivals[i + PREFETCH_DISTANCE].handle]);
        if (messages->recorded && i + PREFETCH_DISTANCE / 2 < count) {
            __builtin_prefetch(get_noticed_record(messages, &arrivals[i + PREFETCH_DISTANCE / 2]));
            uint32_t receiver = get_noticed_record(messages, &arrivals[i + PREFETCH_DISTANCE / 4])->receiver;
            __builtin_prefetch(&messages->lanes.at[receiver == CUBE_NONE ? 0 : receiver]);
        }
        cs_arrival_target target = messages->arrival_targets[arrivals[i].handle];
        if (target.kind == CS_TARGET_LANE) {
            cs_complete_receive(&messages->lanes, target.index, arrivals[i].arrival, false);
        } else if (target.kind == CS_TARGET_ITEM) {
            messages->inbox.items.at[target.index].kind = CS_TIMED;
            messages->inbox.items.at[target.index].arrival = arrivals[i].arrival;
        } else {
            cs_set_arrival(messages, target.index, arrivals[i].arrival);
        }
    }
    for (size_t i = 0; i < transport->send_completions.count; i++) {
        cs_send_completion completion = transport->send_completions.at[i];
        cs_complete_op(&messages->lanes, completion.waiting_lane, completion.time, false);
    }
    transport->arrivals.count = transport->send_completions.count = 0;
}

static uint64_t get_message_order_key(const void *context, uint32_t id)
{
    const cs_messages *messages = context;
    const cs_message *message = &messages->records.at[id];
    const uint32_t *precedence = messages->setup.precedence;
    return cs_make_order_key(precedence ? precedence[message->from] : message->from, message->serial);
}

void cs_handle_message_events(cs_posting *posting)
{
    cs_event_queue *queue = posting->messages.setup.queue;
    cs_ids *due = &queue->due[CS_SEND_READY];
    cs_ids *arrived = &queue->due[CS_ARRIVAL];
    while (arrived->count) /* an arrival and an offer can tie at a wildcard */
        *CUBE_APPEND(queue->scope, *due) = arrived->at[--arrived->count];
    /* Otherwise each rank has at most one event, so their order does not matter. */
    if (posting->messages.wildcards || posting->messages.setup.stream_of_lane)
        cs_sort_ids_by_key(&posting->sorter, due, get_message_order_key, &posting->messages);
    for (size_t i = 0; i < due->count; i++) {
        if (i % CS_BATCH_SIZE == 0)
            cs_prefetch_recorded(&posting->messages, due->at + i, CUBE_MIN(due->count - i, CS_BATCH_SIZE));
        if (posting->messages.records.at[due->at[i]].arrival == CS_UNKNOWN)
            offer_message(posting, due->at[i]);
        else
            cs_handle_wildcard_arrival(&posting->wildcards, due->at[i]);
    }
    due->count = 0;
}
