#include "formats/msccl_transform.h"
#include "util/map.h"
#include "util/sort.h"

typedef struct rechunker {
    cube_scope *scope;
    const cs_dataflow *source;
    cs_dataflow *target;
    cube_range *expansions; /* for each source value, its values in `target` */
} rechunker;

/* Maps a chunk index of the source to the first chunk of its range in the target. */
static uint32_t map_chunk(const rechunker *self, uint32_t chunk)
{
    return chunk == CUBE_NONE ? CUBE_NONE
                              : (uint32_t)((uint64_t)chunk * self->target->parts / self->source->parts);
}

static void expand_value(const rechunker *self, uint32_t value, uint32_t chunk_count)
{
    cs_dataflow *target = self->target;
    cs_chunk_value original = self->source->values.at[value];
    self->expansions[value] = (cube_range){(uint32_t)target->values.count, chunk_count};
    for (uint32_t i = 0; i < chunk_count; i++) {
        cs_chunk_value chunk = {original.rank, 0, CUBE_NONE, CUBE_NONE};
        size_t row = (size_t)original.rank * target->chunks;
        if (original.input != CUBE_NONE) {
            chunk.input = map_chunk(self, original.input) + i;
            target->inputs[row + chunk.input] = (uint32_t)target->values.count;
        }
        if (original.output != CUBE_NONE) {
            chunk.output = map_chunk(self, original.output) + i;
            target->outputs[row + chunk.output] = (uint32_t)target->values.count;
        }
        *CUBE_APPEND(self->scope, target->values) = chunk;
    }
}

static void expand_assignment(const rechunker *self, cs_assignment original)
{
    cs_dataflow *target = self->target;
    cube_range incoming = self->expansions[original.incoming];
    cube_range local = self->expansions[original.held];
    /* Operands differ in length only if they are different parts, whose sum no correct output uses. */
    uint32_t chunk_count = original.held ? CUBE_MIN(incoming.count, local.count) : incoming.count;
    expand_value(self, original.result, chunk_count);
    for (uint32_t i = 0; i < chunk_count; i++) {
        cs_assignment chunk = {self->expansions[original.result].first + i, incoming.first + i,
                               original.held ? local.first + i : 0};
        target->values.at[chunk.incoming].uses++;
        target->values.at[chunk.held].uses++;
        *CUBE_APPEND(self->scope, target->assignments) = chunk;
    }
}

cs_dataflow *cs_rechunk_dataflow(cube_scope *scope, const cs_dataflow *flow, uint32_t parts)
{
    cs_dataflow *target = cs_new_dataflow(scope, flow->goal, parts);
    rechunker self = {scope, flow, target, CUBE_NEW(scope, cube_range, flow->values.count)};
    for (uint32_t value = 1; value < flow->values.count; value++) {
        uint32_t input = flow->values.at[value].input;
        if (input != CUBE_NONE)
            expand_value(&self, value, map_chunk(&self, input + 1) - map_chunk(&self, input));
    }
    for (size_t i = 0; i < flow->transfers.count; i++) {
        cube_range transfer = flow->transfers.at[i];
        uint32_t first = (uint32_t)target->assignments.count;
        for (uint32_t j = 0; j < transfer.count; j++)
            expand_assignment(&self, flow->assignments.at[transfer.first + j]);
        if (target->assignments.count > first)
            *CUBE_APPEND(scope, target->transfers) =
                (cube_range){first, (uint32_t)target->assignments.count - first};
    }
    cube_release(scope, self.expansions);
    return target;
}

void cs_interleave_transfers(cube_scope *scope, cs_dataflow *flow)
{
    cube_rank rank_count = flow->goal->ranks;
    uint32_t *depths = CUBE_NEW(scope, uint32_t, flow->values.count);
    cs_keyed_array order = {};
    for (size_t i = 0; i < flow->transfers.count; i++) {
        cube_range transfer = flow->transfers.at[i];
        const cs_assignment *assignments = flow->assignments.at + transfer.first;
        uint32_t depth = 0;
        for (uint32_t j = 0; j < transfer.count; j++)
            depth = CUBE_MAX(depth, CUBE_MAX(depths[assignments[j].incoming], depths[assignments[j].held]));
        for (uint32_t j = 0; j < transfer.count; j++)
            depths[assignments[j].result] = depth + 1;
        cube_rank sender = flow->values.at[assignments->incoming].rank;
        cube_rank receiver = flow->values.at[assignments->result].rank;
        *CUBE_APPEND(scope, order) = (cs_keyed){cs_pair(depth, (receiver + rank_count - sender) % rank_count),
                                                cs_pair(transfer.first, transfer.count)};
    }
    cs_sort(scope, &order, &(cs_keyed_array){});
    for (size_t i = 0; i < order.count; i++)
        flow->transfers.at[i] =
            (cube_range){(uint32_t)(order.at[i].value >> 32), (uint32_t)order.at[i].value};
}
