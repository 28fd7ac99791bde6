/* Closed forms that several algorithms share. In a formula, b is the base, N the dimension, k the number of
 * nodes, m the size, G = (k-1)/(b-1) and D = N(b-1). */
#ifndef CS_FORMS_H
#define CS_FORMS_H

#include <cubesim/algorithm.h>

/* The paper's model, on a network that has the ranks' cube in it. */
static inline bool cs_is_paper_cube(const cube_job *job)
{
    return cube_paper_model(job) && job->on_cube;
}

/* The model of MPI's literature: equal links between all nodes, and buffered sends. */
static inline bool cs_ideal_complete(const cube_job *job)
{
    return job->ideal && job->complete && job->send_mode == CUBE_BUFFERED;
}

/* Whether a broadcast run backwards would also spend time on combining. */
static inline bool cs_has_reduction_cost(const cube_job *job)
{
    return job->goal.collective == CUBE_REDUCE && job->gamma > 0;
}

/* The rotated forms need a single base, no cost of combining, and a size that `parts` divides. */
static inline bool cs_rotates_evenly(const cube_job *job, uint64_t parts)
{
    return cs_is_paper_cube(job) && job->shape->base && parts && job->size % parts == 0 && job->gamma == 0;
}

#define CS_DIMENSION_STEPS "N(β + mμ)"
cube_form cs_predict_dimension_steps(const cube_job *job);

#define CS_COMBINING_STEPS "N(β + mμ + (b-1)mγ)"
cube_form cs_predict_combining_steps(const cube_job *job);

#define CS_SUBCUBE_STEPS "Nβ + Gmμ"
cube_form cs_predict_subcube_steps(const cube_job *job);

#define CS_ONE_BUSY_LINK "Nβ + (k/b)mμ"
cube_form cs_predict_one_busy_link(const cube_job *job);

#define CS_ALL_LINKS_BUSY "Nβ + ((k-1)/D)mμ"
cube_form cs_predict_all_links_busy(const cube_job *job);

#define CS_BINOMIAL "⌈log2 k⌉(β + mμ)"
cube_form cs_predict_binomial(const cube_job *job);

#define CS_BLOCK_ROUNDS "(k-1)(β + mμ)"

#endif
