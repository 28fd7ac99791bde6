/* Matching when receives may name any source or tag, so that the order of arrival decides. */
#ifndef CS_RANK_WILDCARDS_H
#define CS_RANK_WILDCARDS_H

#include "engine/rank_messages.h"
#include "util/table.h"

typedef struct cs_wildcards {
    cs_messages *messages;
    cs_table *last_hidden; /* for each receiver: by sender, its newest message that is not visible yet */
    cs_pool pool;
} cs_wildcards;

cs_wildcards cs_make_wildcards(cs_messages *messages);

/* Call this before a recorded message starts, or begins to wait for its receive. */
void cs_offer_to_wildcards(cs_wildcards *wildcards, uint32_t message);

/* A buffered message arrives now. */
void cs_handle_wildcard_arrival(cs_wildcards *wildcards, uint32_t message);

/* Matches a receive, which is pending in its lane, or adds it to the inbox. */
void cs_match_wildcard_receive(cs_wildcards *wildcards, uint32_t lane, cube_rank rank, const cube_op *op);

/* Whether an item is a message that has since been received through another of its items. */
bool cs_is_stale(const cs_messages *messages, const cs_inbox_item *item);

#endif
