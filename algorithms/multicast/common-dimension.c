/* Among the (dimension, digit) pairs that differ from its own, a node takes the one that most of its
 * remaining destinations share, hands them to that neighbour, and repeats. Ties go to the lowest dimension,
 * then digit. Reconstructed from the paper's technique and cost. */
#include "common/forms.h"
#include "multicast/tree.h"
#include "util/random.h"
#include "util/shape.h"

#include <math.h>

#define FORMULA "H(β + mμ)"

static void draw_destinations(const cube_job *job, uint8_t *members)
{
    cube_rank k = job->goal.ranks;
    cube_rank farthest = job->goal.root;
    for (uint32_t d = 0; d < job->shape->dimensions; d++)
        farthest = cube_along(job->shape, farthest, d, 1);
    int64_t remaining = cube_integer(job->point, "destination_count");
    members[farthest] = remaining-- > 0;
    cs_random *random = cs_create_random(job->scope, job->seed, "destinations");
    for (cube_rank rank = 0, left = k - 2; remaining > 0; rank++)
        if (rank != farthest && rank != job->goal.root)
            remaining -= members[rank] = cs_draw_below(random, left--) < remaining;
}

static void check_job(const cube_job *job)
{
    if (cube_given(job->point, "destinations"))
        return;
    cube_set_derived_value(job->point, "destination_count", job->goal.ranks / 2);
    if (cube_integer(job->point, "destination_count") >= job->goal.ranks)
        cube_fail(job->scope, CUBE_SKIPPED, "destination_count must be below the %u ranks", job->goal.ranks);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_scope *scope = job->scope;
    uint8_t *members = CUBE_NEW(scope, uint8_t, plan->ranks);
    size_t listed = 0;
    const int64_t *list =
        cube_given(job->point, "destinations") ? cube_list(job->point, "destinations", &listed) : nullptr;
    for (size_t i = 0; i < listed; i++)
        members[list[i]] = 1;
    if (!list)
        draw_destinations(job, members);
    job->goal.members = members;

    cs_build_tree_broadcast(plan, cs_multicast_tree(job));
}

static cube_form predict_time(const cube_job *job)
{
    double hops = 0;
    for (cube_rank rank = 0; rank < job->goal.ranks; rank++)
        if (job->goal.members[rank])
            hops = fmax(hops, cs_count_differing_digits(job->shape, job->goal.root, rank));
    return cube_form_if(cs_is_paper_cube(job), FORMULA, hops * cube_transfer(job, (double)job->size));
}

static const cube_key keys[] = {
    {"destinations", CUBE_KEY_INTEGERS, .help = "the receiving ranks", .is_rank = true, .defines_job = true},
    {"destination_count", CUBE_KEY_INTEGER,
     .help = "instead, how many to draw, a farthest rank among them; half unless given",
     .instead_of = "destinations", .defines_job = true},
    {"seed", .type = CUBE_KEY_INTEGER},
    {},
};

const cube_algorithm cs_multicast_common_dimension = {
    .name = "multicast/common-dimension",
    .summary = "hands destinations to the neighbour that most of them lie behind",
    .formula = FORMULA,
    .keys = keys,
    .traits = CUBE_NEEDS_CUBE,
    .check = check_job,
    .plan = build_plan,
    .predict = predict_time,
};
