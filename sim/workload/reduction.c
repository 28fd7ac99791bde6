#include "workload/reduction.h"
#include "platform/quotient.h"
#include "plugin/collective.h"
#include "workload/plan_symmetry.h"
#include "workload/task_lanes.h"

/* Under symmetry=auto. Smaller runs take milliseconds in full. */
constexpr cube_rank MIN_RANKS_TO_REDUCE = 256;

static bool has_symmetric_model(const cs_job *job)
{
    const cs_scenario *scenario = job->scenario;
    const cs_platform *platform = &scenario->platform;
    bool always_forwards = platform->graph->switches && platform->switching != CUBE_FLOW;
    return !cs_is_scenario_random(scenario) && platform->jitter == 0 && !platform->one_port &&
           !always_forwards && !job->draw->late_rank_count && job->job.all_ranks == platform->graph->nodes;
}

/* The period of the network in terms of ranks; 0 if the run is not to be reduced, whatever its plan. */
static cube_rank get_platform_period(const cs_job *job)
{
    cs_symmetry_policy policy = job->scenario->symmetry_policy;
    bool is_requested = policy == CS_SYMMETRY_ALWAYS ||
                        (policy == CS_SYMMETRY_AUTO && job->job.all_ranks >= MIN_RANKS_TO_REDUCE);
    cube_symmetry network = {
        .period = is_requested && has_symmetric_model(job) ? cs_get_network_period(job->draw->network) : 0};
    const cs_placement *placement = &job->placement;
    if (placement->node_of)
        network = cs_relabel_symmetry(network, placement->rank_of, placement->node_of, placement->ranks);
    return network.period < placement->ranks ? network.period : 0;
}

/* State and shared processors couple the ranks, and wildcards break ties by node number. */
static bool has_independent_ranks(const cube_plan *plan)
{
    return !plan->start && !plan->finish && !plan->arrived && !plan->processors && !plan->any_source &&
           !plan->any_tag;
}

/* What a shift of the run's ranks does to those of one communicator. */
typedef struct group_shift {
    cs_permutation permutation;
    const cs_communicators *communicators;
    uint32_t first_slot, first_image_slot; /* of the communicator, and of the one that it moves to */
    cube_rank shift;
} group_shift;

static uint32_t get_shifted_slot(const cs_communicators *communicators, uint32_t slot, cube_rank shift)
{
    return cs_slot_of(communicators, cube_wrap(cs_rank_in(communicators, slot), shift,
                                               communicators->count * communicators->size));
}

/* It is out of range if the shift splits the communicator. */
static cube_rank get_local_image(const cs_permutation *permutation, cube_rank rank)
{
    const group_shift *self = (const group_shift *)permutation;
    return get_shifted_slot(self->communicators, self->first_slot + rank, self->shift) -
           self->first_image_slot;
}

/* The shift must take each communicator to one with the same plan, by a symmetry of that plan. */
static bool is_group_period(const void *context, cube_rank shift)
{
    const cs_job *job = context;
    const cs_communicators *communicators = &job->communicators;
    bool has_shared_plan = job->group_plan_count == 1;
    for (uint32_t group = 0; group < communicators->count; group++) {
        uint32_t size = communicators->size;
        uint32_t image = get_shifted_slot(communicators, group * size, shift) / size;
        const cs_group_plan *own = &job->group_plans[has_shared_plan ? 0 : group];
        cube_symmetry symmetry = cs_get_sized_symmetry(&own->plan, own->job->job.size);
        group_shift local = {{get_local_image, size}, communicators, group * size, image * size, shift};
        if ((!has_shared_plan && image != group) || !has_independent_ranks(&own->plan) ||
            !cs_is_symmetry(&symmetry, &local.permutation))
            return false;
    }
    return true;
}

static cube_rank get_task_period(const cs_job *job, const cube_plan *plan)
{
    if (job->communicators.count > 1)
        return cs_find_period(job->job.all_ranks, is_group_period, job);
    return has_independent_ranks(plan) ? cs_get_sized_symmetry(plan, job->job.size).period : 0;
}

cube_rank cs_get_run_period(const cs_job *job, const cube_plan *plan)
{
    const cs_task_lanes *lanes = job->task_lanes;
    cube_rank period = get_platform_period(job);
    if (period && !lanes)
        period = cs_combine_periods(period, get_task_period(job, plan));
    for (size_t i = 0; period && lanes && i < lanes->graph->count; i++) {
        const cs_task_instance *instance = &lanes->instances.at[lanes->last_instance[i]];
        if (instance->job && cs_has_own_job(lanes->graph, i))
            period = cs_combine_periods(period, get_task_period(instance->job, instance->plan));
    }
    return period < job->job.all_ranks ? period : 0;
}

/* Links that queue, and forward nothing, cost little more than an untimed run. */
static bool is_untimed_check_cheaper(const cs_job *job)
{
    return job->job.switching == CUBE_FLOW || job->scenario->symmetry_policy == CS_SYMMETRY_ALWAYS;
}

cube_rank cs_get_checked_run_period(const cs_job *job, const cube_plan *plan)
{
    return is_untimed_check_cheaper(job) ? cs_get_run_period(job, plan) : 0;
}

static bool may_have_period(const cs_job *job)
{
    cube_collective collective = job->job.goal.collective;
    return job->communicators.count > 1 ||
           (collective != CUBE_NO_COLLECTIVE && !cs_get_collective(collective)->rooted);
}

bool cs_has_reducible_platform(const cs_program *program)
{
    const cs_job *job = program->job;
    bool is_checked = job->job.checked && job->job.all_ranks <= CS_MAX_ALWAYS_CHECKED_RANKS;
    return get_platform_period(job) && (!is_checked || is_untimed_check_cheaper(job));
}

bool cs_has_reducible_tasks(const cs_program *program)
{
    const cs_task_graph *graph = &program->scenario->tasks;
    for (size_t i = 0; i < graph->count; i++)
        if (cs_has_own_job(graph, i) && !may_have_period(&program->jobs[i]))
            return false;
    return true;
}
