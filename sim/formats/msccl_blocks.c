#include "formats/msccl_blocks.h"

/* The messages from one GPU to another. When a thread block at either end is full, the connection moves to
 * another channel. */
typedef struct cs_msccl_connection {
    uint32_t channels; /* a bit for each that it has used */
    uint8_t sender, receiver;
} connection;

cs_msccl_program *cs_msccl_program_new(cube_scope *scope, cube_rank ranks, cs_msccl_sharing sharing)
{
    cs_msccl_program *program = CUBE_NEW(scope, cs_msccl_program, 1);
    *program = (cs_msccl_program){scope,
                                  ranks,
                                  1,
                                  CUBE_NEW(scope, cs_msccl_gpu, ranks),
                                  CUBE_NEW(scope, connection, (size_t)ranks * ranks),
                                  .sharing = sharing};
    for (cube_rank gpu = 0; gpu < ranks; gpu++)
        program->gpus[gpu] = (cs_msccl_gpu){.elements = 1 + ranks, .local = CUBE_NONE};
    return program;
}

static void check_limit(const cs_msccl_program *program, cube_rank gpu, size_t required, size_t limit,
                        const char *resource)
{
    if (required > limit)
        cube_fail(program->scope, CUBE_REFUSED, "GPU %u would need more than the limit of %zu %s", gpu, limit,
                  resource);
}

static void count_element(const cs_msccl_program *program, cube_rank gpu)
{
    check_limit(program, gpu, ++program->gpus[gpu].elements, CS_MSCCL_MAX_ELEMENTS,
                "elements (GPUs, thread blocks and steps)");
}

cs_msccl_address cs_msccl_allocate_scratch(cs_msccl_program *program, cube_rank gpu)
{
    check_limit(program, gpu, ++program->gpus[gpu].scratch, CS_MSCCL_MAX_BUFFER_CHUNKS, "chunks of scratch");
    return (cs_msccl_address){'s', (uint16_t)(program->gpus[gpu].scratch - 1)};
}

static uint8_t add_block(cs_msccl_program *program, cube_rank gpu, cs_msccl_block block)
{
    cs_msccl_gpu *owner = &program->gpus[gpu];
    check_limit(program, gpu, owner->blocks.count + 1, CS_MSCCL_MAX_BLOCKS, "thread blocks");
    count_element(program, gpu);
    *CUBE_APPEND(program->scope, owner->blocks) = block;
    program->max_block_count = CUBE_MAX(program->max_block_count, (uint32_t)owner->blocks.count);
    return (uint8_t)(owner->blocks.count - 1);
}

static bool must_wait(const cs_msccl_gpu *gpu, const cs_msccl_task *task, uint32_t block, uint32_t other)
{
    return other != block && task->waits.steps[other] > gpu->blocks.at[block].awaited.steps[other];
}

/* A step waits for one other, so each further wait takes a `nop`. */
static size_t count_steps_with(const cs_msccl_program *program, const cs_msccl_task *task, uint32_t block)
{
    const cs_msccl_gpu *gpu = &program->gpus[task->gpu];
    size_t waits = 0;
    for (uint32_t other = 0; other < gpu->blocks.count; other++)
        waits += must_wait(gpu, task, block, other);
    return gpu->blocks.at[block].steps.count + CUBE_MAX(waits, 1);
}

static void append_step(const cs_msccl_program *program, cs_msccl_task *task, uint8_t block)
{
    static const cs_msccl_op nop = {"nop", {'i', 0}, {'o', 0}};
    cs_msccl_gpu *gpu = &program->gpus[task->gpu];
    cs_msccl_block *thread_block = &gpu->blocks.at[block];
    check_limit(program, task->gpu, count_steps_with(program, task, block), CS_MSCCL_MAX_STEPS,
                "steps in a thread block");
    cs_msccl_step_reference pending = {};
    for (uint32_t other = 0; other < gpu->blocks.count; other++) {
        if (!must_wait(gpu, task, block, other))
            continue;
        if (pending.steps) {
            count_element(program, task->gpu);
            *CUBE_APPEND(program->scope, thread_block->steps) = nop;
            thread_block->steps.at[thread_block->steps.count - 1].awaited = pending;
        }
        pending = (cs_msccl_step_reference){(uint8_t)other, task->waits.steps[other]};
        thread_block->awaited.steps[other] = pending.steps;
        gpu->blocks.at[other].steps.at[pending.steps - 1].signals = true;
    }
    count_element(program, task->gpu);
    task->op.awaited = pending;
    *CUBE_APPEND(program->scope, thread_block->steps) = task->op;
    task->added = (cs_msccl_step_reference){block, (uint8_t)thread_block->steps.count};
}

static bool must_share(const cs_msccl_program *program, const cs_msccl_gpu *gpu)
{
    return program->sharing == CS_MSCCL_ANY_ORDER && gpu->blocks.count >= CS_RCCL_MAX_BLOCKS;
}

/* Whether `block` has no peer yet in the direction of `endpoint`, and may use its channel. */
static bool can_attach(const cs_msccl_block *block, cs_msccl_block endpoint)
{
    bool has_peer = block->send >= 0 || block->recv >= 0;
    return !has_peer ||
           (block->channel == endpoint.channel && (endpoint.send >= 0 ? block->send : block->recv) < 0);
}

/* Returns the thread block for `endpoint`, one end of a new connection whose first step is `task`. */
static uint8_t attach_endpoint(cs_msccl_program *program, const cs_msccl_task *task, cs_msccl_block endpoint)
{
    cs_msccl_gpu *gpu = &program->gpus[task->gpu];
    for (uint32_t index = 0; program->sharing != CS_MSCCL_SEPARATE && index < gpu->blocks.count; index++) {
        cs_msccl_block *block = &gpu->blocks.at[index];
        bool delays_send = block->recv >= 0 && !must_share(program, gpu);
        if (can_attach(block, endpoint) && !delays_send &&
            count_steps_with(program, task, index) <= CS_MSCCL_MAX_STEPS) {
            block->send = CUBE_MAX(block->send, endpoint.send);
            block->recv = CUBE_MAX(block->recv, endpoint.recv);
            block->channel = endpoint.channel;
            return (uint8_t)index;
        }
    }
    return add_block(program, task->gpu, endpoint);
}

static void open_channel(cs_msccl_program *program, connection *link, cs_msccl_task *send,
                         const cs_msccl_task *receive)
{
    cube_rank to = receive->gpu;
    cs_msccl_gpu *sender = &program->gpus[send->gpu];
    cs_msccl_gpu *receiver = &program->gpus[to];
    uint32_t channel = 0;
    while (link->channels >> channel & 1 || sender->senders[channel] == CS_MSCCL_MAX_PEERS ||
           receiver->receivers[channel] == CS_MSCCL_MAX_PEERS)
        check_limit(program, send->gpu, ++channel + 1, CS_MSCCL_MAX_CHANNELS, "channels");
    if (link->channels) /* or later messages would overtake earlier ones */
        cs_msccl_add_dependency(
            &send->waits,
            (cs_msccl_step_reference){link->sender, (uint8_t)sender->blocks.at[link->sender].steps.count});
    link->channels |= 1U << channel;
    link->sender = attach_endpoint(program, send, (cs_msccl_block){(int)to, -1, (int)channel});
    link->receiver = attach_endpoint(program, receive, (cs_msccl_block){-1, (int)send->gpu, (int)channel});
    sender->senders[channel]++;
    receiver->receivers[channel]++;
    program->channels = CUBE_MAX(program->channels, channel + 1);
}

void cs_msccl_add_message(cs_msccl_program *program, cs_msccl_task *send, cs_msccl_task *receive)
{
    connection *link = &program->connections[(size_t)send->gpu * program->ranks + receive->gpu];
    if (!link->channels || count_steps_with(program, send, link->sender) > CS_MSCCL_MAX_STEPS ||
        count_steps_with(program, receive, link->receiver) > CS_MSCCL_MAX_STEPS)
        open_channel(program, link, send, receive);
    append_step(program, send, link->sender);
    append_step(program, receive, link->receiver);
}

void cs_msccl_add_local(cs_msccl_program *program, cs_msccl_task *work)
{
    cs_msccl_gpu *gpu = &program->gpus[work->gpu];
    if (gpu->local == CUBE_NONE && must_share(program, gpu))
        gpu->local = 0;
    if (gpu->local == CUBE_NONE || count_steps_with(program, work, gpu->local) > CS_MSCCL_MAX_STEPS)
        gpu->local = add_block(program, work->gpu, (cs_msccl_block){-1, -1, 0});
    append_step(program, work, (uint8_t)gpu->local);
}
