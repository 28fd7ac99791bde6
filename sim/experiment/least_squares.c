/* The unknowns are the logarithms of the costs, which keeps them positive, and the residuals are the
 * logarithms of simulated over measured time. Each cost has one more residual, which regularises it towards
 * its prior. */
#include "experiment/least_squares.h"
#include "util/gsl_memory.h"
#include "util/random.h"
#include "util/scope.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>

/* The scale of Cauchy's loss, which discounts larger errors, since single sizes can be out by a factor of
 * two. */
constexpr double LOSS_SCALE = 0.1;
/* A cost that is one standard deviation from its prior weighs as much as one error of this size. */
constexpr double PRIOR_WEIGHT = 0.04;
/* A cost is undetermined if its posterior deviation exceeds this fraction of its prior's. */
constexpr double UNDETERMINED_RATIO = 0.4;
constexpr int MAX_ITERATIONS = 100;
/* The step of a finite difference in a parameter's logarithm. */
constexpr double LOG_STEP = 1e-7;
constexpr double MIN_TIME = 1e-30;

typedef struct least_squares_problem {
    const cs_jacobian *jacobian;
    cs_model model;
    size_t free_parameters[CS_PARAMETER_COUNT], free_count;
    double prior_weight; /* of the priors */
    cs_prediction *predictions;
} least_squares_problem;

static double compute_scaled_error(double time, double measured)
{
    return log(fmax(time, MIN_TIME) / measured) / LOSS_SCALE;
}

static double compute_residual(double time, double measured)
{
    double error = compute_scaled_error(time, measured);
    return copysign(LOSS_SCALE * sqrt(log1p(error * error)), error);
}

/* The derivative of compute_residual with respect to `time`. */
static double differentiate_residual(double time, double measured)
{
    if (time <= MIN_TIME)
        return 0;
    double square = pow(compute_scaled_error(time, measured), 2);
    return (square > 0 ? sqrt(square / log1p(square)) : 1) / ((1 + square) * time);
}

double cs_compute_misfit(const cs_jacobian *jacobian, const cs_model *model)
{
    const cube_measured *measured = jacobian->calibration.measured;
    cs_prediction *predictions = CUBE_NEW(jacobian->calibration.scope, cs_prediction, measured->count);
    cs_predict_times(jacobian, model, predictions);
    double sum = 0;
    for (size_t i = 0; i < measured->count; i++)
        sum += pow(compute_residual(predictions[i].time, measured->measurements[i].time), 2);
    cube_release(jacobian->calibration.scope, predictions);
    return sqrt(sum / (double)measured->count);
}

static void set_values(least_squares_problem *self, const gsl_vector *logarithms)
{
    for (size_t i = 0; i < self->free_count; i++)
        self->model.values[self->free_parameters[i]] =
            exp(fmax(-50, fmin(gsl_vector_get(logarithms, i), 10)));
    cs_clamp_parameters(&self->model);
}

static double get_prior_deviation(const least_squares_problem *self, size_t index)
{
    const cs_model *model = &self->model;
    return model->library->priors[self->free_parameters[index]].log_deviation;
}

static double compute_prior_residual(const least_squares_problem *self, const gsl_vector *logarithms,
                                     size_t index)
{
    double log_distance = gsl_vector_get(logarithms, index) -
                          log(cs_get_prior_value(&self->model, self->free_parameters[index]));
    return self->prior_weight * log_distance / get_prior_deviation(self, index);
}

static int compute_residuals(const gsl_vector *logarithms, void *context, gsl_vector *out)
{
    least_squares_problem *self = context;
    const cube_measured *measured = self->jacobian->calibration.measured;
    set_values(self, logarithms);
    cs_predict_times(self->jacobian, &self->model, self->predictions);
    for (size_t i = 0; i < measured->count; i++)
        gsl_vector_set(out, i, compute_residual(self->predictions[i].time, measured->measurements[i].time));
    for (size_t i = 0; i < self->free_count; i++)
        gsl_vector_set(out, measured->count + i, compute_prior_residual(self, logarithms, i));
    return GSL_SUCCESS;
}

/* The functions of the parameters that do not depend on any measurement. */
typedef struct model_terms {
    double costs[CS_FITTED_PROTOCOLS][CS_COST_COUNT];
    double prior_residuals[CS_PARAMETER_COUNT];
} model_terms;

static model_terms evaluate_terms(least_squares_problem *self, const gsl_vector *logarithms)
{
    model_terms terms = {};
    set_values(self, logarithms);
    for (size_t protocol = 0; protocol < self->model.protocol_count; protocol++)
        cs_get_protocol_costs(&self->model, protocol, terms.costs[protocol]);
    for (size_t i = 0; i < self->free_count; i++)
        terms.prior_residuals[i] = compute_prior_residual(self, logarithms, i);
    return terms;
}

/* The derivatives of `terms` with respect to logarithm `index`, by a forward difference. */
static model_terms differentiate_terms(least_squares_problem *self, const gsl_vector *logarithms,
                                       const model_terms *terms, size_t index)
{
    double shifted[CS_PARAMETER_COUNT];
    gsl_vector_view view = gsl_vector_view_array(shifted, self->free_count);
    gsl_vector_memcpy(&view.vector, logarithms);
    shifted[index] += LOG_STEP;
    model_terms slopes = evaluate_terms(self, &view.vector);
    for (size_t protocol = 0; protocol < self->model.protocol_count; protocol++)
        for (size_t cost = 0; cost < CS_COST_COUNT; cost++)
            slopes.costs[protocol][cost] =
                (slopes.costs[protocol][cost] - terms->costs[protocol][cost]) / LOG_STEP;
    for (size_t i = 0; i < self->free_count; i++)
        slopes.prior_residuals[i] = (slopes.prior_residuals[i] - terms->prior_residuals[i]) / LOG_STEP;
    return slopes;
}

/* The chain rule takes one pass over the candidates, where finite differences take one for each parameter. */
static int differentiate_residuals(const gsl_vector *logarithms, void *context, gsl_matrix *out)
{
    least_squares_problem *self = context;
    const cube_measured *measured = self->jacobian->calibration.measured;
    model_terms terms = evaluate_terms(self, logarithms);
    cs_predict_times(self->jacobian, &self->model, self->predictions);
    model_terms slopes[CS_PARAMETER_COUNT];
    for (size_t column = 0; column < self->free_count; column++) {
        slopes[column] = differentiate_terms(self, logarithms, &terms, column);
        for (size_t i = 0; i < self->free_count; i++)
            gsl_matrix_set(out, measured->count + i, column, slopes[column].prior_residuals[i]);
    }
    for (size_t i = 0; i < measured->count; i++) {
        const cs_prediction *prediction = &self->predictions[i];
        double factor = differentiate_residual(prediction->time, measured->measurements[i].time);
        double *row = gsl_matrix_ptr(out, i, 0);
        for (size_t column = 0; column < self->free_count; column++) {
            double sum = 0;
            for (size_t cost = 0; prediction->gradient && cost < CS_COST_COUNT; cost++)
                sum += prediction->gradient[cost] * slopes[column].costs[prediction->protocol][cost];
            row[column] = factor * sum;
        }
    }
    return GSL_SUCCESS;
}

/* Returns the norm of the residuals at the local minimum. */
static double find_local_minimum(gsl_multifit_nlinear_workspace *solver, gsl_multifit_nlinear_fdf *function,
                                 const gsl_vector *start)
{
    gsl_multifit_nlinear_init(start, function, solver);
    double norm = gsl_blas_dnrm2(gsl_multifit_nlinear_residual(solver));
    for (int i = 0, stalled_count = 0;
         i < MAX_ITERATIONS && stalled_count < 3 && gsl_multifit_nlinear_iterate(solver) == GSL_SUCCESS;
         i++) {
        double next_norm = gsl_blas_dnrm2(gsl_multifit_nlinear_residual(solver));
        stalled_count = next_norm < norm * (1 - 1e-5) ? 0 : stalled_count + 1;
        norm = next_norm;
    }
    return norm;
}

static void mark_undetermined(least_squares_problem *self, const gsl_multifit_nlinear_workspace *solver)
{
    double cells[CS_PARAMETER_COUNT * CS_PARAMETER_COUNT];
    gsl_matrix_view covariance = gsl_matrix_view_array(cells, self->free_count, self->free_count);
    cs_check_gsl_memory(self->jacobian->calibration.scope, solver->J->size1, solver->J->size2);
    gsl_multifit_nlinear_covar(gsl_multifit_nlinear_jac(solver), 0, &covariance.matrix);
    for (size_t i = 0; i < self->free_count; i++) {
        double posterior_deviation = self->prior_weight * sqrt(gsl_matrix_get(&covariance.matrix, i, i));
        self->model.is_undetermined[self->free_parameters[i]] =
            !(posterior_deviation < UNDETERMINED_RATIO * fmin(get_prior_deviation(self, i), 1.3));
    }
}

/* Long messages determine the bandwidths in any optimum, so only the other parameters are drawn from their
 * priors. */
static cs_model draw_initial_model(const cs_model *model, cs_random *random)
{
    cs_model start = *model;
    for (size_t parameter = 0; parameter < CS_PARAMETER_COUNT; parameter++)
        if (cs_is_free(model, parameter) && (parameter < CS_FIT_MU || parameter >= CS_COST_COUNT))
            start.values[parameter] = cs_get_prior_value(&start, parameter) * cs_draw_factor(random, 0.7);
    return start;
}

static void free_solver(void *solver)
{
    gsl_multifit_nlinear_free(solver);
}

void cs_solve_least_squares(const cs_jacobian *jacobian, cs_model *model, unsigned restart_count,
                            double prior_scale)
{
    cube_scope *scope = cs_scope_child(jacobian->calibration.scope);
    least_squares_problem self = {jacobian, *model,
                                  .predictions =
                                      CUBE_NEW(scope, cs_prediction, jacobian->calibration.measured->count)};
    /* The closer the model comes to the measurements, the less the priors weigh. */
    self.prior_weight = fmax(1e-6, prior_scale * fmin(PRIOR_WEIGHT, 2 * cs_compute_misfit(jacobian, model)));
    for (size_t parameter = 0; parameter < CS_PARAMETER_COUNT; parameter++)
        if (cs_is_free(model, parameter))
            self.free_parameters[self.free_count++] = parameter;
    if (!self.free_count)
        return;
    gsl_multifit_nlinear_fdf function = {.f = compute_residuals,
                                         .df = differentiate_residuals,
                                         .n = jacobian->calibration.measured->count + self.free_count,
                                         .p = self.free_count,
                                         .params = &self};
    gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
    method.scale = gsl_multifit_nlinear_scale_levenberg;   /* logarithms have one scale already */
    method.solver = gsl_multifit_nlinear_solver_mcholesky; /* a quarter of the work of QR */
    cs_check_gsl_memory(scope, function.n, function.p);
    gsl_multifit_nlinear_workspace *solver =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &method, function.n, function.p);
    if (!solver)
        cs_out_of_memory(scope);
    cube_defer(scope, free_solver, solver);
    cs_random *random = cs_create_random(scope, 1, "fit");
    const cs_model initial_model = *model;
    double min_norm = INFINITY;
    for (unsigned attempt = 0; attempt <= restart_count; attempt++) {
        cs_model start = attempt ? draw_initial_model(&initial_model, random) : initial_model;
        double logarithms[CS_PARAMETER_COUNT];
        for (size_t i = 0; i < self.free_count; i++)
            logarithms[i] = log(start.values[self.free_parameters[i]]);
        gsl_vector_view view = gsl_vector_view_array(logarithms, self.free_count);
        double norm = find_local_minimum(solver, &function, &view.vector);
        cs_poll_calibration(&jacobian->calibration);
        if (norm < min_norm) {
            min_norm = norm;
            set_values(&self, gsl_multifit_nlinear_position(solver));
            mark_undetermined(&self, solver);
            *model = self.model;
        }
    }
    cs_scope_clear(scope);
}
