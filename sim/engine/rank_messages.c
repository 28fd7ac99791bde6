#include "engine/rank_messages.h"

#include <inttypes.h>

void cs_init_messages(cs_messages *messages, const cs_ranks_setup *setup)
{
    const cube_plan *plan = setup->plan;
    *messages = (cs_messages){
        .setup = *setup, .scope = setup->queue->scope, .wildcards = plan->any_source || plan->any_tag};
    messages->recorded =
        messages->wildcards || plan->arrived || setup->overheads || setup->buffered_below != UINT64_MAX;
    cs_init_lanes(&messages->lanes, setup->queue, plan, setup->rank_count, setup->gamma != nullptr);
    messages->plain = !messages->recorded && !messages->lanes.info && !setup->observer && !setup->gamma &&
                      !setup->stream_of_lane && !cs_is_reduced(messages);
    cs_init_inbox(&messages->inbox, messages->scope, setup->rank_count);
}

void cs_report_size_mismatch(const cs_messages *messages, cube_rank from, cube_rank to, uint64_t sent,
                             uint64_t expected)
{
    if (!messages->setup.plan->loose_sizes)
        cube_fail(messages->scope, CUBE_ERROR,
                  "rank %u sends %" PRIu64 " packets to rank %u, whose receive expects %" PRIu64, from, sent,
                  to, expected);
}

void cs_enqueue_message(cs_messages *messages, uint32_t id, cube_rank receiver, uint32_t source, uint32_t tag)
{
    const cs_message *message = &messages->records.at[id];
    cs_inbox_item *item = cs_add_item(&messages->inbox, receiver, source, tag);
    item->kind = CS_RECORDED;
    item->index = id;
    item->serial = (uint32_t)message->serial;
    item->packets = message->packets;
}

void cs_start_send(cs_messages *messages, uint32_t id)
{
    cs_message *message = &messages->records.at[id];
    message->awaits_match = false;
    if (message->from == message->to) {
        cs_set_arrival(messages, id, messages->setup.queue->now);
        return;
    }
    cs_send_request *request = CUBE_APPEND(messages->scope, messages->outbox);
    request->from = message->from;
    request->to = message->to;
    request->packets = message->packets;
    request->serial = message->serial;
    request->token = message->token;
    request->stream = message->stream;
    request->waiting_lane = message->waiting_lane;
    request->message = id;
}

CS_INLINE void complete_receive(cs_messages *messages, uint32_t id)
{
    const cs_message *message = &messages->records.at[id];
    cs_complete_receive(&messages->lanes, message->receiver,
                        cs_max_ticks(message->arrival, messages->setup.queue->now), false);
    CS_SLAB_FREE(messages->scope, messages->records, id);
}

void cs_bind_receive(cs_messages *messages, uint32_t id, uint32_t lane, uint64_t expected, uint32_t token)
{
    cs_message *message = &messages->records.at[id];
    cs_check_match(messages, message->from, message->to, message->packets, expected, message->token, token,
                   false);
    message->receiver = lane;
    message->in_inbox = false;
    if (message->awaits_match)
        cs_start_send(messages, id);
    else if (message->arrival != CS_UNKNOWN)
        complete_receive(messages, id);
}

/* For a plan that posts no receives. */
static void deliver_to_plan(cs_messages *messages, uint32_t id)
{
    const cs_message *message = &messages->records.at[id];
    const cs_ranks_setup *setup = &messages->setup;
    cube_arrival arrival = {message->from, message->to, message->packets,
                            cs_get_time(setup->clock, message->arrival),
                            cs_get_time(setup->clock, message->arrival - message->posted)};
    setup->plan->arrived(setup->plan, &arrival);
    messages->receives++;
    messages->latency_sum += (double)(message->arrival - message->posted);
    messages->last_arrival = cs_max_ticks(messages->last_arrival, message->arrival);
    CS_SLAB_FREE(messages->scope, messages->records, id);
}

void cs_set_arrival(cs_messages *messages, uint32_t id, cs_ticks arrival)
{
    cs_message *message = &messages->records.at[id];
    message->arrival = arrival;
    if (message->sender != CUBE_NONE)
        cs_complete_op(&messages->lanes, message->sender, arrival, false);
    if (message->receiver != CUBE_NONE)
        complete_receive(messages, id);
    else if (messages->setup.plan->arrived)
        deliver_to_plan(messages, id);
    else if (messages->wildcards && message->sender == CUBE_NONE)
        cs_push_event(messages->setup.queue, (cs_event){arrival, CS_ARRIVAL, id});
}
