#include "engine/rank_diagnosis.h"
#include "engine/rank_wildcards.h"
#include "util/number.h"
#include "util/text.h"

#include <inttypes.h>

/* What a blocked rank waits for: that of its lowest lane that waits for another rank. */
typedef struct wait_cause {
    bool known, sending, visited;
    uint32_t lane;
    cube_rank peer;
} wait_cause;

typedef struct diagnosis {
    const cs_messages *messages;
    wait_cause *causes;
    bool found; /* an unreceived message, the one from the lowest rank: */
    cube_rank from, to;
    uint64_t packets;
} diagnosis;

static void record_cause(diagnosis *self, uint32_t lane, cube_rank peer, bool sending)
{
    wait_cause *known = &self->causes[cs_get_lane_rank(&self->messages->lanes, lane)];
    if (!known->known || lane < known->lane || (lane == known->lane && peer < known->peer))
        *known = (wait_cause){.known = true, .sending = sending, .lane = lane, .peer = peer};
}

static void collect_cause(void *context, cube_rank rank, const cs_inbox_item *item)
{
    diagnosis *self = context;
    if (item->kind == CS_RECEIVE) {
        record_cause(self, item->index, item->source, false);
    } else if (item->kind == CS_RECORDED && !cs_is_stale(self->messages, item)) {
        const cs_message *message = &self->messages->records.at[item->index];
        if (message->awaits_match)
            record_cause(self, message->sender, rank, true);
    }
}

static void describe_wait(cube_scope *scope, cs_string *text, const wait_cause *causes, cube_rank rank)
{
    const char *comma = text->count ? ", " : "";
    if (causes[rank].peer == CUBE_ANY)
        cs_add_format(scope, text, "%s%u waits for any rank to send", comma, rank);
    else
        cs_add_format(scope, text, "%s%u waits for %u to %s", comma, rank, causes[rank].peer,
                      causes[rank].sending ? "receive" : "send");
}

static bool has_ended(const cs_messages *messages, cube_rank rank)
{
    const cs_lanes *lanes = &messages->lanes;
    for (uint32_t lane = cs_get_first_lane(lanes, rank); lane < cs_get_first_lane(lanes, rank + 1); lane++)
        if (lanes->at[lane].finished != CS_ENDED)
            return false;
    return true;
}

void cs_report_deadlock(const cs_messages *messages)
{
    constexpr unsigned HEAD_COUNT = 4;
    constexpr unsigned TAIL_COUNT = 2;
    cube_scope *scope = messages->scope;
    if (cs_is_reduced(messages))
        cube_fail(scope, CUBE_DEADLOCK, "only a run of all ranks can name those that wait");
    wait_cause *causes = CUBE_NEW(scope, wait_cause, messages->inbox.ranks);
    cs_visit_items(&messages->inbox, collect_cause, &(diagnosis){.messages = messages, .causes = causes});

    cube_rank start = 0;
    while (has_ended(messages, start))
        start++;
    cube_rank last = start;
    for (; last != CUBE_ANY && causes[last].known && !causes[last].visited; last = causes[last].peer)
        causes[last].visited = true;
    bool cycle = last != CUBE_ANY && causes[last].known;
    start = cycle ? last : start;
    uint32_t length = cycle;
    for (cube_rank rank = cycle ? causes[start].peer : start; rank != last; rank = causes[rank].peer)
        length++;

    cs_string text = {};
    const cube_naming *naming = messages->setup.plan->naming;
    if (naming && causes[start].known) {
        uint32_t lane = causes[start].lane;
        cs_add_format(scope, &text, "in %s",
                      naming->step(naming, scope, start, lane - cs_get_first_lane(&messages->lanes, start),
                                   messages->lanes.at[lane].finished));
    }
    cube_rank rank = start;
    for (uint32_t i = 0; i < length; i++, rank = causes[rank].peer) {
        if (i < HEAD_COUNT || i + TAIL_COUNT >= length || length <= HEAD_COUNT + TAIL_COUNT + 2)
            describe_wait(scope, &text, causes, rank);
        else if (i == HEAD_COUNT)
            cs_add_format(scope, &text, ", ... (%u more)", length - HEAD_COUNT - TAIL_COUNT);
    }
    if (!cycle && last != CUBE_ANY)
        cs_add_format(scope, &text, "%s%u %s", length ? ", but " : "rank ", last,
                      has_ended(messages, last) ? "has ended" : "has lanes that wait for each other");
    cube_fail(scope, CUBE_DEADLOCK, "%s", cs_string_text(&text));
}

static void collect_unreceived(void *context, cube_rank rank, const cs_inbox_item *item)
{
    diagnosis *self = context;
    if (item->kind == CS_RECEIVE || cs_is_stale(self->messages, item) ||
        (self->found && item->source >= self->from))
        return;
    *self = (diagnosis){.messages = self->messages,
                        .found = true,
                        .from = item->source,
                        .to = rank,
                        .packets = item->packets};
}

void cs_report_unreceived(const cs_messages *messages)
{
    diagnosis first = {.messages = messages};
    cs_visit_items(&messages->inbox, collect_unreceived, &first);
    char time[CS_NUMBER_SIZE];
    if (messages->setup.ready)
        cube_fail(messages->scope, CUBE_ERROR,
                  "rank %u makes a ready send to rank %u at time %s, before its receive is posted",
                  first.from, first.to,
                  cs_multiple_text((uint64_t)messages->setup.queue->now, messages->setup.clock->tick, time));
    cube_fail(messages->scope, CUBE_ERROR,
              "rank %u sends a message of size %" PRIu64
              " to rank %u, which never receives it (unreceived messages: %" PRIu64 ")",
              first.from, first.packets, first.to, messages->sends - messages->receives);
}
