/* The runtimes' parser accepts no XML declaration, tab or single quote. */
#include "formats/msccl_writer.h"
#include "formats/msccl_compile.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

const char *cs_msccl_get_collective_name(cube_collective collective)
{
    static const char *const collective_names[CUBE_NO_COLLECTIVE + 1] = {
        [CUBE_BROADCAST] = "broadcast",    [CUBE_REDUCE] = "reduce",
        [CUBE_ALLREDUCE] = "allreduce",    [CUBE_SCATTER] = "scatter",
        [CUBE_GATHER] = "gather",          [CUBE_TOTAL_EXCHANGE] = "allgather",
        [CUBE_TRANSPOSITION] = "alltoall", [CUBE_REDUCE_SCATTER] = "reducescatter"};
    return collective_names[collective];
}

typedef struct writer {
    cube_scope *scope;
    cs_string text;
} writer;

static void add_text(writer *self, const char *text)
{
    cs_add_text(self->scope, &self->text, text);
}

/* The attribute's opening quote ends `before`, and its closing one begins the next. */
static void add_number(writer *self, const char *before, int64_t number)
{
    add_text(self, before);
    add_text(self, number < 0 ? "-" : "");
    cs_add_integer(self->scope, &self->text, (uint64_t)(number < 0 ? -number : number));
}

static void write_step(writer *self, size_t number, const cs_msccl_op *op)
{
    add_number(self, "      <step s=\"", (int64_t)number);
    add_text(self, "\" type=\"");
    add_text(self, op->type);
    add_text(self, "\" srcbuf=\"");
    add_text(self, (const char[]){op->source.buffer, 0});
    add_number(self, "\" srcoff=\"", op->source.offset);
    add_text(self, "\" dstbuf=\"");
    add_text(self, (const char[]){op->destination.buffer, 0});
    add_number(self, "\" dstoff=\"", op->destination.offset);
    add_number(self, "\" cnt=\"", op->count);
    add_number(self, "\" depid=\"", op->awaited.steps ? op->awaited.block : -1);
    add_number(self, "\" deps=\"", op->awaited.steps - 1);
    add_number(self, "\" hasdep=\"", op->signals);
    add_text(self, "\"/>\n");
}

static void write_gpu(writer *self, const cs_dataflow *flow, const cs_msccl_gpu *gpu, cube_rank id)
{
    cs_add_format(self->scope, &self->text,
                  "  <gpu id=\"%u\" i_chunks=\"%u\" o_chunks=\"%u\" s_chunks=\"%u\">\n", id,
                  cs_msccl_get_buffer_size(flow, 'i'), cs_msccl_get_buffer_size(flow, 'o'), gpu->scratch);
    for (size_t b = 0; b < gpu->blocks.count; b++) {
        const cs_msccl_block *block = &gpu->blocks.at[b];
        cs_add_format(self->scope, &self->text, "    <tb id=\"%zu\" send=\"%d\" recv=\"%d\" chan=\"%d\">\n",
                      b, block->send, block->recv, block->channel);
        for (size_t s = 0; s < block->steps.count; s++)
            write_step(self, s, &block->steps.at[s]);
        add_text(self, "    </tb>\n");
    }
    add_text(self, "  </gpu>\n");
    cube_poll(self->scope, 0);
}

/* A plug-in's name may hold any character. */
static const char *sanitize_name(cube_scope *scope, const cube_job *job)
{
    char *name = cube_format(scope, "%.63s", job->point->algorithm->name);
    for (char *c = name; *c; c++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", *c))
            *c = '_';
    return name;
}

char *cs_msccl_format_program(cube_scope *scope, const cube_job *job, const cs_dataflow *flow,
                              const cs_msccl_program *program)
{
    /* A runtime may allocate scratch memory for maxBytes, so maxBytes stays near the planned size. */
    uint64_t buffer_size = CUBE_MIN(job->size * cube_block_count(&job->goal), INT64_MAX / 2);
    writer self = {.scope = scope};
    cs_add_format(
        scope, &self.text,
        "<algo name=\"%s\" proto=\"Simple\" nchannels=\"%u\" nchunksperloop=\"%u\" ngpus=\"%u\" coll=\"%s\" "
        "inplace=\"%d\" outofplace=\"1\" minBytes=\"0\" maxBytes=\"%" PRIu64 "\">\n",
        sanitize_name(scope, job), program->channels, flow->chunks, program->ranks,
        cs_msccl_get_collective_name(job->goal.collective), cs_msccl_runs_in_place(&job->goal),
        CUBE_MAX(2 * buffer_size, 1 << 20));
    for (cube_rank gpu = 0; gpu < program->ranks; gpu++)
        write_gpu(&self, flow, &program->gpus[gpu], gpu);
    add_text(&self, "</algo>\n");
    return self.text.at;
}
