/* Finds faults that one simulation can miss, because they depend on timing or on uninitialized memory.
 *
 * The happens-before relation orders a step after its predecessor in the thread block, the step that it
 * awaits, and the send that it receives. The steps are visited in topological order to list the conflicts:
 * pairs that access one chunk, at least one by writing. A conflict is a race unless happens-before orders it.
 */
#include "schedule/msccl_hazards.h"
#include "util/string_table.h"

/* Steps, readings and conflicts are linked by their index plus 1, so that 0 is none. */
typedef struct vertex {
    uint32_t sender;     /* the step whose message it receives */
    uint32_t conflicts;  /* those in which it comes later */
    uint32_t visited_by; /* the last thread block found to follow it */
    uint32_t payload;    /* where `payloads` has the origins of the chunks that it sends */
    bool is_on_stack, ordered;
} vertex;

typedef struct chunk {
    uint32_t writer, reads; /* the last step to write it, and those that have read it since */
    uint32_t origin;        /* the step that read the unwritten memory that this depends on */
    bool written, needed;   /* it is needed if it is an output, or some step reads it */
} chunk;

typedef struct chunk_read {
    uint32_t step, next;
} chunk_read;

typedef struct conflict {
    uint32_t earlier, address, next;
    bool earlier_writes, later_writes;
} conflict;

typedef CUBE_ARRAY(uint32_t) step_list;

typedef struct analysis {
    cube_scope *scope;
    const cube_goal *goal;
    cs_msccl_layout layout;
    const cs_msccl *file;
    vertex *vertices;
    chunk *chunks;
    size_t chunks_per_gpu; /* the chunks of one GPU */
    step_list order, payloads;
    step_list local_frontier,
        remote_frontier; /* the backward search's frontiers: on the current GPU, and across a message */
    CUBE_ARRAY(chunk_read) reads;
    CUBE_ARRAY(conflict) conflicts;
} analysis;

static const cs_thread_block *get_block(const cs_msccl *file, uint32_t step)
{
    return &file->blocks.at[file->steps.at[step].block];
}

void cs_check_signals(cube_scope *scope, const cs_msccl *file)
{
    for (uint32_t step = 0; step < file->steps.count; step++) {
        uint32_t awaited = file->steps.at[step].awaited;
        if (awaited != CUBE_NONE && !file->steps.at[awaited].signals)
            cube_fail(scope, CUBE_DEADLOCK,
                      "on GPU %u, %s waits for %s, which never signals, as it has hasdep=\"0\"",
                      get_block(file, step)->gpu, cs_msccl_format_step_name(scope, file, step),
                      cs_msccl_format_step_name(scope, file, awaited));
    }
}

/* Pairing sends with receives. */

/* The sends from one GPU to another on a channel, chained through `next` in order. */
typedef struct connection {
    uint32_t first, last;
    uint32_t ends[2]; /* the thread blocks that send and receive, plus 1 */
} connection;

typedef struct pairing {
    cs_string_table *numbers;
    CUBE_ARRAY(connection) connections;
    uint32_t *next;
} pairing;

/* Two thread blocks that share an end of a connection race for its message order. */
static connection *find_connection(const analysis *self, pairing *pairs, uint32_t step, bool receiving)
{
    const cs_thread_block *block = get_block(self->file, step);
    int32_t own = (int32_t)block->gpu;
    int32_t key[] = {receiving ? block->recv : own, receiving ? own : block->send, block->channel};
    uint32_t number = cs_intern_string(pairs->numbers, (const char *)key, sizeof key);
    if (number == pairs->connections.count)
        *CUBE_APPEND(self->scope, pairs->connections) = (connection){};
    connection *found = &pairs->connections.at[number];
    uint32_t user = self->file->steps.at[step].block + 1;
    if (found->ends[receiving] && found->ends[receiving] != user)
        cube_fail(
            self->scope, CUBE_WRONG_DATA,
            "a race on GPU %d: thread blocks %d and %d both %s GPU %d on channel %d, which allows only one",
            own, self->file->blocks.at[found->ends[receiving] - 1].id, block->id,
            receiving ? "receive from" : "send to", key[!receiving], block->channel);
    found->ends[receiving] = user;
    return found;
}

/* False if some receive has no send of its length. */
static bool pair_messages(const analysis *self)
{
    const cs_msccl *file = self->file;
    pairing pairs = {.numbers = cs_create_string_table(self->scope),
                     .next = CUBE_NEW(self->scope, uint32_t, file->steps.count)};
    pairs.connections.at =
        cube_grow(self->scope, nullptr, &pairs.connections.capacity, 1, sizeof(connection));
    for (uint32_t step = 0; step < file->steps.count; step++) {
        if (file->steps.at[step].effects & CS_SENDS) {
            connection *sends = find_connection(self, &pairs, step, false);
            *(sends->last ? &pairs.next[sends->last - 1] : &sends->first) = step + 1;
            sends->last = step + 1;
        }
    }
    for (uint32_t step = 0; step < file->steps.count; step++) {
        if (file->steps.at[step].effects & CS_RECEIVES) {
            connection *sends = find_connection(self, &pairs, step, true);
            if (!sends->first || file->steps.at[sends->first - 1].count != file->steps.at[step].count)
                return false;
            self->vertices[step].sender = sends->first;
            sends->first = pairs.next[sends->first - 1];
        }
    }
    return true;
}

/* Ordering the steps. */

enum { PREVIOUS, AWAITED, SENDER, PREDECESSORS };

/* The steps that one follows directly; CUBE_NONE where there is none. */
static void find_predecessors(const analysis *self, uint32_t step, uint32_t out[PREDECESSORS])
{
    out[PREVIOUS] = step > get_block(self->file, step)->steps.first ? step - 1 : CUBE_NONE;
    out[AWAITED] = self->file->steps.at[step].awaited;
    out[SENDER] = self->vertices[step].sender - 1;
}

/* Adds a step to the order, after all that it follows. False if that includes itself. */
static bool sort_topologically(analysis *self, uint32_t start)
{
    *CUBE_APPEND(self->scope, self->local_frontier) = start;
    while (self->local_frontier.count) {
        uint32_t step = self->local_frontier.at[self->local_frontier.count - 1];
        uint32_t before[PREDECESSORS];
        find_predecessors(self, step, before);
        self->vertices[step].is_on_stack = true;
        size_t i = 0;
        while (i < PREDECESSORS && (before[i] == CUBE_NONE || self->vertices[before[i]].ordered))
            i++;
        if (i < PREDECESSORS && self->vertices[before[i]].is_on_stack)
            return false;
        if (i < PREDECESSORS) {
            *CUBE_APPEND(self->scope, self->local_frontier) = before[i];
        } else {
            self->vertices[step].ordered = true;
            *CUBE_APPEND(self->scope, self->order) = step;
            self->local_frontier.count--;
        }
    }
    return true;
}

/* Tracking the chunks. */

static chunk *get_chunk(const analysis *self, uint32_t step, uint32_t address)
{
    return &self->chunks[get_block(self->file, step)->gpu * self->chunks_per_gpu + address];
}

static void record_conflict(analysis *self, uint32_t step, conflict found)
{
    uint32_t *latest = &self->vertices[step].conflicts;
    conflict last = *latest ? self->conflicts.at[*latest - 1] : (conflict){CUBE_NONE};
    bool known = last.earlier == found.earlier && get_chunk(self, step, last.address)->needed;
    if (known || self->file->steps.at[found.earlier].block == self->file->steps.at[step].block)
        return;
    found.next = *latest;
    *CUBE_APPEND(self->scope, self->conflicts) = found;
    *latest = (uint32_t)self->conflicts.count;
}

/* Returns the origin of what is read. */
static uint32_t read_chunk(analysis *self, uint32_t step, uint32_t address)
{
    chunk *read = get_chunk(self, step, address);
    if (read->writer)
        record_conflict(self, step, (conflict){read->writer - 1, address, .earlier_writes = true});
    *CUBE_APPEND(self->scope, self->reads) = (chunk_read){step, read->reads};
    read->reads = (uint32_t)self->reads.count;
    read->needed = true;
    return read->written ? read->origin : step + 1;
}

static void write_chunk(analysis *self, uint32_t step, uint32_t address, uint32_t origin)
{
    chunk *written = get_chunk(self, step, address);
    for (uint32_t i = written->reads; i; i = self->reads.at[i - 1].next)
        record_conflict(self, step, (conflict){self->reads.at[i - 1].step, address, .later_writes = true});
    if (written->writer && !written->reads) /* any reader lies between the two writers */
        record_conflict(self, step, (conflict){written->writer - 1, address, 0, true, true});
    *written = (chunk){step + 1, 0, origin, true, written->needed};
}

static void simulate_step(analysis *self, uint32_t step)
{
    const cs_msccl_step *op = &self->file->steps.at[step];
    vertex *own = &self->vertices[step];
    uint32_t source = cs_get_chunk_address(self->layout, get_block(self->file, step)->gpu, op->source);
    uint32_t destination =
        cs_get_chunk_address(self->layout, get_block(self->file, step)->gpu, op->destination);
    if (op->effects == (CS_READS | CS_WRITES) && source == destination)
        return; /* in place, a copy from the input to the output changes nothing */
    size_t first = self->payloads.count;
    for (uint32_t i = 0; i < (uint32_t)op->count; i++) {
        uint32_t received = own->sender ? self->payloads.at[self->vertices[own->sender - 1].payload + i] : 0;
        uint32_t read = op->effects & CS_READS ? read_chunk(self, step, source + i) : 0;
        uint32_t kept = op->effects & CS_ACCUMULATES ? read_chunk(self, step, destination + i) : 0;
        *CUBE_APPEND(self->scope, self->payloads) = received ? received : read ? read : kept;
    }
    for (uint32_t i = 0; op->effects & CS_WRITES && i < (uint32_t)op->count; i++)
        write_chunk(self, step, destination + i, self->payloads.at[first + i]);
    own->payload = (uint32_t)first;
    if (!(op->effects & CS_SENDS))
        self->payloads.count = first;
    if (CUBE_MAX(self->payloads.count, CUBE_MAX(self->reads.count, self->conflicts.count)) > INT32_MAX)
        cube_fail(self->scope, CUBE_ERROR, "this file moves more than the 2^31 chunks that can be checked");
}

static void mark_inputs_and_outputs(const analysis *self, cube_rank gpu)
{
    size_t parts = self->file->parts;
    chunk *gpu_chunks = &self->chunks[gpu * self->chunks_per_gpu];
    cube_range inputs = cube_inputs(self->goal, gpu);
    cube_range outputs = cube_outputs(self->goal, gpu);
    for (size_t i = 0; i < inputs.count * parts; i++)
        gpu_chunks[(self->layout.in_place ? 0 : self->file->chunks) + inputs.first * parts + i].written =
            true;
    for (size_t i = 0; i < outputs.count * parts; i++)
        gpu_chunks[outputs.first * parts + i].needed = true;
}

static void check_outputs(const analysis *self, cube_rank gpu)
{
    size_t parts = self->file->parts;
    cube_range outputs = cube_outputs(self->goal, gpu);
    for (size_t i = 0; i < outputs.count * parts; i++) {
        uint32_t origin = self->chunks[gpu * self->chunks_per_gpu + outputs.first * parts + i].origin;
        if (origin)
            cube_fail(self->scope, CUBE_WRONG_DATA,
                      "on GPU %u, %s reads a chunk that nothing has written, and GPU %u's output chunk %zu "
                      "depends on it",
                      get_block(self->file, origin - 1)->gpu,
                      cs_msccl_format_step_name(self->scope, self->file, origin - 1), gpu, i);
    }
}

/* Searching for the chains. */

static void visit_step(analysis *self, step_list *list, uint32_t step, uint32_t block)
{
    if (step != CUBE_NONE && self->vertices[step].visited_by != block + 1) {
        self->vertices[step].visited_by = block + 1;
        *CUBE_APPEND(self->scope, *list) = step;
    }
}

/* Whether `earlier` happens before the steps of `block` visited so far. The search resumes where it stopped,
 * and crosses a message only after the dependencies within the GPU, which usually suffice. */
static bool happens_before(analysis *self, uint32_t block, uint32_t earlier)
{
    while (self->vertices[earlier].visited_by != block + 1) {
        step_list *list = self->local_frontier.count ? &self->local_frontier : &self->remote_frontier;
        if (!list->count)
            return false;
        uint32_t before[PREDECESSORS];
        find_predecessors(self, list->at[--list->count], before);
        visit_step(self, &self->local_frontier, before[PREVIOUS], block);
        visit_step(self, &self->local_frontier, before[AWAITED], block);
        visit_step(self, &self->remote_frontier, before[SENDER], block);
    }
    return true;
}

[[noreturn]] static void report_race(const analysis *self, uint32_t step, const conflict *race)
{
    const cs_msccl_step *op = &self->file->steps.at[step];
    cube_rank gpu = get_block(self->file, step)->gpu;
    bool in_source =
        !race->later_writes &&
        race->address - cs_get_chunk_address(self->layout, gpu, op->source) < (uint32_t)op->count;
    cs_chunks start = {in_source ? op->source.buffer : op->destination.buffer, 0};
    cube_fail(self->scope, CUBE_WRONG_DATA,
              "a race on GPU %u: %s %s chunk %u of buffer '%c', which %s %s, and no chain of dependencies or "
              "messages puts one before the other",
              gpu, cs_msccl_format_step_name(self->scope, self->file, step),
              race->later_writes ? "writes" : "reads",
              race->address - cs_get_chunk_address(self->layout, gpu, start), start.buffer,
              cs_msccl_format_step_name(self->scope, self->file, race->earlier),
              race->earlier_writes ? "writes" : "reads");
}

static void check_races(analysis *self, uint32_t block)
{
    cube_range steps = self->file->blocks.at[block].steps;
    self->local_frontier.count = self->remote_frontier.count = 0;
    for (uint32_t step = steps.first; step < steps.first + steps.count; step++) {
        visit_step(self, &self->local_frontier, step, block);
        for (uint32_t i = self->vertices[step].conflicts; i; i = self->conflicts.at[i - 1].next) {
            const conflict *pair = &self->conflicts.at[i - 1];
            if (get_chunk(self, step, pair->address)->needed && !happens_before(self, block, pair->earlier))
                report_race(self, step, pair);
        }
    }
}

static void find_hazards(analysis *self)
{
    cube_scope *scope = self->scope;
    const cs_msccl *file = self->file;
    self->vertices = CUBE_NEW(scope, vertex, file->steps.count);
    self->payloads.at = cube_grow(scope, nullptr, &self->payloads.capacity, 1, sizeof(uint32_t));
    self->conflicts.at = cube_grow(scope, nullptr, &self->conflicts.capacity, 1, sizeof(conflict));
    if (!pair_messages(self))
        return;
    for (uint32_t step = 0; step < file->steps.count; step++)
        if (!self->vertices[step].ordered && !sort_topologically(self, step))
            return;
    self->chunks_per_gpu = (size_t)cs_get_scratch_address(self->layout) + file->scratch;
    self->chunks = CUBE_NEW(scope, chunk, file->schedule.ranks * self->chunks_per_gpu);
    for (cube_rank gpu = 0; gpu < file->schedule.ranks; gpu++)
        mark_inputs_and_outputs(self, gpu);
    for (size_t i = 0; i < self->order.count; i++) {
        simulate_step(self, self->order.at[i]);
        if (i % 64 == 0)
            cube_poll(scope, 0);
    }
    for (uint32_t block = 0; block < file->blocks.count; block++) {
        check_races(self, block);
        cube_poll(scope, 0);
    }
    for (cube_rank gpu = 0; gpu < file->schedule.ranks; gpu++)
        check_outputs(self, gpu);
}

void cs_check_hazards(const cube_job *job, cs_msccl_layout layout)
{
    analysis self = {.scope = job->scope, .goal = &job->goal, .layout = layout, .file = layout.file};
    find_hazards(&self);
    void *const large[] = {self.vertices, self.chunks, self.payloads.at, self.reads.at, self.conflicts.at};
    for (size_t i = 0; i < CUBE_COUNT(large); i++)
        cube_release(job->scope, large[i]);
}
