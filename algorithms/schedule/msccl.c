/* Running MSCCL's algorithms. A thread block is a lane, and a chunk is a part. */
#include "plugin/builtin_api.h"
#include "schedule/msccl_hazards.h"
#include "schedule/msccl_xml.h"

#include <inttypes.h>

/* Each step of the file waits, then receives and works, then sends. */
enum { WAITING, WORKING, SENDING, PHASES };

typedef struct replay {
    cube_naming naming;
    cs_msccl_layout layout;
} replay;

static cube_data make_payload(const cube_plan *plan, cube_step *step, uint32_t address, int32_t count)
{
    cube_data data = cube_packets(0);
    for (uint32_t at = address, end = at + (uint32_t)count, run; at < end; at += run) {
        run = CUBE_MIN(plan->parts - at % plan->parts, end - at);
        data = cube_join(data, cube_parts(step, at / plan->parts, at % plan->parts, run));
    }
    return data;
}

static cube_data make_buffer_payload(const cube_plan *plan, cube_step *step, cs_chunks chunks, int32_t count)
{
    return make_payload(
        plan, step, cs_get_chunk_address(((const replay *)plan->data)->layout, step->rank, chunks), count);
}

static cs_chunks get_temporary(const cs_thread_block *block)
{
    return (cs_chunks){'s', (int32_t)block->temporary};
}

static void post_receive_and_compute(const cube_plan *plan, cube_step *step, const cs_thread_block *block,
                                     const cs_msccl_step *op)
{
    cube_data source = make_buffer_payload(plan, step, op->source, op->effects & CS_READS ? op->count : 0);
    cube_data destination =
        make_buffer_payload(plan, step, op->destination, op->effects & CS_WRITES ? op->count : 0);
    if (op->effects & CS_RECEIVES && op->effects & CS_READS) {
        cube_data sum = make_buffer_payload(plan, step, get_temporary(block), op->count);
        cube_recv(step, (cube_rank)block->recv, sum);
        cube_combine(step, source, sum);
        source = sum;
    } else if (op->effects & CS_RECEIVES) {
        cube_recv(step, (cube_rank)block->recv, destination);
    }
    if (op->effects & CS_READS && op->effects & CS_WRITES)
        cube_local(step, op->effects & CS_ACCUMULATES ? CUBE_COMBINE : CUBE_COPY, source, destination);
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cs_msccl *file = ((const replay *)plan->data)->layout.file;
    uint32_t first_block = file->gpus[step->rank].first;
    const cs_thread_block *block = &file->blocks.at[first_block + step->lane];
    if (step->index / PHASES == block->steps.count) {
        cube_end(step);
        return;
    }
    const cs_msccl_step *op = &file->steps.at[block->steps.first + step->index / PHASES];
    step->tag = (uint32_t)block->channel;
    if (step->index % PHASES == WAITING && op->awaited != CUBE_NONE) {
        uint32_t other = file->steps.at[op->awaited].block;
        cube_wait(step, other - first_block, PHASES * (op->awaited - file->blocks.at[other].steps.first + 1));
    } else if (step->index % PHASES == WORKING) {
        post_receive_and_compute(plan, step, block, op);
    } else if (step->index % PHASES == SENDING && op->effects & CS_SENDS) {
        cs_chunks sent = !(op->effects & CS_RECEIVES) ? op->source
                         : op->effects & CS_READS     ? get_temporary(block)
                                                      : op->destination;
        cube_send(step, (cube_rank)block->send, make_buffer_payload(plan, step, sent, op->count));
    }
}

static uint32_t count_lanes(const cube_plan *plan, cube_rank rank)
{
    return ((const replay *)plan->data)->layout.file->gpus[rank].count;
}

/* Error messages use the file's terms and indices. */

static const char *format_step_name(const cube_naming *naming, cube_scope *scope, cube_rank rank,
                                    uint32_t lane, uint32_t index)
{
    const cs_msccl *file = ((const replay *)naming)->layout.file;
    const cs_thread_block *block = &file->blocks.at[file->gpus[rank].first + lane];
    return cs_msccl_format_step_name(scope, file, block->steps.first + index / PHASES);
}

static void build_plan_for_layout(cube_job *job, cube_plan *plan, cs_msccl_layout layout)
{
    replay *self = plan->data = CUBE_NEW(job->scope, replay, 1);
    *self = (replay){{"GPU", "chunk", format_step_name}, layout};
    plan->naming = &self->naming;
    plan->step = post_step;
    plan->steps = CUBE_UNTIL_END;
    plan->lanes_of = count_lanes;
    plan->parts = layout.file->parts;
    plan->scratch = (cs_get_scratch_address(layout) + layout.file->scratch + plan->parts - 1) / plan->parts -
                    cube_block_count(&job->goal);
    plan->out_of_place = !layout.in_place;
    plan->reads_unwritten = true; /* TACCL's files do; cs_check_hazards finds where it matters */
}

/* The file must also be right out of place, where it takes the same time. */
static void check_out_of_place(cube_scope *, void *context)
{
    cube_job *job = context;
    cs_msccl_layout layout = {(const cs_msccl *)job->schedule, false};
    cube_plan other = cube_plan_for(job->shape);
    build_plan_for_layout(job, &other, layout);
    cs_check_hazards(job, layout);
    cs_verify_plan(job, &other);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    const cs_msccl *file = (const cs_msccl *)job->schedule;
    cs_msccl_layout layout = {file, file->in_place};
    if (job->size % file->parts) { /* any chunk may be copied to any offset, so all need the same length */
        job->size += file->parts - job->size % file->parts;
        job->remark = cube_format(job->scope, "size is rounded up to %" PRIu64 ", to make %u equal chunks",
                                  job->size, file->parts);
    }
    build_plan_for_layout(job, plan, layout);
    cs_check_signals(job->scope, file);
    if (!cs_is_plan_verified(job, plan))
        return;
    cs_check_hazards(job, layout);
    cube_error error;
    if (file->in_place && file->out_of_place && !cube_catch(job->scope, check_out_of_place, job, &error))
        cube_fail(job->scope, error.status, "%s%s", error.status == CUBE_WRONG_DATA ? "out of place, " : "",
                  error.message);
}

static const cube_key keys[] = {
    {"root", .type = CUBE_KEY_INTEGER},
    {"op", .type = CUBE_KEY_CHOICE},
    {"values", .type = CUBE_KEY_INTEGERS},
    {},
};

const cube_algorithm cs_schedule_msccl = {
    .name = "schedule/msccl",
    .summary = "an MSCCL XML file, checked as its collective",
    .keys = keys,
    .plan = build_plan,
    .read = cs_read_msccl,
};
