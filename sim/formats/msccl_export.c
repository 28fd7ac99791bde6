#include "formats/msccl_export.h"
#include "analysis/checker.h"
#include "formats/msccl_compile.h"
#include "formats/msccl_transform.h"
#include "formats/msccl_writer.h"
#include "util/number.h"
#include "util/text.h"
#include "workload/program.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void cs_check_msccl_job(cube_scope *scope, const cube_job *job)
{
    const char *problem = nullptr;
    if (!cs_msccl_get_collective_name(job->goal.collective))
        problem = "it holds one broadcast, reduce, allreduce, scatter, gather, allgather, alltoall or "
                  "reduce-scatter";
    else if (job->goal.ranks != job->all_ranks || job->goal.members)
        problem =
            "all of its GPUs take part in one collective; export one window or group as a run of its own";
    else if (job->goal.root != 0)
        problem = "it has no way to name a root, so give root=0";
    else if (job->size == 0)
        problem = "the runtimes ignore a file for an empty buffer, so give a size above 0";
    else if (job->goal.ranks > CS_MSCCL_MAX_GPUS)
        problem = cube_format(scope, "the loaders have a limit of %d GPUs", CS_MSCCL_MAX_GPUS);
    if (problem)
        cube_fail(scope, CUBE_REFUSED, "this run cannot be an MSCCL file: %s", problem);
}

/* The search for a file stops within this factor of the target time. */
constexpr double TIME_TOLERANCE = 1.01;

/* A power-of-two chunk count is kept unless it is slower than the plan's own count by this factor. */
constexpr double MAX_SLOWDOWN = 1.1;

/* A step moves at most 71 chunks, so more chunks per part than this would split every message. */
constexpr uint32_t MAX_CHUNKS_PER_PART = 64;

typedef struct candidate {
    char *text;
    double time;          /* INFINITY if there is no file */
    uint32_t parts;       /* chunks per block */
    uint32_t block_count; /* thread blocks of the GPU that has most */
    int64_t granularity;  /* the value of `chunks` or `segments`, or 0 for the original plan */
} candidate;

/* A runtime uses a file only if its chunks per block divide `element_count`. */
typedef struct search {
    cube_scope *scope;
    uint64_t element_count;  /* per block */
    candidate power_of_two;  /* the best usable file with a power-of-two `parts` */
    candidate exact;         /* the best usable file with a plan's own `parts` */
    candidate reference;     /* the best file with a plan's own `parts`, usable or not */
    bool is_limited_by_size; /* `element_count` ended the search of powers of two for the plan of `reference`
                              */
    bool improved;           /* by the latest attempt */
    cube_error refusal;      /* the latest limit that was exceeded */
} search;

/* The export of one plan. */
typedef struct attempt {
    search *search;
    const cs_job *job;
    const cube_plan *plan; /* nullptr to plan again with `key` set to `value` */
    size_t key;
    int64_t value;
    const cs_dataflow *flow;
    bool fits; /* within the limits of the loaders */
} attempt;

typedef struct compilation {
    const cs_dataflow *source;
    uint32_t parts;
    cs_msccl_sharing sharing;
    cs_dataflow *flow;
    cs_msccl_program *program;
} compilation;

/* Reads the file as `schedule` would, and runs it on the job's own network with every check. */
static void replay_file(cube_scope *scope, const attempt *self, candidate *file)
{
    const cube_algorithm *reader =
        cs_find_entry(&self->job->job.point->registry->algorithms, "schedule/msccl")->algorithm;
    cs_job job = *self->job;
    uint64_t digest = 0;
    job.job.scope = scope;
    job.job.checked = true;
    job.job.send_mode = job.job.send_mode == CUBE_READY ? CUBE_SYNCHRONOUS : job.job.send_mode;
    job.job.schedule = reader->read(
        scope, (cube_text){"the export", cube_format(scope, "%s", file->text), strlen(file->text)}, &digest);
    cube_plan plan = cube_plan_for(job.job.shape);
    reader->plan(&job.job, &plan);
    cs_outcome outcome;
    cs_simulate_checked(nullptr, &job, &plan, cs_scope_child(scope), &outcome);
    if (outcome.error.status != CUBE_OK)
        cs_rethrow(scope, &outcome.error);
    file->time = cs_get_time(&outcome.clock, outcome.time);
}

/* Returns false, and records the reason, if `function` exceeds a limit. Other errors propagate. */
static bool try_within_limits(search *self, cube_scope *scope, void (*function)(cube_scope *, void *),
                              void *context)
{
    cube_error error;
    if (cube_catch(scope, function, context, &error))
        return true;
    if (error.status != CUBE_REFUSED && error.status != CUBE_SKIPPED)
        cs_rethrow(self->scope, &error);
    self->refusal = error;
    return false;
}

static void check_chunk_count(cube_scope *scope, const cube_goal *goal, uint32_t parts)
{
    uint64_t chunk_count = (uint64_t)cube_block_count(goal) * parts;
    if (chunk_count > CS_MSCCL_MAX_BUFFER_CHUNKS)
        cube_fail(scope, CUBE_REFUSED, "a buffer would have %" PRIu64 " chunks, and the limit is %d chunks",
                  chunk_count, CS_MSCCL_MAX_BUFFER_CHUNKS);
}

static void compile_dataflow(cube_scope *scope, void *context)
{
    compilation *self = context;
    check_chunk_count(scope, self->source->goal, self->parts);
    self->flow = cs_rechunk_dataflow(scope, self->source, self->parts);
    if (self->sharing != CS_MSCCL_SEPARATE)
        cs_interleave_transfers(scope, self->flow);
    self->program = cs_msccl_compile(scope, self->flow, self->sharing);
}

/* Builds and times the file with `parts` chunks per block. Shared thread blocks can serialize messages, so
 * this uses the first sharing mode that meets RCCL's limit, or else the first that meets the other limits. */
static candidate build_file(cube_scope *scope, const attempt *self, uint32_t parts)
{
    compilation chosen = {};
    for (cs_msccl_sharing sharing = CS_MSCCL_SEPARATE; sharing <= CS_MSCCL_ANY_ORDER; sharing++) {
        compilation next = {self->flow, parts, sharing};
        if (!try_within_limits(self->search, scope, compile_dataflow, &next))
            continue;
        bool is_within_rccl_limit = next.program->max_block_count <= CS_RCCL_MAX_BLOCKS;
        if (is_within_rccl_limit || !chosen.program)
            chosen = next;
        if (is_within_rccl_limit)
            break;
    }
    if (!chosen.program)
        return (candidate){.time = INFINITY};
    candidate file = {.text = cs_msccl_format_program(scope, &self->job->job, chosen.flow, chosen.program),
                      .parts = parts,
                      .block_count = chosen.program->max_block_count,
                      .granularity = self->value};
    replay_file(scope, self, &file);
    return file;
}

static bool fits_rccl(const candidate *file)
{
    return file->time < INFINITY && file->block_count <= CS_RCCL_MAX_BLOCKS;
}

/* Replaces `best` with a copy of `file` if that is better: first by RCCL's limit, then by time. */
static bool update_best(search *self, candidate *best, candidate file)
{
    if (fits_rccl(&file) != fits_rccl(best) ? fits_rccl(best) : file.time >= best->time * 0.999)
        return false;
    cube_release(self->scope, best->text);
    *best = file;
    best->text = cube_format(self->scope, "%s", file.text);
    self->improved = true;
    return true;
}

/* Doubles the chunks per block until the file is as fast as `exact`, which has the plan's own parts. Returns
 * true if the search ended because the next count does not divide the element count. */
static bool search_powers_of_two(cube_scope *scope, const attempt *self, candidate exact)
{
    search *state = self->search;
    uint64_t max_divisor = state->element_count & -state->element_count;
    cube_scope *file_scope = cs_scope_child(scope);
    double previous_time = INFINITY;
    uint32_t first = (uint32_t)CUBE_MIN(1U << cube_log2_up(exact.parts), max_divisor);
    for (uint32_t parts = first; parts <= exact.parts * MAX_CHUNKS_PER_PART; parts *= 2) {
        if (parts > max_divisor)
            return max_divisor < state->element_count;
        cs_scope_clear(file_scope);
        candidate file = parts == exact.parts ? exact : build_file(file_scope, self, parts);
        bool exceeds_limit = file.time == INFINITY;
        if (exceeds_limit && parts == first && parts > 1) /* dropping some parts may still fit */
            file = build_file(file_scope, self, parts / 2);
        update_best(state, &state->power_of_two, file);
        /* A slower file means that messages are being split into several steps, which further doubling
         * worsens. */
        if (exceeds_limit || file.time <= exact.time * TIME_TOLERANCE ||
            file.time > previous_time * TIME_TOLERANCE)
            break;
        previous_time = file.time;
    }
    return false;
}

static void export_plan(cube_scope *scope, void *context)
{
    attempt *self = context;
    search *state = self->search;
    if (!self->plan) {
        cs_choice choice = cs_override_choice(scope, self->job, self->key, self->value);
        cs_program *program = CUBE_NEW(scope, cs_program, 1);
        cs_rejection rejection = cs_prepare_program(scope, self->job->scenario, &choice, program);
        if (rejection.kind)
            cube_fail(scope, CUBE_SKIPPED, "%s", rejection.reason);
        self->job = cs_plan_repeat(scope, program, 0, &self->plan);
    }
    check_chunk_count(scope, &self->job->job.goal, self->plan->parts);
    self->flow =
        cs_record_dataflow(scope, self->job, self->plan, CS_MSCCL_MAX_ELEMENTS * CS_MSCCL_MAX_STEP_CHUNKS);
    candidate exact = build_file(scope, self, self->plan->parts);
    if (!exact.text)
        return;
    self->fits = true;
    if (state->element_count % exact.parts == 0)
        update_best(state, &state->exact, exact);
    bool is_limited_by_size = search_powers_of_two(scope, self, exact);
    if (update_best(state, &state->reference, exact))
        state->is_limited_by_size = is_limited_by_size;
}

/* Returns false if the plan exceeds a limit. */
static bool try_plan(attempt next)
{
    cube_scope *scope = cs_scope_child(next.search->scope);
    next.search->improved = false;
    try_within_limits(next.search, scope, export_plan, &next);
    cs_scope_clear(scope);
    return next.fits;
}

/* Returns the algorithm's key `chunks` or `segments` if the user did not give it, or else nullptr. */
static const cs_use *find_granularity_key(const cube_point *point)
{
    const cs_entry *algorithm = point->algorithm;
    for (const cs_use *use = algorithm->uses.at; use < algorithm->uses.at + algorithm->uses.count; use++)
        if ((strcmp(use->key->name, "chunks") == 0 || strcmp(use->key->name, "segments") == 0) &&
            !cs_is_given(point, use->number))
            return use;
    return nullptr;
}

/* Sets `key` to 1, 2, 3, 4, 6, 8, 12 ... until the plans exceed a limit or stop improving. */
static void search_granularity(search *self, const cs_job *job, size_t key)
{
    constexpr int MAX_FAILURES = 4;
    int failures = 0;
    for (int64_t value = 1; failures < MAX_FAILURES && value <= CS_MSCCL_MAX_BUFFER_CHUNKS;
         value += value & (value - 1) ? value / 3 : (value + 1) / 2) {
        if (!try_plan((attempt){self, job, .key = key, .value = value}))
            failures += MAX_FAILURES / 2;
        else if (self->improved)
            failures = 0;
        else /* small values divide unevenly among the links, so time is not monotonic in them */
            failures += value > 16;
    }
}

/* Formats the user's size key with the value that gives `block_size`. */
static const char *format_size(cube_scope *scope, const cube_job *job, uint64_t block_size, bool is_in_bytes)
{
    bool is_total = cube_given(job->point, "total_size");
    return cube_format(scope, "%s=%" PRIu64 "%s", is_total ? "total_size" : "size",
                       block_size * (is_total ? cube_block_count(&job->goal) : 1), is_in_bytes ? "B" : "");
}

/* The sizes that work are the multiples of the reference file's chunks per block, and the powers of two. */
[[noreturn]] static void refuse_size(const search *self, const cube_job *job, bool is_in_bytes)
{
    uint64_t count = self->element_count;
    uint64_t multiple = count - count % self->reference.parts;
    uint64_t power = UINT64_C(1) << (63 - __builtin_clzll(count));
    uint64_t element_size = job->size / count;
    cube_fail(
        self->scope, CUBE_REFUSED,
        "an MSCCL runtime would ignore this file: nchunksperloop=%u does not divide the buffer's %" PRIu64
        " elements, and the powers of two that do are over %.0f%% slower; the nearest sizes that work are %s "
        "and %s, and every power of two works",
        self->reference.parts * cube_block_count(&job->goal), count * cube_block_count(&job->goal),
        100 * (MAX_SLOWDOWN - 1),
        format_size(self->scope, job, CUBE_MAX(multiple, power) * element_size, is_in_bytes),
        format_size(self->scope, job, CUBE_MIN(multiple + self->reference.parts, 2 * power) * element_size,
                    is_in_bytes));
}

static const candidate *select_file(const search *self, const cube_job *job, bool is_in_bytes)
{
    double max_time = self->reference.time * MAX_SLOWDOWN;
    if (max_time < INFINITY && self->power_of_two.time <= max_time)
        return &self->power_of_two;
    if (max_time < INFINITY && self->exact.time <= max_time)
        return &self->exact;
    if (self->is_limited_by_size)
        refuse_size(self, job, is_in_bytes);
    const candidate *best = self->exact.time < self->power_of_two.time ? &self->exact : &self->power_of_two;
    if (best->time == INFINITY)
        cube_fail(self->scope, CUBE_REFUSED, "this schedule does not fit MSCCL's loaders: %s",
                  self->refusal.message);
    return best;
}

static const char *format_time(cube_scope *scope, const cube_job *job, double time)
{
    char number[CS_NUMBER_SIZE];
    return cube_format(scope, "%s%s", cs_real_text(time, 12, number), job->seconds ? " s" : "");
}

cs_msccl_export cs_export_msccl(cube_scope *scope, const cs_job *job, const cube_plan *plan, double time,
                                bool is_in_bytes)
{
    /* Bytes are assumed to hold floats, or the largest smaller type that divides the size. */
    uint64_t size = job->job.size;
    uint64_t element_size = is_in_bytes ? CUBE_MIN(size & -size, sizeof(float)) : 1;
    constexpr candidate none = {.time = INFINITY};
    search self = {scope, size / element_size, none, none, none};
    try_plan((attempt){&self, job, plan});
    const cs_use *granularity_key = find_granularity_key(job->job.point);
    if (granularity_key && (!fits_rccl(&self.power_of_two) || self.power_of_two.time > TIME_TOLERANCE * time))
        search_granularity(&self, job, granularity_key->number);
    const candidate *file = select_file(&self, &job->job, is_in_bytes);

    cs_string summary = {};
    cs_add_format(scope, &summary, "the file takes %s here, and the algorithm itself %s",
                  format_time(scope, &job->job, file->time), format_time(scope, &job->job, time));
    if (granularity_key && file->granularity)
        cs_add_format(scope, &summary, "; the file has %s=%" PRId64, granularity_key->key->name,
                      file->granularity);
    if (file != &self.power_of_two)
        cs_add_format(scope, &summary, "; a runtime uses it only for buffers of a multiple of %u elements",
                      file->parts * cube_block_count(&job->job.goal));
    if (!fits_rccl(file))
        cs_add_format(scope, &summary,
                      "; RCCL cannot load it, as a GPU has %u thread blocks, over the limit of %u",
                      file->block_count, CS_RCCL_MAX_BLOCKS);
    return (cs_msccl_export){
        cube_format(scope, "<!-- Written by cubesim: %s. -->\n%s", summary.at, file->text), summary.at};
}
