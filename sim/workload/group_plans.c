#include "workload/group_plans.h"
#include "engine/plan_errors.h"
#include "plugin/collective.h"
#include "util/scope.h"
#include "workload/compose.h"

#include <cubesim/inspect.h>
#include <string.h>

/* The job of another communicator than the first. */
static cs_job make_group_job(const cs_job *job, uint32_t group, cs_network_queries *queries)
{
    cs_job other = *job;
    other.members.first = group * job->communicators.size;
    other.queries = queries;
    return other;
}

static cs_group_plan plan_group(cs_job *job)
{
    cube_job *out = &job->job;
    cs_group_plan made = {job, cube_plan_for(out->shape)};
    cs_plan_with(out, &made.plan, out->point->algorithm);
    const cs_entry *entry = job->choice.algorithm->entry;
    if (entry->collective == CUBE_NO_COLLECTIVE && !entry->algorithm->read && !made.plan.finish) {
        const char *word = cube_format(out->scope, "%.*s", (int)strcspn(entry->name, "/"), entry->name);
        cube_fail(out->scope, CUBE_ERROR,
                  "%s: '%s' is no collective (the nearest is %s), so this is a workload, whose plan must "
                  "have finish",
                  entry->name, word, cs_find_nearest_collective(out->scope, word).best);
    }
    made.cut = cube_cut_into(out->size, made.plan.parts);
    return made;
}

static uint32_t count_group_lanes(const cube_plan *plan, cube_rank rank)
{
    const cs_job *job = plan->data;
    const cube_plan *own = &job->group_plans[cs_get_group_plan_index(job, rank)].plan;
    return cube_lanes_of(own, cs_get_local_rank(&job->communicators, rank));
}

static void post_group_step(const cube_plan *plan, cube_step *step)
{
    const cs_job *job = plan->data;
    const cs_communicators communicators = job->communicators;
    cube_rank rank = step->rank;
    uint32_t slot = cs_slot_of(&communicators, rank);
    uint32_t group = slot / communicators.size;
    uint32_t first = group * communicators.size;
    const cs_group_plan *own = &job->group_plans[job->group_plan_count > 1 ? group : 0];
    if (step->index >= own->plan.steps) {
        cube_end(step);
        return;
    }
    step->rank = slot - first;
    step->cut = own->cut;
    step->view = (struct cube_view){.size = own->job->job.size, .parts = own->plan.parts};
    own->plan.step(&own->plan, step);
    for (cube_op *op = step->ops.at; op < step->ops.at + step->ops.count; op++) {
        if (op->kind == CUBE_TURN)
            op->peer += group * (plan->processors / communicators.count);
        else if (cube_is_message(op->kind) && op->peer < communicators.size)
            op->peer = cs_rank_in(&communicators, first + op->peer);
        else if (cube_is_message(op->kind) && op->peer != CUBE_ANY)
            cs_fail_invalid_peer(step, op, communicators.size);
    }
    step->rank = rank;
}

static void start_groups(const cube_plan *plan)
{
    const cs_job *job = plan->data;
    for (const cs_group_plan *own = job->group_plans; own < job->group_plans + job->group_plan_count; own++)
        if (own->plan.start)
            own->plan.start(&own->plan);
}

static cube_plan *join_groups(cs_job *job)
{
    cube_plan *all = CUBE_NEW(job->job.scope, cube_plan, 1);
    const cube_plan *first = &job->group_plans->plan;
    *all = cube_plan_for(job->job.shape);
    all->ranks = job->job.all_ranks;
    all->step = post_group_step;
    all->data = job;
    all->lanes = first->lanes;
    all->parts = first->parts;
    for (uint32_t i = 0; i < job->group_plan_count; i++) {
        const cube_plan *own = &job->group_plans[i].plan;
        cube_inherit(all, own);
        all->steps = CUBE_MAX(all->steps, own->steps);
        all->lanes_of = own->lanes_of || own->lanes != all->lanes ? count_group_lanes : all->lanes_of;
        all->start = own->start ? start_groups : all->start;
    }
    if (__builtin_mul_overflow(all->processors, job->communicators.count, &all->processors))
        cube_fail(job->job.scope, CUBE_ERROR, "the groups would have more than 2^32 processors");
    return all;
}

static bool are_servers_equal(const cube_servers *a, const cube_servers *b, cube_rank rank_count)
{
    return a->count == b->count && memcmp(a->offsets, b->offsets, a->count * sizeof *a->offsets) == 0 &&
           memcmp(a->ranks, b->ranks, rank_count * sizeof *a->ranks) == 0 &&
           memcmp(a->rails, b->rails, rank_count * sizeof *a->rails) == 0;
}

/* Whether every communicator would get the answers that the first has had to its `queries`. */
static bool have_equal_answers(const cs_job *job, const cs_network_queries *queries)
{
    bool are_equal = !queries->depends_on_nodes;
    if (!queries->servers.count || job->communicators.count == 1)
        return are_equal;
    cube_scope *scratch = cs_scope_child(job->job.scope);
    for (uint32_t group = 1; are_equal && group < job->communicators.count; group++) {
        cs_network_queries other_queries = {};
        cs_job other = make_group_job(job, group, &other_queries);
        other.job.scope = scratch;
        cube_servers servers = cube_get_servers(&other.job);
        are_equal = are_servers_equal(&queries->servers, &servers, job->communicators.size);
        cs_scope_clear(scratch);
    }
    return are_equal;
}

const cube_plan *cs_plan_groups(cs_job *job)
{
    cube_scope *scope = job->job.scope;
    job->queries = CUBE_NEW(scope, cs_network_queries, 1);
    cs_job unplanned = *job;
    cs_group_plan first = plan_group(job);
    job->group_plan_count =
        first.plan.start || !have_equal_answers(job, job->queries) ? job->communicators.count : 1;
    job->group_plans = CUBE_NEW(scope, cs_group_plan, job->group_plan_count);
    job->group_plans[0] = first;
    cs_job *others = CUBE_NEW(scope, cs_job, job->group_plan_count - 1);
    cs_network_queries *queries = CUBE_NEW(scope, cs_network_queries, job->group_plan_count - 1);
    for (uint32_t group = 1; group < job->group_plan_count; group++) {
        others[group - 1] = make_group_job(&unplanned, group, &queries[group - 1]);
        job->group_plans[group] = plan_group(&others[group - 1]);
        cube_poll(scope, 0);
    }
    return job->communicators.count > 1 ? join_groups(job) : &job->group_plans->plan;
}

cube_group cube_group_of(const cube_job *job, cube_rank rank)
{
    const cs_job *whole = (const cs_job *)job;
    const cs_group_plan *own = &whole->group_plans[cs_get_group_plan_index(whole, rank)];
    return (cube_group){&own->job->job, &own->plan,
                        cs_slot_of(&whole->communicators, rank) / whole->communicators.size,
                        cs_get_local_rank(&whole->communicators, rank)};
}

cube_form cs_get_closed_form(const cs_job *job, bool forwarded)
{
    cube_form form = {};
    /* Every form starts all ranks at 0, even one that assumes nothing of the links. */
    if (!job->task || job->job.setup > 0 || job->draw->late_rank_count)
        return form;
    const cube_algorithm *algorithm = job->choice.algorithm->entry->algorithm;
    for (uint32_t group = 0; algorithm->predict && group < job->communicators.count; group++) {
        cs_network_queries queries = {0};
        cs_job own =
            make_group_job(job->group_plan_count > 1 ? job->group_plans[group].job : job, group, &queries);
        own.job.ideal |= job->ideal_if_one_hop && !forwarded;
        cube_form found = algorithm->predict(&own.job);
        if (!found.formula || (group && found.time != form.time))
            return (cube_form){NULL, 0};
        form = found;
        if (!queries.depends_on_nodes && !queries.servers.count && job->group_plan_count == 1)
            break;
    }
    return form;
}
