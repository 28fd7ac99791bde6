#include "synthesis/exchanges.h"
#include "synthesis/distance.h"
#include "synthesis/rarity.h"

static constexpr uint32_t MAX_RANKS_BY_RARITY = 2048;
static constexpr uint32_t MAX_PARTS_BY_STEP = 96;
static constexpr uint32_t MAX_PARTS_BY_RARITY = 1024;

/* Tries rounds that last one part's time on the slowest link, twice that, and then on ever faster links. */
static void try_rarity(cs_synthesis *self, const cs_connections *connections, uint32_t parts,
                       int max_attempts)
{
    uint32_t *capacity = CUBE_NEW(connections->scope, uint32_t, connections->count);
    double packets = connections->costs->packets / parts;
    double ceiling = INFINITY;
    for (int attempt = 0; attempt < max_attempts; attempt++) {
        double round = 0;
        for (uint32_t c = 0; c < connections->count; c++) {
            double time = cube_link_time(connections->timings[c].whole, packets * (attempt == 1 ? 2 : 1));
            round = time < ceiling ? fmax(round, time) : round;
        }
        if (round == 0)
            break;
        ceiling = attempt == 0 ? INFINITY : attempt == 1 ? round / 4 : round / 2;
        for (uint32_t c = 0; c < connections->count; c++) {
            cube_link link = connections->timings[c].whole;
            double fitting = (round * (1 + 1e-9) - link.beta) / (packets * link.mu);
            capacity[c] = fitting >= 1 ? (uint32_t)fmin(fitting, 1e9) : 0;
        }
        cs_candidate candidate = cs_build_by_rarity(connections, parts, capacity);
        if (candidate.steps)
            cs_try_candidate(self, candidate, false);
        else
            cs_release_candidate(&candidate);
    }
}

/* The time that the rank with the slowest links takes to receive a block from each other. */
static double get_slowest_rank_time(const cs_connections *connections)
{
    const cube_channels *channels = &connections->channels;
    double time = 0;
    for (cube_rank rank = 0; rank < channels->vertices; rank++) {
        double rate = 0;
        for (uint32_t c = channels->first[rank]; c < channels->first[rank + 1]; c++)
            rate += 1 / connections->timings[c].whole.mu;
        time = fmax(time, (channels->vertices - 1) * connections->costs->packets / rate);
    }
    return time;
}

void cs_try_exchanges(cs_synthesis *self, const cs_connections *connections)
{
    double k = connections->channels.vertices;
    uint32_t max_parts = CUBE_MIN(cs_get_max_parts(&self->selection, 0), MAX_PARTS_BY_STEP);
    uint32_t parts = (uint32_t)fmin(max_parts, fmax(CS_GUARANTEED_PARTS, 0x1p24 / k / k));
    if (connections->degree && parts >= connections->degree)
        parts -= parts % connections->degree;
    cs_try_candidate(self, cs_build_by_distance(connections, parts), true);
    if (connections->relayed || k > (double)MAX_RANKS_BY_RARITY || !connections->count)
        return;
    double min_time = fmax(self->bound, get_slowest_rank_time(connections) *
                                            __builtin_popcount(self->selection.directions));
    for (parts = 1; self->selection.min_unsegmented_time > 1.01 * (min_time + self->startups); parts *= 2) {
        if (parts > 1 && (parts > max_parts || parts * k > (double)MAX_PARTS_BY_RARITY))
            break;
        try_rarity(self, connections, parts, connections->uneven ? 4 : 1);
    }
}
