/* Parses MSCCL XML and checks the ranges of its attributes. */
#include "schedule/msccl_xml.h"
#include "formats/xml.h"
#include "util/string_table.h"
#include "util/text.h"

#include <string.h>

constexpr int MAX_GPUS = 1 << 20;
constexpr int MAX_CHUNKS = 1 << 24;
constexpr int MAX_SCRATCH = 1 << 29;
enum { ALGO, GPU, BLOCK, STEP, LEVELS };

/* A `depid` and `deps`, which may name a thread block that comes later. */
typedef struct dependency {
    uint32_t step, line;
    int32_t block_id, awaited;
} dependency;

typedef struct reader {
    cube_scope *scope;
    const char *path;
    cs_msccl *file;
    const cs_xml_element *element;
    uint32_t open; /* how many of algo, gpu, tb and step are open */
    bool *defined; /* for each GPU */
    /* The current GPU. */
    cube_rank gpu;
    uint32_t scratch, used; /* its scratch buffer, and that with its thread blocks' own chunks */
    cs_string_table *block_ids;
    CUBE_ARRAY(dependency) dependencies;
} reader;

#define REFUSE(self, format, ...)                                                                            \
    cube_fail((self)->scope, CUBE_REFUSED, "%s:%u: " format, (self)->path, (self)->element->line, __VA_ARGS__)

/* nullptr as `default_value` makes the attribute required. */
static const char *get_attribute(const reader *self, const char *name, const char *default_value)
{
    const char *text = cs_get_xml_attribute(self->element, name);
    if (!text && !default_value)
        REFUSE(self, "<%s> lacks the attribute '%s'", self->element->name, name);
    return text ? text + strspn(text, " ") : default_value;
}

static int32_t read_integer(const reader *self, const char *name, const char *default_value, int32_t min,
                            int32_t max)
{
    const char *text = get_attribute(self, name, default_value);
    cube_number number = {};
    bool is_integer =
        !cube_parse_number(text + (*text == '-'), CUBE_PLAIN, &number) && number.denominator == 1;
    double value = *text == '-' ? -number.value : number.value;
    if (!is_integer || value < min || value > max)
        REFUSE(self, "%s='%.40s': expected an integer from %d to %d", name, text, min, max);
    return (int32_t)value;
}

static void read_algo(reader *self)
{
    static const struct {
        const char *name;
        cube_collective collective;
    } kinds[] = {{"allreduce", CUBE_ALLREDUCE},
                 {"allgather", CUBE_TOTAL_EXCHANGE},
                 {"alltoall", CUBE_TRANSPOSITION},
                 {"reduce_scatter", CUBE_REDUCE_SCATTER},
                 {"reducescatter", CUBE_REDUCE_SCATTER},
                 {"broadcast", CUBE_BROADCAST},
                 {"reduce", CUBE_REDUCE},
                 {"scatter", CUBE_SCATTER},
                 {"gather", CUBE_GATHER},
                 {"custom", CUBE_NO_COLLECTIVE}};
    cs_msccl *file = self->file;
    const char *name = get_attribute(self, "coll", nullptr);
    size_t kind = CS_FIND_NAME(kinds, name);
    if (kind == CUBE_COUNT(kinds))
        REFUSE(self,
               "coll='%.40s': the known ones are allreduce, allgather, alltoall, reduce_scatter, "
               "broadcast, reduce, scatter, gather and custom",
               name);
    cube_rank ranks = (cube_rank)read_integer(self, "ngpus", nullptr, 1, MAX_GPUS);
    file->schedule = (cube_schedule){ranks, kinds[kind].collective};
    file->chunks = (uint32_t)read_integer(self, "nchunksperloop", nullptr, 1, MAX_CHUNKS);
    uint32_t blocks = cube_block_count(&(cube_goal){.collective = kinds[kind].collective, .ranks = ranks});
    if (file->chunks % blocks)
        REFUSE(self, "nchunksperloop='%u': this collective needs a multiple of its %u GPUs", file->chunks,
               ranks);
    file->parts = file->chunks / blocks;
    file->in_place = read_integer(self, "inplace", "0", 0, 1);
    file->out_of_place = read_integer(self, "outofplace", "0", 0, 1) || !file->in_place;
    file->gpus = CUBE_NEW(self->scope, cube_range, ranks);
    self->defined = CUBE_NEW(self->scope, bool, ranks);
}

static void read_gpu(reader *self)
{
    self->gpu = (cube_rank)read_integer(self, "id", nullptr, 0, (int32_t)self->file->schedule.ranks - 1);
    if (self->defined[self->gpu])
        REFUSE(self, "id='%u': this GPU is defined twice", self->gpu);
    self->defined[self->gpu] = true;
    self->file->gpus[self->gpu].first = (uint32_t)self->file->blocks.count;
    self->used = self->scratch = (uint32_t)read_integer(self, "s_chunks", "0", 0, MAX_CHUNKS);
    self->dependencies.count = 0;
    cs_clear_string_table(self->block_ids);
}

/* The index of thread block `id` within its GPU, which is the block count if `id` is new. */
static uint32_t get_lane(const reader *self, int32_t id)
{
    return cs_intern_string(self->block_ids, (const char *)&id, sizeof id);
}

static void read_block(reader *self)
{
    cs_msccl *file = self->file;
    int32_t last = (int32_t)file->schedule.ranks - 1;
    cs_thread_block block = {
        .gpu = self->gpu, .temporary = self->used, .steps.first = (uint32_t)file->steps.count};
    block.id = read_integer(self, "id", nullptr, 0, INT32_MAX);
    if (get_lane(self, block.id) < file->gpus[self->gpu].count)
        REFUSE(self, "id='%d': this thread block is defined twice", block.id);
    block.send = read_integer(self, "send", "-1", -1, last);
    block.recv = read_integer(self, "recv", "-1", -1, last);
    block.channel = read_integer(self, "chan", "0", 0, INT32_MAX);
    *CUBE_APPEND(self->scope, file->blocks) = block;
    file->gpus[self->gpu].count++;
}

static cs_chunks read_chunks(const reader *self, const char *buffer, const char *offset, int32_t count)
{
    const cs_msccl *file = self->file;
    const char *name = get_attribute(self, buffer, nullptr);
    if (strlen(name) != 1 || !strchr("iosIOS", *name))
        REFUSE(self, "%s='%.40s': a buffer is i, o or s", buffer, name);
    cs_chunks chunks = {*name | 0x20, read_integer(self, offset, nullptr, 0, MAX_CHUNKS)};
    uint32_t size = chunks.buffer == 's'                   ? self->scratch
                    : cs_is_own_block(file, chunks.buffer) ? file->parts
                                                           : file->chunks;
    if ((uint32_t)(chunks.offset + count) > size && file->schedule.collective != CUBE_NO_COLLECTIVE)
        REFUSE(self, "chunk %d is out of range: buffer '%c' of GPU %u has %u", chunks.offset + count - 1,
               chunks.buffer, self->gpu, size);
    return chunks;
}

static int32_t read_type(const reader *self, const cs_thread_block *block)
{
    static const struct {
        const char *name;
        int32_t effects;
    } types[] = {
        {"s", CS_READS | CS_SENDS},
        {"r", CS_RECEIVES | CS_WRITES},
        {"rcs", CS_RECEIVES | CS_WRITES | CS_SENDS},
        {"rrc", CS_RECEIVES | CS_READS | CS_WRITES},
        {"rrs", CS_RECEIVES | CS_READS | CS_SENDS},
        {"rrcs", CS_RECEIVES | CS_READS | CS_WRITES | CS_SENDS},
        {"cpy", CS_READS | CS_WRITES},
        {"re", CS_READS | CS_WRITES | CS_ACCUMULATES},
        {"nop", 0},
    };
    const char *name = get_attribute(self, "type", nullptr);
    size_t type = CS_FIND_NAME(types, name);
    if (type == CUBE_COUNT(types))
        REFUSE(self, "type='%.40s': the known ones are s, r, rcs, rrc, rrs, rrcs, cpy, re and nop", name);
    int32_t effects = types[type].effects;
    if ((effects & CS_SENDS && block->send < 0) || (effects & CS_RECEIVES && block->recv < 0))
        REFUSE(self, "type='%.40s': its thread block has no peer for that", name);
    return effects;
}

static void read_step(reader *self)
{
    cs_msccl *file = self->file;
    cs_thread_block *block = &file->blocks.at[file->blocks.count - 1];
    cs_msccl_step step = {
        .effects = read_type(self, block), .block = (uint32_t)file->blocks.count - 1, .awaited = CUBE_NONE};
    if (read_integer(self, "s", nullptr, 0, INT32_MAX) != (int32_t)block->steps.count)
        REFUSE(self, "s='%.40s': steps count from 0 in order, so this one is %u",
               get_attribute(self, "s", ""), block->steps.count);
    /* Attributes that a step type does not use hold arbitrary values. */
    step.count = step.effects ? read_integer(self, "cnt", "1", 0, MAX_CHUNKS) : 0;
    if (step.effects & CS_READS)
        step.source = read_chunks(self, "srcbuf", "srcoff", step.count);
    if (step.effects & CS_WRITES)
        step.destination = read_chunks(self, "dstbuf", "dstoff", step.count);
    step.signals = read_integer(self, "hasdep", "1", 0, 1);
    int32_t awaited_block = read_integer(self, "depid", "-1", -1, INT32_MAX);
    if (awaited_block >= 0)
        *CUBE_APPEND(self->scope, self->dependencies) =
            (dependency){(uint32_t)file->steps.count, self->element->line, awaited_block,
                         read_integer(self, "deps", nullptr, 0, INT32_MAX)};
    if (step.effects & CS_RECEIVES && step.effects & CS_READS)
        self->used = CUBE_MAX(self->used, block->temporary + (uint32_t)step.count);
    if (self->used > MAX_SCRATCH)
        REFUSE(self, "GPU %u needs more than the limit of 2^29 scratch chunks", self->gpu);
    *CUBE_APPEND(self->scope, file->steps) = step;
    block->steps.count++;
}

static void finish_gpu(const reader *self)
{
    cs_msccl *file = self->file;
    cube_range own = file->gpus[self->gpu];
    file->scratch = CUBE_MAX(file->scratch, self->used);
    for (size_t i = 0; i < self->dependencies.count; i++) {
        const dependency *reference = &self->dependencies.at[i];
        uint32_t lane = get_lane(self, reference->block_id);
        cube_range steps = lane < own.count ? file->blocks.at[own.first + lane].steps : (cube_range){0, 0};
        if ((uint32_t)reference->awaited >= steps.count)
            cube_fail(self->scope, CUBE_REFUSED, "%s:%u: depid='%d' deps='%d': GPU %u has no such step",
                      self->path, reference->line, reference->block_id, reference->awaited, self->gpu);
        file->steps.at[reference->step].awaited = steps.first + (uint32_t)reference->awaited;
    }
}

static void start_element(void *context, const cs_xml_element *element)
{
    static const char *const names[LEVELS] = {"algo", "gpu", "tb", "step"};
    static void (*const readers[LEVELS])(reader *) = {read_algo, read_gpu, read_block, read_step};
    reader *self = context;
    self->element = element;
    if (element->depth == self->open && self->open < LEVELS &&
        cs_is_same_name(element->name, names[self->open]))
        readers[self->open++](self);
    else if (!cs_is_same_name(element->name, "copy") || element->depth == 0) /* TE-CCL adds <copy> */
        REFUSE(self, "<%.40s> does not belong here; <algo> holds <gpu>, which holds <tb>, which holds <step>",
               element->name);
}

static void end_element(void *context, const cs_xml_element *element)
{
    reader *self = context;
    if (element->depth + 1 != self->open)
        return;
    self->open--;
    if (self->open == GPU)
        finish_gpu(self);
}

const void *cs_read_msccl(cube_scope *scope, cube_text text, uint64_t *digest)
{
    if (text.bytes[strspn(text.bytes, " \t\r\n")] != '<')
        return nullptr;
    cs_msccl *file = CUBE_NEW(scope, cs_msccl, 1);
    reader self = {
        .scope = scope, .path = text.path, .file = file, .block_ids = cs_create_string_table(scope)};
    cs_read_xml(scope, text, start_element, end_element, &self);
    for (cube_rank gpu = 0; gpu < file->schedule.ranks; gpu++)
        if (!self.defined[gpu])
            cube_fail(scope, CUBE_REFUSED, "%s: ngpus='%u', but there is no <gpu> with id='%u'", text.path,
                      file->schedule.ranks, gpu);
    const uint32_t heading[] = {file->schedule.collective, file->schedule.ranks, file->parts, file->in_place,
                                file->out_of_place};
    *digest = cube_digest(0, heading, sizeof heading);
    *digest = cube_digest(*digest, file->blocks.at, file->blocks.count * sizeof *file->blocks.at);
    *digest = cube_digest(*digest, file->steps.at, file->steps.count * sizeof *file->steps.at);
    return file;
}
