/* A candidate: a collective as a list of messages in steps. */
#ifndef CS_CANDIDATE_H
#define CS_CANDIDATE_H

#include "synthesis/connections.h"

/* Some parts of one block. */
typedef struct cs_piece {
    uint32_t block;
    uint16_t part, parts;
} cs_piece;

/* A message. Those of one channel are listed in the order of their steps. */
typedef struct cs_transfer {
    uint32_t step, channel;
    uint32_t first_piece, pieces;
    uint32_t parts; /* in all its pieces */
} cs_transfer;

typedef struct cs_candidate {
    const cs_connections *connections;
    uint32_t parts, steps;
    CUBE_ARRAY(cs_transfer) transfers;
    CUBE_ARRAY(cs_piece) pieces;
    /* In a transposition: the block in which each piece is received, and the scratch blocks that a rank
     * needs. */
    uint32_t *target_blocks;
    uint32_t scratch;
} cs_candidate;

/* Adds a piece to the newest transfer if that is of this step and channel, and otherwise to a new one. */
static inline void cs_add_piece(cs_candidate *candidate, uint32_t step, uint32_t channel, cs_piece piece)
{
    cube_scope *scope = candidate->connections->scope;
    cs_transfer *newest =
        candidate->transfers.count ? &candidate->transfers.at[candidate->transfers.count - 1] : nullptr;
    if (!newest || newest->step != step || newest->channel != channel) {
        newest = CUBE_APPEND(scope, candidate->transfers);
        *newest = (cs_transfer){step, channel, (uint32_t)candidate->pieces.count, 0, 0};
    }
    *CUBE_APPEND(scope, candidate->pieces) = piece;
    newest->pieces++;
    newest->parts += piece.parts;
    candidate->steps = step >= candidate->steps ? step + 1 : candidate->steps;
}

/* One piece's crossing of one channel. */
typedef struct cs_move {
    uint32_t step, channel;
    cs_piece piece;
    uint32_t target_block;
} cs_move;

/* Makes one transfer of the moves of each step and channel, and frees the moves. Without `scratch`, pieces
 * keep their blocks. */
cs_candidate cs_build_candidate(const cs_connections *connections, uint32_t parts, cs_move *moves,
                                size_t count, uint32_t scratch);

void cs_release_candidate(const cs_candidate *candidate);

#endif
