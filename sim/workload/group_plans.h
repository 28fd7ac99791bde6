/* Running an algorithm in every communicator of a job. An algorithm that never asks where its ranks lie, or
 * asks only for servers that are alike in each, plans once for all of them. */
#ifndef CS_GROUP_PLANS_H
#define CS_GROUP_PLANS_H

#include "workload/job.h"

/* Sets the job's `group_plans`, and returns one plan for all the run's ranks. */
const cube_plan *cs_plan_groups(cs_job *job);

/* The index of the plan for one of the run's ranks. */
static inline uint32_t cs_get_group_plan_index(const cs_job *job, cube_rank rank)
{
    return job->group_plan_count > 1 ? cs_slot_of(&job->communicators, rank) / job->communicators.size : 0;
}

/* The closed form of a planned job, if all its communicators have the same. `forwarded` says whether any
 * message of the run took more than one hop. */
cube_form cs_get_closed_form(const cs_job *job, bool forwarded);

#endif
