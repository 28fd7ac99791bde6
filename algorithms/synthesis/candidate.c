#include "synthesis/candidate.h"
#include "synthesis/buckets.h"

/* Lengthens the newest piece, if the move carries on where that ends. */
static bool extend_last_piece(cs_candidate *candidate, const cs_move *move)
{
    if (!candidate->transfers.count)
        return false;
    cs_transfer *transfer = &candidate->transfers.at[candidate->transfers.count - 1];
    cs_piece *piece = &candidate->pieces.at[candidate->pieces.count - 1];
    if (transfer->step != move->step || transfer->channel != move->channel ||
        piece->block != move->piece.block || piece->part + piece->parts != move->piece.part ||
        (candidate->target_blocks &&
         candidate->target_blocks[candidate->pieces.count - 1] != move->target_block))
        return false;
    piece->parts += move->piece.parts;
    transfer->parts += move->piece.parts;
    return true;
}

cs_candidate cs_build_candidate(const cs_connections *connections, uint32_t parts, cs_move *moves,
                                size_t count, uint32_t scratch)
{
    cube_scope *scope = connections->scope;
    cs_candidate candidate = {.connections = connections, .parts = parts, .scratch = scratch};
    candidate.target_blocks = scratch ? CUBE_NEW(scope, uint32_t, count) : nullptr;
    uint32_t steps = 0;
    for (size_t i = 0; i < count; i++)
        steps = CUBE_MAX(steps, moves[i].step + 1);
    cs_buckets by_step = CS_BUCKET_BY(scope, moves, count, step, steps);
    CUBE_ARRAY(cs_move) of_step = {};
    for (uint32_t step = 0; step < steps; step++) {
        cube_poll(scope, 0);
        of_step.count = 0;
        for (uint32_t i = by_step.first[step]; i < by_step.first[step + 1]; i++)
            *CUBE_APPEND(scope, of_step) = moves[by_step.items[i]];
        cs_buckets by_channel = CS_BUCKET_BY(scope, of_step.at, of_step.count, channel, connections->count);
        for (size_t i = 0; i < of_step.count; i++) {
            const cs_move *move = &of_step.at[by_channel.items[i]];
            if (extend_last_piece(&candidate, move))
                continue;
            if (candidate.target_blocks)
                candidate.target_blocks[candidate.pieces.count] = move->target_block;
            cs_add_piece(&candidate, step, move->channel, move->piece);
        }
        cs_release_buckets(scope, by_channel);
    }
    cs_release_buckets(scope, by_step);
    cube_release(scope, of_step.at);
    cube_release(scope, moves);
    return candidate;
}

void cs_release_candidate(const cs_candidate *candidate)
{
    cube_release(candidate->connections->scope, candidate->transfers.at);
    cube_release(candidate->connections->scope, candidate->pieces.at);
    cube_release(candidate->connections->scope, candidate->target_blocks);
}
