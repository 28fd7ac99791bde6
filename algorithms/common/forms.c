#include "common/forms.h"

cube_form cs_predict_dimension_steps(const cube_job *job)
{
    return cube_form_if(cs_is_paper_cube(job), CS_DIMENSION_STEPS,
                        job->shape->dimensions * cube_transfer(job, (double)job->size));
}

cube_form cs_predict_combining_steps(const cube_job *job)
{
    double combining = job->shape->degree * (double)job->size * job->gamma;
    return cube_form_if(cs_is_paper_cube(job), CS_COMBINING_STEPS,
                        cs_predict_dimension_steps(job).time + combining);
}

cube_form cs_predict_subcube_steps(const cube_job *job)
{
    double time = 0;
    for (uint32_t d = 0; d < job->shape->dimensions; d++)
        time += cube_transfer(job, job->shape->stride[d] * (double)job->size);
    return cube_form_if(cs_is_paper_cube(job), CS_SUBCUBE_STEPS, time);
}

cube_form cs_predict_one_busy_link(const cube_job *job)
{
    const cube_shape *shape = job->shape;
    double blocks = shape->dimensions ? (double)shape->nodes / shape->radix[0] : 0;
    return cube_form_if(cs_is_paper_cube(job), CS_ONE_BUSY_LINK,
                        shape->dimensions * job->beta + blocks * (double)job->size * job->mu);
}

cube_form cs_predict_all_links_busy(const cube_job *job)
{
    const cube_shape *shape = job->shape;
    double blocks = (shape->nodes - 1.0) / shape->degree;
    return cube_form_if(cs_rotates_evenly(job, shape->dimensions), CS_ALL_LINKS_BUSY,
                        shape->dimensions * job->beta + blocks * (double)job->size * job->mu);
}

cube_form cs_predict_binomial(const cube_job *job)
{
    return cube_form_if(cs_ideal_complete(job) && job->one_port && !cs_has_reduction_cost(job), CS_BINOMIAL,
                        cube_log2_up(job->goal.ranks) * cube_transfer(job, (double)job->size));
}
