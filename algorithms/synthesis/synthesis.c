#include "synthesis/synthesis.h"
#include "synthesis/balancing.h"
#include "synthesis/exchanges.h"
#include "synthesis/paths.h"

/* No new candidate is begun after so much work, which takes some seconds. */
static constexpr double MAX_WORK = 6e8;

/* The methods make four collectives, which give the others when run backwards. */
static const struct method {
    bool by_trees; /* a block goes to all ranks, not to one */
    bool rooted;
    unsigned directions;
} methods[CUBE_NO_COLLECTIVE] = {
    [CUBE_BROADCAST] = {true, true, CS_FORWARDS},
    [CUBE_REDUCE] = {true, true, CS_BACKWARDS},
    [CUBE_TOTAL_EXCHANGE] = {true, false, CS_FORWARDS},
    [CUBE_REDUCE_SCATTER] = {true, false, CS_BACKWARDS},
    [CUBE_ALLREDUCE] = {true, false, CS_BACKWARDS | CS_FORWARDS},
    [CUBE_GATHER] = {false, true, CS_FORWARDS},
    [CUBE_SCATTER] = {false, true, CS_BACKWARDS},
    [CUBE_TRANSPOSITION] = {false, false, CS_FORWARDS},
};

static bool is_connected(const cs_connections *connections)
{
    cube_search *search = cube_search_new(connections->scope, &connections->channels);
    cube_search_to(search, 0, connections->startups, 0); /* any lengths will do */
    return search->reached == connections->channels.vertices;
}

/* Few channels make few messages, so they come first. All may yet be quicker, or fit uneven links better. */
static void try_all(cs_synthesis *self)
{
    const cube_job *job = self->selection.costs->job;
    cube_rank k = job->goal.ranks;
    bool transposes = job->goal.collective == CUBE_TRANSPOSITION;
    const cs_connections *all = cs_build_connections(self->selection.costs, CS_ALL_CHANNELS);
    if (!all && transposes)
        cube_fail(job->scope, CUBE_SKIPPED,
                  "synthesis follows the route between every two ranks, and here they cross more than its "
                  "limit of 2^24 links");
    const cs_connections *few = !all || (all->relayed && self->by_trees)
                                    ? cs_build_connections(self->selection.costs, CS_FEW_CHANNELS)
                                    : all;
    if (few && few->thinned && !is_connected(few))
        few = all;
    if (!few)
        cube_fail(job->scope, CUBE_SKIPPED,
                  "the routes that synthesis would choose from cross more than its limit of 2^24 links");
    if (transposes && all->count == k * (k - 1))
        cs_try_candidate(self, cs_build_direct_transposition(all), true);
    if (self->by_trees && !methods[job->goal.collective].rooted)
        cs_try_exchanges(self, all ? all : few);
    if (!cs_is_good_enough(self) && k > 1)
        cs_try_balancing(self, few);
    if (self->by_trees && few->relayed) {
        self->tries_rings = true;
        self->max_work +=
            MAX_WORK / 4 * k / job->all_ranks; /* rings are quick to try, so they get their turn */
        const cs_connections *rings =
            cs_is_good_enough(self) ? nullptr : cs_build_connections(self->selection.costs, CS_RING_CHANNELS);
        if (rings && rings->thinned && is_connected(rings))
            cs_try_balancing(self, rings);
        self->tries_rings = false;
    }
    if (!cs_is_good_enough(self) && all && few->thinned)
        cs_try_balancing(self, all);
    if (!cs_has_candidate(self)) /* one rank */
        cs_try_candidate(self, (cs_candidate){.connections = few, .parts = 1}, false);
}

void cs_synthesize(cube_job *job, cube_plan *plan)
{
    struct method method = methods[job->goal.collective];
    bool splits = job->goal.collective == CUBE_ALLREDUCE;
    cs_costs *costs = CUBE_NEW(job->scope, cs_costs, 1);
    *costs = cs_get_costs(job, (double)job->size / (splits ? plan->ranks : 1));
    cs_synthesis self = {
        .selection = {.costs = costs,
                      .directions = method.directions,
                      .combines = method.by_trees,
                      .blocks = splits ? plan->ranks : cube_block_count(&job->goal),
                      .estimate.time = INFINITY,
                      .min_unsegmented_time = INFINITY,
                      .estimate_error = 1},
        .by_trees = method.by_trees,
        .roots = method.rooted ? (cube_range){job->goal.root, 1} : (cube_range){0, plan->ranks},
        .bound = cube_relative(cube_bandwidth_bound(job), costs->unit),
        .max_work = MAX_WORK * job->goal.ranks / job->all_ranks,
    };
    try_all(&self);
    cs_schedule *schedule = CUBE_NEW(job->scope, cs_schedule, 1);
    *schedule = self.selection.best;
    cs_plan_schedule(plan, schedule);
}
