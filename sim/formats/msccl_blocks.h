/* An MSCCL program under construction: each GPU's thread blocks and their steps, within the runtimes' limits.
 *
 * Steps are appended in one global order, a send together with its receive, and depend only on earlier steps.
 * The program therefore cannot deadlock, even with synchronous sends, however steps are assigned to thread
 * blocks. */
#ifndef CS_MSCCL_BLOCKS_H
#define CS_MSCCL_BLOCKS_H

#include <cubesim/step.h>

/* The limits common to the loaders of microsoft/msccl and Azure/msccl-executor-nccl. */
enum {
    CS_MSCCL_MAX_GPUS = 1024,
    CS_MSCCL_MAX_ELEMENTS = 4095,  /* that a GPU loads: <algo>, every <gpu>, and its own blocks and steps */
    CS_MSCCL_MAX_BLOCKS = 128,     /* a GPU */
    CS_MSCCL_MAX_STEPS = 64,       /* a thread block */
    CS_MSCCL_MAX_STEP_CHUNKS = 71, /* chunks a step */
    CS_MSCCL_MAX_BUFFER_CHUNKS = 32768, /* a buffer */
    CS_MSCCL_MAX_CHANNELS = 32,
    CS_MSCCL_MAX_PEERS = 32 /* thread blocks of a GPU that send on one channel, and as many that receive */
};

/* RCCL's limit on the thread blocks of a GPU. */
constexpr uint32_t CS_RCCL_MAX_BLOCKS = 64;

/* Which steps may share a thread block. Later modes need fewer thread blocks. */
typedef enum cs_msccl_sharing : uint8_t {
    CS_MSCCL_SEPARATE,   /* a thread block only sends, only receives or only works locally */
    CS_MSCCL_SEND_FIRST, /* a receiving connection may join the thread block of an earlier sending one */
    CS_MSCCL_ANY_ORDER,  /* at RCCL's limit, also the reverse, which delays the send */
} cs_msccl_sharing;

typedef struct cs_msccl_address {
    char buffer; /* 'i', 'o' or 's' */
    uint16_t offset;
} cs_msccl_address;

/* A step of the same GPU. */
typedef struct cs_msccl_step_reference {
    uint8_t block;
    uint8_t steps; /* of that block, up to and with this one; 0 for no step */
} cs_msccl_step_reference;

typedef struct cs_msccl_op {
    const char *type;
    cs_msccl_address source, destination;
    uint8_t count;
    bool signals;
    cs_msccl_step_reference awaited;
} cs_msccl_op;

/* For each thread block of a GPU, a number of its steps. */
typedef struct cs_msccl_dependencies {
    uint8_t steps[CS_MSCCL_MAX_BLOCKS];
} cs_msccl_dependencies;

static inline void cs_msccl_add_dependency(cs_msccl_dependencies *waits, cs_msccl_step_reference step)
{
    waits->steps[step.block] = CUBE_MAX(waits->steps[step.block], step.steps);
}

typedef struct cs_msccl_block {
    int send, recv, channel;
    cs_msccl_dependencies awaited; /* so far */
    CUBE_ARRAY(cs_msccl_op) steps;
} cs_msccl_block;

typedef struct cs_msccl_gpu {
    CUBE_ARRAY(cs_msccl_block) blocks;
    uint32_t scratch, elements;
    uint32_t local; /* the thread block for local work, or CUBE_NONE */
    uint8_t senders[CS_MSCCL_MAX_CHANNELS], receivers[CS_MSCCL_MAX_CHANNELS];
} cs_msccl_gpu;

typedef struct cs_msccl_program {
    cube_scope *scope;
    cube_rank ranks;
    uint32_t channels;
    cs_msccl_gpu *gpus;
    struct cs_msccl_connection *connections; /* for each ordered pair of GPUs */
    uint32_t max_block_count;                /* of any GPU */
    cs_msccl_sharing sharing;
} cs_msccl_program;

/* A step to append, with its dependencies. */
typedef struct cs_msccl_task {
    cube_rank gpu;
    cs_msccl_op op;
    cs_msccl_dependencies waits;
    cs_msccl_step_reference added; /* output: the appended step */
} cs_msccl_task;

cs_msccl_program *cs_msccl_program_new(cube_scope *scope, cube_rank ranks, cs_msccl_sharing sharing);

/* These refuse what does not fit, naming the limit. */
void cs_msccl_add_message(cs_msccl_program *program, cs_msccl_task *send, cs_msccl_task *receive);
void cs_msccl_add_local(cs_msccl_program *program, cs_msccl_task *work);
cs_msccl_address cs_msccl_allocate_scratch(cs_msccl_program *program, cube_rank gpu);

#endif
