/* Each value gets its own address: in the output buffer if it is an output, and otherwise in scratch. A step
 * then depends only on the producers of its operands, with two exceptions. A sum reuses the scratch address
 * of an operand that has no other use. In place, the output aliases the input, so a write to it waits for the
 * input's readers, or goes to scratch if reads remain. */
#include "formats/msccl_compile.h"
#include "util/sort.h"

typedef struct location {
    cs_msccl_address address;
    cs_msccl_step_reference producer;
    uint32_t remaining_uses;
    uint32_t readers; /* of an input: its latest, plus 1 */
} location;

typedef struct reader {
    cs_msccl_step_reference step;
    uint32_t next;
} reader;

typedef struct compiler {
    cube_scope *scope;
    cs_dataflow *flow;
    cs_msccl_program *program;
    location *locations; /* for each value */
    CUBE_ARRAY(reader) readers;
    cs_keyed_array order, spare;
    CUBE_ARRAY(cs_assignment) batch; /* those being turned into steps */
} compiler;

uint32_t cs_msccl_get_buffer_size(const cs_dataflow *flow, char buffer)
{
    cube_range blocks = buffer == 'i' ? cube_inputs(flow->goal, 0) : cube_outputs(flow->goal, 0);
    return blocks.count * flow->parts; /* the root has both buffers in full */
}

static cs_msccl_address make_address(const compiler *self, char buffer, uint32_t chunk)
{
    return (cs_msccl_address){buffer, (uint16_t)(chunk % cs_msccl_get_buffer_size(self->flow, buffer))};
}

/* In place, the input value that is overwritten when `value` is written to the output; 0 if there is none. */
static uint32_t get_aliased_input(const compiler *self, uint32_t value)
{
    const cs_dataflow *flow = self->flow;
    const cs_chunk_value *definition = &flow->values.at[value];
    bool shares_memory = definition->output != CUBE_NONE && cs_msccl_runs_in_place(flow->goal);
    return shares_memory ? flow->inputs[(size_t)definition->rank * flow->chunks + definition->output] : 0;
}

static cs_msccl_address allocate_address(const compiler *self, const cs_assignment *assignment)
{
    const cs_chunk_value *result = &self->flow->values.at[assignment->result];
    const cs_chunk_value *held = &self->flow->values.at[assignment->held];
    uint32_t input = get_aliased_input(self, assignment->result);
    bool input_is_free =
        !input || self->locations[input].remaining_uses == (assignment->held == input ? 1 : 0);
    if (result->output != CUBE_NONE && input_is_free)
        return make_address(self, 'o', result->output);
    if (self->locations[assignment->held].address.buffer == 's' && held->uses == 1 &&
        held->output == CUBE_NONE)
        return self->locations[assignment->held].address;
    return cs_msccl_allocate_scratch(self->program, result->rank);
}

/* Steps, each for a run of assignments with contiguous chunks. */

static cs_msccl_task make_task(const compiler *self, const char *type, uint32_t source, uint32_t destination,
                               uint32_t count)
{
    return (cs_msccl_task){
        self->flow->values.at[source].rank,
        {type, self->locations[source].address, self->locations[destination].address, (uint8_t)count}};
}

static void add_antidependencies(const compiler *self, cs_msccl_task *task, uint32_t value)
{
    uint32_t input = self->locations[value].address.buffer == 'o' ? get_aliased_input(self, value) : 0;
    for (uint32_t i = self->locations[input].readers; i; i = self->readers.at[i - 1].next)
        cs_msccl_add_dependency(&task->waits, self->readers.at[i - 1].step);
}

static void record_read(compiler *self, uint32_t value, cs_msccl_step_reference step)
{
    location *read = &self->locations[value];
    if (read->address.buffer == 'i') {
        *CUBE_APPEND(self->scope, self->readers) = (reader){step, read->readers};
        read->readers = (uint32_t)self->readers.count;
    }
}

static void add_message(compiler *self, const cs_assignment *run, uint32_t count)
{
    cs_msccl_task send = make_task(self, "s", run->incoming, run->incoming, count);
    cs_msccl_task receive =
        make_task(self, run->held ? "rrc" : "r", run->held ? run->held : run->result, run->result, count);
    for (const cs_assignment *item = run; item < run + count; item++) {
        cs_msccl_add_dependency(&send.waits, self->locations[item->incoming].producer);
        cs_msccl_add_dependency(&receive.waits, self->locations[item->held].producer);
        add_antidependencies(self, &receive, item->result);
    }
    cs_msccl_add_message(self->program, &send, &receive);
    for (const cs_assignment *item = run; item < run + count; item++) {
        record_read(self, item->incoming, send.added);
        record_read(self, item->held, receive.added);
        self->locations[item->result].producer = receive.added;
    }
}

/* Copies, or adds, one operand of each assignment to its result. */
static void add_local_step(compiler *self, const char *type, const cs_assignment *run, uint32_t count,
                           bool uses_held)
{
    cs_msccl_task work = make_task(self, type, uses_held ? run->held : run->incoming, run->result, count);
    for (const cs_assignment *item = run; item < run + count; item++) {
        cs_msccl_add_dependency(&work.waits, self->locations[item->incoming].producer);
        cs_msccl_add_dependency(&work.waits, self->locations[item->held].producer);
        cs_msccl_add_dependency(&work.waits, self->locations[item->result].producer);
        add_antidependencies(self, &work, item->result);
    }
    cs_msccl_add_local(self->program, &work);
    for (const cs_assignment *item = run; item < run + count; item++) {
        record_read(self, uses_held ? item->held : item->incoming, work.added);
        self->locations[item->result].producer = work.added;
    }
}

static uint32_t get_address_key(const compiler *self, uint32_t value)
{
    cs_msccl_address address = self->locations[value].address;
    return (uint32_t)address.buffer << 16 | address.offset;
}

static void add_run(compiler *self, const cs_assignment *run, uint32_t count)
{
    if (self->flow->values.at[run->incoming].rank != self->flow->values.at[run->result].rank) {
        add_message(self, run, count);
        return;
    }
    if (run->held && get_address_key(self, run->held) != get_address_key(self, run->result))
        add_local_step(self, "cpy", run, count, true);
    add_local_step(self, run->held ? "re" : "cpy", run, count, false);
}

static bool is_contiguous(const compiler *self, const cs_assignment *next)
{
    const cs_assignment *last = next - 1;
    return get_address_key(self, next->incoming) == get_address_key(self, last->incoming) + 1 &&
           get_address_key(self, next->result) == get_address_key(self, last->result) + 1 &&
           get_address_key(self, next->held) == get_address_key(self, last->held) + (last->held != 0);
}

static void add_batch(compiler *self)
{
    for (size_t first = 0, end = 1; first < self->batch.count; first = end++) {
        while (end < self->batch.count && end - first < CS_MSCCL_MAX_STEP_CHUNKS &&
               is_contiguous(self, &self->batch.at[end]))
            end++;
        add_run(self, &self->batch.at[first], (uint32_t)(end - first));
    }
    self->batch.count = 0;
}

/* Chunks are sorted by their address at the sender, which maximizes the contiguous runs. */
static void add_transfer(compiler *self, cube_range transfer)
{
    const cs_assignment *all = self->flow->assignments.at + transfer.first;
    self->order.count = 0;
    for (uint32_t i = 0; i < transfer.count; i++)
        *CUBE_APPEND(self->scope, self->order) = (cs_keyed){get_address_key(self, all[i].incoming), i};
    cs_sort(self->scope, &self->order, &self->spare);
    for (uint32_t i = 0; i < transfer.count; i++) {
        const cs_assignment *next = &all[self->order.at[i].value];
        self->locations[next->result].address = allocate_address(self, next);
        *CUBE_APPEND(self->scope, self->batch) = *next;
    }
    add_batch(self);
    for (uint32_t i = 0; i < transfer.count; i++) {
        self->locations[all[i].incoming].remaining_uses--;
        self->locations[all[i].held].remaining_uses--;
    }
}

/* Copies the outputs of `rank` that are in buffer `from` to the output buffer, where later steps read them. A
 * spare value represents each old address. */
static void copy_to_output(compiler *self, cube_rank rank, char from)
{
    cs_dataflow *flow = self->flow;
    for (uint32_t chunk = 0; chunk < flow->chunks; chunk++) {
        uint32_t value = flow->outputs[(size_t)rank * flow->chunks + chunk];
        if (self->locations[value].address.buffer != from)
            continue;
        uint32_t spare = (uint32_t)(flow->values.count - flow->chunks) + chunk;
        flow->values.at[spare].rank = rank;
        self->locations[spare] = self->locations[value];
        self->locations[value].address = make_address(self, 'o', chunk);
        *CUBE_APPEND(self->scope, self->batch) = (cs_assignment){value, spare, 0};
    }
    add_batch(self);
}

cs_msccl_program *cs_msccl_compile(cube_scope *scope, cs_dataflow *flow, cs_msccl_sharing sharing)
{
    cube_rank ranks = flow->goal->ranks;
    compiler self = {.scope = scope, .flow = flow, .program = cs_msccl_program_new(scope, ranks, sharing)};
    for (uint32_t spare = 0; spare < flow->chunks; spare++)
        *CUBE_APPEND(scope, flow->values) = (cs_chunk_value){0, 0, CUBE_NONE, CUBE_NONE};
    self.locations = CUBE_NEW(scope, location, flow->values.count);
    for (size_t value = 1; value < flow->values.count; value++) {
        self.locations[value].remaining_uses = flow->values.at[value].uses;
        if (flow->values.at[value].input != CUBE_NONE)
            self.locations[value].address = make_address(&self, 'i', flow->values.at[value].input);
    }
    for (cube_rank rank = 0; rank < ranks; rank++)
        copy_to_output(&self, rank, 'i');
    for (size_t i = 0; i < flow->transfers.count; i++) {
        add_transfer(&self, flow->transfers.at[i]);
        if (i % 1024 == 0)
            cube_poll(scope, 0);
    }
    for (cube_rank rank = 0; rank < ranks; rank++)
        copy_to_output(&self, rank, 's');
    return self.program;
}
