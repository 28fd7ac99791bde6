#include "synthesis/view.h"

cs_view *cs_build_view(const cs_connections *connections, unsigned directions, double blocks)
{
    cube_scope *scope = connections->scope;
    const cube_channels *plain = &connections->channels;
    uint32_t own_links = connections->contended ? connections->count : 0;
    cube_channel *at = CUBE_NEW(scope, cube_channel, connections->count);
    cube_link_use *uses = CUBE_NEW(scope, cube_link_use,
                                   (plain->use_count + own_links) * (size_t)__builtin_popcount(directions) +
                                       connections->count);
    uint32_t wrong_way = plain->links + own_links; /* a link that is too slow to take keeps rings one-way */
    uint32_t used = 0;
    double mean = 0;
    for (uint32_t c = 0; c < connections->count; c++) {
        at[c] = (cube_channel){plain->at[c].from, plain->at[c].to, used};
        for (unsigned direction = CS_FORWARDS; direction <= CS_BACKWARDS; direction++) {
            uint32_t taken = direction == CS_FORWARDS ? c : connections->reverse[c];
            if (!(directions & direction))
                continue;
            CUBE_EACH_USE (use, plain, taken)
                uses[used++] = *use;
            if (own_links)
                uses[used++] = (cube_link_use){plain->links + taken, 1};
        }
        if (connections->forwards && !connections->forwards[(size_t)at[c].from * plain->vertices + at[c].to])
            uses[used++] = (cube_link_use){wrong_way, 1};
        at[c].uses = used - at[c].first_use;
        cs_timing timing = connections->timings[c];
        timing.whole.mu += timing.other_mu;
        at[c].toll = cube_link_time(timing.whole, blocks * connections->costs->packets) + timing.whole.flight;
        mean += at[c].toll / connections->count;
    }
    for (uint32_t c = 0; c < connections->count; c++)
        at[c].toll = mean > 0 ? fmax(at[c].toll / mean, 1e-3) : 1;
    cs_view *result = CUBE_NEW(scope, cs_view, 1);
    result->block_time = CUBE_NEW(scope, double, (size_t)wrong_way + 1);
    result->block_time[wrong_way] = 1e60;
    for (uint32_t link = 0; link < plain->links; link++)
        result->block_time[link] = plain->block_time[link];
    result->channels =
        (cube_channels){plain->vertices, wrong_way + 1, plain->first, at, uses, used, result->block_time};
    return result;
}

/* Layer t holds the ranks as they are before step t. Into a rank of the next layer lead first its channels,
 * and then one that stays on its rank. */
cs_view *cs_build_layered_view(const cs_connections *connections, const cs_view *view, uint32_t steps)
{
    cube_scope *scope = connections->scope;
    const cube_channels *flat = &view->channels;
    cube_rank k = flat->vertices;
    uint32_t *first = CUBE_NEW(scope, uint32_t, ((size_t)steps + 1) * k + 1);
    cube_channel *at = CUBE_NEW(scope, cube_channel, (size_t)steps * (connections->count + k));
    cube_link_use *uses = CUBE_NEW(scope, cube_link_use, steps * flat->use_count);
    cs_view *result = CUBE_NEW(scope, cs_view, 1);
    result->block_time = CUBE_NEW(scope, double, (size_t)steps * flat->links);
    result->layers = steps;
    uint32_t count = 0;
    uint32_t used = 0;
    for (uint32_t step = 0; step < steps; step++) {
        for (uint32_t link = 0; link < flat->links; link++) /* a step has only its share of the time */
            result->block_time[step * flat->links + link] = flat->block_time[link] * steps;
        for (cube_rank rank = 0, to = (step + 1) * k; rank < k; rank++, first[++to] = count) {
            for (uint32_t c = flat->first[rank]; c < flat->first[rank + 1]; c++) {
                at[count++] =
                    (cube_channel){step * k + flat->at[c].from, to, used, flat->at[c].uses, flat->at[c].toll};
                CUBE_EACH_USE (use, flat, c)
                    uses[used++] = (cube_link_use){step * flat->links + use->link, use->share};
            }
            at[count++] = (cube_channel){to - k, to, used, 0, 0};
        }
    }
    result->channels =
        (cube_channels){(steps + 1) * k, steps * flat->links, first, at, uses, used, result->block_time};
    return result;
}

uint32_t cs_get_real_channel(const cs_connections *connections, const cs_view *view, uint32_t channel)
{
    const cube_channel *layered = &view->channels.at[channel];
    cube_rank rank = layered->to % connections->channels.vertices;
    return layered->uses ? connections->channels.first[rank] + channel - view->channels.first[layered->to]
                         : CUBE_NONE;
}
