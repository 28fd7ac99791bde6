#include "common/pipeline.h"
#include "common/forms.h"

#include <math.h>

static constexpr int64_t MAX_ESTIMATED_SEGMENTS = 256;

const cube_key cs_pipeline_keys[] = {CS_SEGMENTS_KEY, {}};

/* Two nodes have one tree of depth 1; every other cube has trees of depth N + 1. */
static double count_stages(const cube_job *job, double segments)
{
    return segments + (job->goal.ranks > 2 ? job->shape->dimensions : 0);
}

/* The count that would be best if all links were the cheapest, and nothing else cost time. */
static int64_t guess_segments(const cube_job *job, int64_t max_segments)
{
    cube_link link = cube_cheapest_link(job);
    int64_t best = 1;
    double min_time = INFINITY;
    for (int64_t s = 1; s <= MAX_ESTIMATED_SEGMENTS && s <= max_segments; s++) {
        double packets = ceil((double)job->size / (double)s / job->shape->degree);
        double time = count_stages(job, (double)s) * cube_link_time(link, packets);
        best = time < min_time ? s : best;
        min_time = fmin(time, min_time);
    }
    return best;
}

uint64_t cs_tune_tree_segments(const cube_job *job)
{
    uint64_t trees = CUBE_MAX(job->shape->degree, 1);
    int64_t max_segments = (int64_t)((job->size + trees - 1) / trees);
    int64_t guess = guess_segments(job, max_segments);
    /* In the paper's model the guess rests on the run's own closed form, and needs no trials. */
    bool is_exact = cs_is_paper_cube(job) && !cs_has_reduction_cost(job) &&
                    guess < MAX_ESTIMATED_SEGMENTS / 2 && job->size / trees >= (uint64_t)guess * 64;
    return (uint64_t)cube_tune(job, "segments", guess, is_exact ? 0 : max_segments);
}

cube_form cs_predict_pipeline(const cube_job *job)
{
    uint64_t segments = (uint64_t)cube_integer(job->point, "segments");
    uint64_t parts = segments * job->shape->degree;
    bool holds = cs_is_paper_cube(job) && job->goal.ranks > 2 && job->size && job->size % parts == 0 &&
                 !cs_has_reduction_cost(job);
    return cube_form_if(holds, CS_PIPELINE,
                        count_stages(job, (double)segments) *
                            cube_transfer(job, (double)job->size / (double)parts));
}
