/* A parsed MSCCL file, and the memory layout of its buffers. */
#ifndef CS_MSCCL_FILE_H
#define CS_MSCCL_FILE_H

#include <cubesim/algorithm.h>

/* The effects of a step type. With x received, x or x + src is written to dst and sent on. */
enum { CS_RECEIVES = 1, CS_READS = 2, CS_WRITES = 4, CS_SENDS = 8, CS_ACCUMULATES = 16 };

typedef struct cs_chunks {
    int32_t buffer; /* 'i', 'o' or 's' */
    int32_t offset;
} cs_chunks;

typedef struct cs_msccl_step {
    int32_t effects, count;
    cs_chunks source, destination;
    uint32_t block;   /* its own, among the file's */
    uint32_t awaited; /* a step among the file's, or CUBE_NONE */
    int32_t signals;  /* `hasdep` */
} cs_msccl_step;

typedef struct cs_thread_block {
    int32_t id, send, recv, channel;
    cube_rank gpu;
    uint32_t temporary; /* the offset in scratch of its chunks for partial sums */
    cube_range steps;
} cs_thread_block;

typedef struct cs_msccl {
    cube_schedule schedule;
    uint32_t chunks, parts; /* in the largest buffer, and in one of the collective's blocks */
    uint32_t scratch;       /* chunks on the GPU that has most, its thread blocks' own included */
    bool in_place, out_of_place;
    cube_range *gpus; /* the thread blocks of each */
    CUBE_ARRAY(cs_thread_block) blocks;
    CUBE_ARRAY(cs_msccl_step) steps;
} cs_msccl;

/* The memory of a GPU when the file runs in place or out of place: the collective's blocks, then the input if
 * it is out of place, then the scratch buffer. */
typedef struct cs_msccl_layout {
    const cs_msccl *file;
    bool in_place;
} cs_msccl_layout;

/* Whether a buffer is only the GPU's own block of the collective's. */
static inline bool cs_is_own_block(const cs_msccl *file, int32_t buffer)
{
    cube_collective collective = file->schedule.collective;
    return buffer == 'i' ? collective == CUBE_TOTAL_EXCHANGE || collective == CUBE_GATHER
                         : buffer == 'o' && (collective == CUBE_REDUCE_SCATTER || collective == CUBE_SCATTER);
}

static inline uint32_t cs_get_scratch_address(cs_msccl_layout layout)
{
    return layout.in_place ? layout.file->chunks : 2 * layout.file->chunks;
}

/* The address of `chunks` in that memory. */
static inline uint32_t cs_get_chunk_address(cs_msccl_layout layout, cube_rank gpu, cs_chunks chunks)
{
    uint32_t start = chunks.buffer == 's'                       ? cs_get_scratch_address(layout)
                     : chunks.buffer == 'i' && !layout.in_place ? layout.file->chunks
                                                                : 0;
    return start + (cs_is_own_block(layout.file, chunks.buffer) ? gpu * layout.file->parts : 0) +
           (uint32_t)chunks.offset;
}

/* "step 2 of thread block 5", by the file's own numbers. */
const char *cs_msccl_format_step_name(cube_scope *scope, const cs_msccl *file, uint32_t step);

#endif
