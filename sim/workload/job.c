#include "workload/job.h"
#include "config/resolve_units.h"
#include "platform/switching.h"
#include "plugin/collective.h"
#include "util/number.h"
#include "util/shape.h"

#include <inttypes.h>

/* A library cuts a message into so many segments at most. A rooted collective sends far fewer messages for
 * each segment, and so can afford more. */
constexpr uint32_t MAX_LIBRARY_SEGMENTS = 32;
constexpr uint32_t MAX_ROOTED_LIBRARY_SEGMENTS = 256;

/* Whether the links are equal and intact, and messages cost nothing but beta, mu and gamma. */
static bool has_ideal_costs(const cs_job *job)
{
    const cs_platform *platform = &job->scenario->platform;
    const cs_network *network = job->network;
    const cube_graph *graph = platform->graph;
    return job->job.flight == 0 && job->job.overhead == 0 && job->job.setup == 0 && platform->jitter == 0 &&
           !platform->failed_link_count && !job->draw->late_rank_count && network->link_classes.count == 1 &&
           !network->damaged && !graph->switches && !graph->long_routes &&
           job->placement.ranks == graph->nodes;
}

static void set_costs(cs_job *job, const cs_protocol *protocol)
{
    cube_job *about = &job->job;
    job->network = protocol ? cs_apply_protocol_to_network(about->scope, job->draw->network, protocol)
                            : job->draw->network;
    const cs_link_class *costs = job->network->link_classes.at;
    cube_number overhead = job->scenario->software.overhead;
    about->efficiency = protocol ? protocol->efficiency.value : 1;
    about->beta = costs->beta.value;
    about->mu = costs->mu.value;
    about->flight = costs->flight.value;
    job->overhead = protocol ? cs_product(overhead, protocol->latency) : overhead;
    about->overhead = job->overhead.value;
}

static cs_job make_blank_job(cube_scope *scope, const cs_scenario *scenario, const cs_draw *draw)
{
    const cs_platform *platform = &scenario->platform;
    const cs_placement *placement = &draw->ranks.placement;
    return (cs_job){
        .job = {.scope = scope,
                .point = scenario->point,
                .graph = platform->graph,
                .goal = {CUBE_NO_COLLECTIVE, placement->ranks},
                .seed = scenario->seed,
                .gamma = scenario->software.gamma.value,
                .send_mode = scenario->software.send_mode,
                .buffered_below = scenario->software.buffered_below,
                .seconds = scenario->key_with_unit,
                .one_port = platform->one_port,
                .checked = scenario->verification != CS_VERIFY_NEVER,
                .placed = placement->node_of || platform->failed_node_count,
                .all_ranks = placement->ranks,
                .switching = platform->switching,
                .routing = platform->routing,
                .has_random_failures = cs_has_random_failures(platform),
                .has_random_placement = draw->ranks.is_redrawn,
                .has_custom_placement = draw->placement_policy != CS_IDENTITY_PLACEMENT},
        .scenario = scenario,
        .draw = draw,
        .placement = *placement,
        .members = *placement,
        .communicators = {1, placement->ranks},
        .setup = cs_fraction(0, 1),
        .queries = CUBE_NEW(scope, cs_network_queries, 1),
    };
}

cs_job cs_make_world_job(cube_scope *scope, const cs_scenario *scenario, const cs_draw *draw)
{
    cs_job job = make_blank_job(scope, scenario, draw);
    job.job.shape = job.job.grid = cs_create_power_shape(scope, job.job.all_ranks, job.job.all_ranks);
    set_costs(&job, nullptr);
    return job;
}

static cs_rejection reject_without_cube(const cs_job *job)
{
    const cube_job *about = &job->job;
    const cube_point *point = about->point;
    cube_rank size = job->communicators.size;
    return (cs_rejection){CS_NEEDS_RADIX,
                          about->graph->shape
                              ? cube_format(about->scope,
                                            "%s needs a cube of ranks, which %u of this network's %u nodes "
                                            "do not make; give it one with radix",
                                            point->algorithm->name, size, about->graph->nodes)
                              : cube_format(about->scope,
                                            "%s needs a cube of ranks; on a %s, give it one with radix",
                                            point->algorithm->name, point->topology->name),
                          size};
}

/* Whether each side of `fine` lies within one side of `coarse`. */
static bool is_refinement(const cube_shape *fine, const cube_shape *coarse)
{
    uint32_t side = 0;
    for (uint32_t d = 0; d < coarse->dimensions; d++) {
        while (fine->stride[side] < coarse->stride[d])
            side++;
        if (fine->stride[side] != coarse->stride[d])
            return false;
    }
    return true;
}

/* Sets the job's shapes, and what closed forms may assume of them. */
static void describe_communicator(cs_job *job, bool needs_cube)
{
    cube_job *about = &job->job;
    const cube_graph *graph = about->graph;
    const cs_communicators *communicators = &job->communicators;
    const cube_shape *spanned = communicators->network_cube;
    cube_rank size = about->goal.ranks = communicators->size;
    about->shape = needs_cube ? communicators->cube : cs_create_power_shape(about->scope, size, size);
    about->grid = communicators->cube ? communicators->cube : about->shape;

    bool is_subcube = spanned && graph->family == CUBE_HYPERCUBE;
    bool is_subgrid = spanned && communicators->spans_whole_lines &&
                      (graph->family == CUBE_TORUS || graph->family == CUBE_MESH);
    about->complete = (!graph->switches && graph->edges == (uint64_t)graph->nodes * (graph->nodes - 1) / 2) ||
                      (is_subcube && spanned->dimensions == 1);
    about->on_cube = about->complete || (is_subcube && needs_cube && is_refinement(about->shape, spanned));

    const cs_platform *platform = &job->scenario->platform;
    /* A graph without routes of its own is given shortest paths, which are hashed by default. */
    bool has_fixed_path_lengths = platform->routing == CUBE_FIXED_ROUTING ||
                                  (platform->routing == CUBE_HASH_ROUTING && !graph->next_hop);
    job->ideal_if_one_hop =
        has_ideal_costs(job) && cs_get_switching_traits(platform->switching).is_paper_model_on_one_hop;
    /* Communicators that may share links get a closed form only if it turns out that they do not. */
    about->ideal = job->ideal_if_one_hop && platform->switching == CUBE_STORE_AND_FORWARD &&
                   has_fixed_path_lengths &&
                   (communicators->count == 1 || is_subcube || is_subgrid || about->complete);
}

static void set_size(cs_job *job)
{
    cube_job *about = &job->job;
    const cs_task *task = job->task;
    uint32_t block_count = cube_block_count(&about->goal);
    uint64_t size = task->is_total_size ? task->size / block_count : task->size;
    if (task->is_total_size)
        cs_set_derived_size(about->point, size);
    if (task->size && !size)
        cube_fail(about->scope, CUBE_SKIPPED,
                  "total_size=%" PRIu64
                  " is less than one %s for each of the %u blocks, so nothing would be sent",
                  task->size, task->is_size_in_bytes ? "byte" : "packet", block_count);
    about->size = about->goal.collective == CUBE_BARRIER ? 0 : size;
}

/* A rank's own share of the data crosses no link, but it is still copied from the input to the output. */
static cube_number get_setup(const cs_job *job)
{
    const cube_goal *goal = &job->job.goal;
    const cs_protocol *protocol = job->choice.protocol;
    cube_number setup = protocol && protocol->has_setup && !job->task->overrides_protocol_setup
                            ? protocol->setup
                            : job->task->setup;
    cube_number copy_time = job->scenario->software.copy_time;
    if (copy_time.value == 0 || goal->collective == CUBE_POINT_TO_POINT ||
        goal->collective == CUBE_NO_COLLECTIVE)
        return setup;
    uint64_t share = cube_block_count(goal) > 1 ? job->job.size : job->job.size / goal->ranks;
    return cs_sum(setup, cs_product(cs_fraction(share, 1), copy_time));
}

cs_rank_directory cs_get_rank_directory(const cs_job *job)
{
    cs_rank_directory ranks = job->draw->ranks;
    ranks.placement = job->members;
    return ranks;
}

cs_rejection cs_init_job(cube_scope *scope, const cs_scenario *scenario, const cs_draw *draw,
                         const cs_task *task, const cs_choice *choice, cs_job *job)
{
    const cs_entry *algorithm = choice->algorithm->entry;
    cube_job *about = &job->job;
    *job = make_blank_job(scope, scenario, draw);
    job->task = task;
    job->choice = *choice;
    /* The row shows what the first repeat derives. */
    about->point = draw->repeat ? cs_copy_point(scope, choice->point) : choice->point;
    about->schedule = task->schedule;
    about->goal.collective = task->schedule ? task->schedule->collective : algorithm->collective;
    if (scenario->software.has_library)
        about->max_segments = cs_get_collective(algorithm->collective)->rooted ? MAX_ROOTED_LIBRARY_SEGMENTS
                                                                               : MAX_LIBRARY_SEGMENTS;
    set_costs(job, choice->protocol);

    cs_rejection rejection = cs_form_communicators(scope, &scenario->platform, draw->network, &job->placement,
                                                   &choice->algorithm->grouping, &job->communicators);
    if (rejection.kind)
        return rejection;
    bool needs_cube = algorithm->algorithm->traits & CUBE_NEEDS_CUBE;
    if (needs_cube && !job->communicators.cube)
        return reject_without_cube(job);
    job->members =
        cs_place_communicator(scope, &job->communicators, &job->placement, cube_vertices(about->graph));

    cube_goal *goal = &about->goal;
    cs_rank_directory ranks = cs_get_rank_directory(job);
    goal->ranks = job->communicators.size;
    goal->root = cs_resolve_rank_parameters(about->point, &ranks);
    if (goal->collective == CUBE_SHIFT)
        goal->distance = (uint32_t)((task->distance % goal->ranks + goal->ranks) % goal->ranks);
    set_size(job);
    job->setup = get_setup(job);
    about->setup = job->setup.value;
    describe_communicator(job, needs_cube);
    return (cs_rejection){};
}

static void call_check(cube_scope *, void *context)
{
    const cube_job *job = context;
    job->point->algorithm->algorithm->check(job);
}

cs_rejection cs_check_job(cs_job *job)
{
    cube_job *about = &job->job;
    const cs_entry *entry = about->point->algorithm;
    for (size_t i = 0; i < entry->uses.count; i++)
        if (entry->uses.at[i].key->required) /* asking for it refuses the input if it is missing */
            cube_string(about->point, entry->uses.at[i].key->name);
    if (job->scenario->key_with_unit)
        cs_drop_unitless_defaults(about->point, about->graph, job->scenario->key_with_unit);
    /* No message is longer than all of a rank's blocks. */
    if (entry->algorithm->traits & CUBE_NEEDS_BUFFERS && about->send_mode != CUBE_BUFFERED &&
        (cube_wide)about->size * cube_block_count(&about->goal) >= about->buffered_below)
        return (cs_rejection){CS_NOT_APPLICABLE,
                              cube_format(about->scope, "%s needs buffered sends", entry->name)};
    /* A plug-in says "does not apply" by failing, which becomes a value here. */
    cube_error error;
    if (!entry->algorithm->check || cube_catch(about->scope, call_check, about, &error)) {
        cs_rank_directory ranks = cs_get_rank_directory(job);
        cs_spell_default_ranks(about->point, &ranks);
        return (cs_rejection){};
    }
    if (error.status != CUBE_SKIPPED)
        cs_rethrow(about->scope, &error);
    return (cs_rejection){CS_NOT_APPLICABLE, cube_format(about->scope, "%s", error.message)};
}

cs_job cs_apply_best_protocol(const cs_job *job)
{
    const cs_software *software = &job->scenario->software;
    cs_job copy = *job;
    if (software->protocol_count < 2)
        return copy;
    cs_protocol best = *software->protocols;
    for (const cs_protocol *other = software->protocols;
         other < software->protocols + software->protocol_count; other++) {
        best.latency = other->latency.value < best.latency.value ? other->latency : best.latency;
        best.efficiency =
            other->efficiency.value > best.efficiency.value ? other->efficiency : best.efficiency;
    }
    set_costs(&copy, &best);
    return copy;
}
