#include "synthesis/rarity.h"

#include <string.h>

typedef struct exchange {
    const cs_connections *connections;
    const uint32_t *capacity;
    size_t words;               /* in a set of parts */
    uint64_t *held, *held_next; /* each rank's set, before and after this round */
    uint32_t *copies;           /* of each part, counting those under way */
    uint32_t *offered; /* for each of a rank's links: the parts that it could bring; CUBE_NONE once served */
    cs_candidate candidate;
} exchange;

static uint32_t count_offers(const exchange *self, cube_rank from, cube_rank to)
{
    const uint64_t *source_set = self->held + from * self->words;
    const uint64_t *target_set = self->held_next + to * self->words;
    uint32_t count = 0;
    for (size_t w = 0; w < self->words; w++)
        if (source_set[w] & ~target_set[w])
            count += (uint32_t)__builtin_popcountll(source_set[w] & ~target_set[w]);
    return count;
}

/* CUBE_NONE if the link has nothing to bring. */
static uint32_t find_rarest_part(const exchange *self, const cube_channel *link)
{
    const uint64_t *source_set = self->held + link->from * self->words;
    const uint64_t *target_set = self->held_next + link->to * self->words;
    uint64_t best = UINT64_MAX;
    for (size_t w = 0; w < self->words; w++) {
        for (uint64_t offers = source_set[w] & ~target_set[w]; offers; offers &= offers - 1) {
            uint64_t part = w * 64 + (uint64_t)__builtin_ctzll(offers);
            uint64_t ranked = (uint64_t)self->copies[part] << 32 | part;
            best = ranked < best ? ranked : best;
        }
    }
    return (uint32_t)best;
}

/* The links with the fewest offers choose first. */
static void fetch_parts(exchange *self, cube_rank rank, uint32_t round)
{
    const cs_connections *connections = self->connections;
    uint32_t first = connections->channels.first[rank];
    uint32_t degree = connections->channels.first[rank + 1] - first;
    for (uint32_t link = 0; link < degree; link++)
        self->offered[link] = count_offers(self, connections->channels.at[first + link].from, rank);
    for (uint32_t served = 0; served < degree; served++) {
        uint32_t link = 0;
        for (uint32_t other = 1; other < degree; other++)
            link = self->offered[other] < self->offered[link] ? other : link;
        self->offered[link] = CUBE_NONE;
        for (uint32_t n = 0, part;
             n < self->capacity[first + link] &&
             (part = find_rarest_part(self, &connections->channels.at[first + link])) != CUBE_NONE;
             n++) {
            self->held_next[rank * self->words + part / 64] |= (uint64_t)1 << part % 64;
            self->copies[part]++;
            cs_add_piece(
                &self->candidate, round, first + link,
                (cs_piece){part / self->candidate.parts, (uint16_t)(part % self->candidate.parts), 1});
        }
    }
}

cs_candidate cs_build_by_rarity(const cs_connections *connections, uint32_t parts, const uint32_t *capacity)
{
    cube_scope *scope = connections->scope;
    size_t k = connections->channels.vertices;
    exchange self = {.connections = connections,
                     .capacity = capacity,
                     .words = (k * parts + 63) / 64,
                     .candidate = {.connections = connections, .parts = parts}};
    self.held = CUBE_NEW(scope, uint64_t, k *self.words);
    self.held_next = CUBE_NEW(scope, uint64_t, k *self.words);
    self.copies = CUBE_NEW(scope, uint32_t, k *parts);
    self.offered = CUBE_NEW(scope, uint32_t, connections->degree);
    for (size_t part = 0; part < k * parts; part++)
        self.held_next[part / parts * self.words + part / 64] |= (uint64_t)1 << part % 64;
    for (uint32_t round = 0; self.candidate.steps == round; round++) { /* until a round brings nothing */
        cube_poll(scope, 0);
        memcpy(self.held, self.held_next, k * self.words * sizeof *self.held);
        for (cube_rank rank = 0; rank < k; rank++)
            fetch_parts(&self, rank, round);
    }
    if (self.candidate.pieces.count <
        k * (k - 1) * parts) /* the links with any capacity do not join all ranks */
        self.candidate.steps = 0;
    cube_release(scope, self.held);
    cube_release(scope, self.held_next);
    return self.candidate;
}
