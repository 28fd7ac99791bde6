/* A new algorithm that reduces, cuts its data into parts and is composed from other plans: an allreduce along
 * a line of ranks. The vector is cut into `pieces` that follow each other down the line to be summed, and
 * then come back.
 *   cc -shared -fPIC line.c $(pkg-config --cflags --libs cubesim) -o line.so */
#include <cubesim/plugin.h>

/* A broadcast from rank 0. Piece p reaches rank r in step p + r - 1, and leaves it in the next. */
static void spread_step(const cube_plan *plan, cube_step *step)
{
    uint32_t leaving = step->index - step->rank; /* unsigned: too large before the rank's turn comes */
    uint32_t arriving = leaving + 1;
    if (step->rank > 0 && arriving < plan->parts)
        cube_recv(step, step->rank - 1, cube_parts(step, 0, arriving, 1));
    if (step->rank + 1 < plan->ranks && leaving < plan->parts)
        cube_send(step, step->rank + 1, cube_parts(step, 0, leaving, 1));
}

static void plan(cube_job *job, cube_plan *plan)
{
    plan->step = spread_step;
    plan->parts = (uint32_t)cube_integer(job->point, "pieces");
    plan->steps = plan->parts + plan->ranks - 2;

    cube_plan broadcast = *plan;
    cube_reverse(job, plan, true); /* backwards, with receives that combine, it is a reduce to rank 0 */
    cube_then(job, plan, &broadcast);
}

static cube_form predict(const cube_job *job)
{
    uint64_t pieces = (uint64_t)cube_integer(job->point, "pieces");
    bool holds = cube_paper_model(job) && job->complete && job->goal.ranks > 1 && job->size % pieces == 0 &&
                 job->gamma == 0;
    double steps = (double)(pieces + job->goal.ranks - 2);
    return cube_form_if(holds, "2(p + k - 2)(β + mμ/p)",
                        2 * steps * cube_transfer(job, (double)job->size / (double)pieces));
}

static const cube_key keys[] = {
    {"pieces", CUBE_KEY_INTEGER, "4", .help = "parts that the vector is cut into", .least = 1,
     .most = 100000},
    {0},
};

static const cube_algorithm line = {
    .name = "allreduce/line",
    .summary = "pieces are summed down a line of ranks, and sent back",
    .keys = keys,
    .plan = plan,
    .predict = predict,
};

static const cube_algorithm *const algorithms[] = {&line, NULL};
CUBE_PLUGIN(NULL, algorithms);
