/* Real inputs, and the MPI library's own answer to them. */
#include "executor.h"
#include "util/random.h"

#include <string.h>

static void fill_block(const cli_rank *self, unsigned char *block, int64_t value)
{
    for (size_t at = 0; at < self->block_bytes; at += self->packet_bytes)
        memcpy(block + at, &value, self->packet_bytes); /* for bytes, the value is 0 */
}

/* The values that the user gave to the ranks of the group, or nullptr. */
static const int64_t *gather_group_values(const cli_rank *self, cube_rank world_rank)
{
    const cube_job *job = self->job;
    if (!cube_given(job->point, "values"))
        return nullptr;
    size_t count = 0;
    int64_t *values = CUBE_NEW(job->scope, int64_t, job->goal.ranks);
    MPI_Allgather(&cube_list(job->point, "values", &count)[world_rank], 1, MPI_INT64_T, values, 1,
                  MPI_INT64_T, self->group);
    return values;
}

void cli_fill_input(const cli_rank *self, cube_rank world_rank, unsigned char *blocks)
{
    const cube_job *job = self->job;
    cube_range inputs = cube_inputs(&job->goal, self->rank);
    const int64_t *values = gather_group_values(self, world_rank);
    cs_random *random = cs_create_random(job->scope, job->seed + world_rank, "real data");
    int64_t identity = self->op == MPI_MAX   ? INT64_MIN
                       : self->op == MPI_MIN ? INT64_MAX
                                             : self->op == MPI_PROD;
    for (uint32_t b = 0; b < cube_block_count(&job->goal); b++) {
        unsigned char *block = blocks + b * self->block_bytes;
        if (b - inputs.first >= inputs.count)
            fill_block(self, block, identity);
        else if (values)
            fill_block(self, block, values[job->goal.collective == CUBE_SCATTER ? b : self->rank]);
        else
            for (size_t i = 0; i < self->block_bytes; i++)
                block[i] = (unsigned char)(1 + cs_draw_below(random, 255));
    }
}

void cli_run_reference(const cli_rank *self, const unsigned char *input, unsigned char *output)
{
    const cube_goal *goal = &self->job->goal;
    cube_rank position = self->rank;
    MPI_Comm group = self->group;
    size_t own = position * self->block_bytes;
    int count = (int)self->job->size;
    int root = (int)goal->root;
    MPI_Datatype type = self->type;
    switch (goal->collective) {
    case CUBE_REDUCE:
        MPI_Reduce(input, output, count, type, self->op, root, group);
        break;
    case CUBE_ALLREDUCE:
        MPI_Allreduce(input, output, count, type, self->op, group);
        break;
    case CUBE_PREFIX_SUM:
        MPI_Scan(input, output, count, type, self->op, group);
        break;
    case CUBE_SHIFT:
        MPI_Sendrecv(input, count, type, (int)cube_wrap(position, goal->distance, goal->ranks), 0, output,
                     count, type, (int)cube_wrap(position, goal->ranks - goal->distance, goal->ranks), 0,
                     group, MPI_STATUS_IGNORE);
        break;
    case CUBE_BARRIER:
        MPI_Barrier(group);
        break;
    case CUBE_SCATTER:
        MPI_Scatter(input, count, type, output + own, count, type, root, group);
        break;
    case CUBE_GATHER:
        MPI_Gather(input + own, count, type, output, count, type, root, group);
        break;
    case CUBE_TOTAL_EXCHANGE:
        MPI_Allgather(input + own, count, type, output, count, type, group);
        break;
    case CUBE_TRANSPOSITION:
        MPI_Alltoall(input, count, type, output, count, type, group);
        break;
    case CUBE_REDUCE_SCATTER:
        MPI_Reduce_scatter_block(input, output + own, count, type, self->op, group);
        break;
    default: /* a send and a multicast are a broadcast that only some ranks need to get */
        MPI_Bcast(memcpy(output, input, self->block_bytes), count, type, root, group);
    }
}
