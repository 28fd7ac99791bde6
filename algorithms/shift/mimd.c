/* A cyclic shift of ranks laid out by the Gray code, as a shift by 2^i for each one bit i of the distance.
 * Groups of 2^i ranks mirror their neighbours, so the data moves mirrored to the next group in one hop, and
 * is turned round there in another. */

#include <cubesim/algorithm.h>

#define FORMULA "(2 ones(d) - d mod 2)(β + mμ)"

/* For each step: the bits that it mirrors, and how far it moves. */
typedef struct move {
    uint32_t mirror, reach;
} move;

static void post_step(const cube_plan *plan, cube_step *step)
{
    move now = ((const move *)plan->data)[step->index];
    cube_rank mirrored = step->rank ^ now.mirror;
    cube_send(step, (mirrored + now.reach) & (plan->ranks - 1), cube_block(step, 0));
    cube_recv(step, (mirrored - now.reach) & (plan->ranks - 1), cube_block(step, 0));
}

static void check_job(const cube_job *job)
{
    if (job->shape->base != 2)
        cube_fail(
            job->scope, CUBE_SKIPPED,
            "shift/mimd follows the binary Gray code, so it needs base 2; shift/simd works in any base");
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    move *moves = plan->data = CUBE_NEW(job->scope, move, (size_t)2 * plan->shape->dimensions);
    plan->step = post_step;
    for (uint32_t reach = plan->ranks / 2; reach; reach /= 2) {
        if (job->goal.distance & reach)
            moves[plan->steps++] = (move){reach - 1, reach};
        if (job->goal.distance & reach && reach > 1)
            moves[plan->steps++] = (move){reach - 1, 0};
    }
    cube_declare_period(plan, plan->steps ? moves->reach : 1); /* no higher bit is mirrored */
}

static cube_form predict_time(const cube_job *job)
{
    const cube_graph *graph = job->graph;
    bool gray = graph->family == CUBE_HYPERCUBE && graph->shape->base == 2 &&
                cube_chosen(job->point, "placement", "gray");
    int moves = 2 * __builtin_popcount(job->goal.distance) - (int)(job->goal.distance % 2);
    return cube_form_if(cube_paper_model(job) && (gray || job->complete), FORMULA,
                        moves * cube_transfer(job, (double)job->size));
}

const cube_algorithm cs_shift_mimd = {
    .name = "shift/mimd",
    .summary = "a cyclic shift along the Gray code, in base 2",
    .formula = FORMULA,
    .traits = CUBE_NEEDS_CUBE,
    .placement = "gray",
    .check = check_job,
    .plan = build_plan,
    .predict = predict_time,
};
