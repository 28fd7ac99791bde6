#include "send/destination.h"
#include "plugin/builtin_api.h"

const cube_key cs_destination_keys[] = {
    {"destination", CUBE_KEY_INTEGER, .help = "the receiving rank; a farthest one unless given",
     .is_rank = true, .defines_job = true},
    {},
};

void cs_choose_destination(const cube_job *job)
{
    if (!cube_given(job->point, "destination"))
        cube_set_derived_value(job->point, "destination", cs_find_farthest_rank(job, job->goal.root));
}

cube_rank cs_set_destination_member(cube_job *job)
{
    cube_rank destination = (cube_rank)cube_integer(job->point, "destination");
    uint8_t *members = CUBE_NEW(job->scope, uint8_t, job->goal.ranks);
    members[destination] = 1;
    job->goal.members = members;
    return destination;
}
