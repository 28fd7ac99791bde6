/* Ordinary least squares would let the largest messages decide, and overstate beta several times; so each
 * sample is weighted by the inverse square of its time. */
#include "formats/log_file.h"

#include <cubesim/fit.h>
#include <gsl/gsl_fit.h>
#include <math.h>

static void fit_weighted_line(cube_scope *scope, cube_fit *fit)
{
    size_t count = fit->count;
    double *sizes = CUBE_NEW(scope, double, 3 * count);
    double *times = sizes + count;
    double *weights = times + count;
    for (size_t i = 0; i < count; i++) {
        sizes[i] = fit->samples[i].bytes;
        times[i] = fit->samples[i].time;
        weights[i] = 1 / (times[i] * times[i]);
    }
    double unused[4];
    gsl_fit_wlinear(sizes, 1, weights, 1, times, 1, count, &fit->beta, &fit->mu, &unused[0], &unused[1],
                    &unused[2], &unused[3]);
    if (fit->beta < 0) { /* the best line that is allowed then passes through the origin */
        fit->beta = 0;
        gsl_fit_wmul(sizes, 1, weights, 1, times, 1, count, &fit->mu, &unused[0], &unused[1]);
    }
}

cube_fit cube_fit_line(cube_scope *scope, const char *benchmark, const cube_measurement *measurements,
                       size_t count)
{
    const char *path = measurements->path;
    cube_sample *samples = CUBE_NEW(scope, cube_sample, count);
    cube_fit fit = {.benchmark = benchmark, .samples = samples, .seconds = measurements->seconds};
    double min_size = INFINITY;
    double max_size = 0;
    for (const cube_measurement *at = measurements; at < measurements + count; at++) {
        if (at->seconds != fit.seconds)
            cube_fail(scope, CUBE_REFUSED,
                      "%s and %s cannot be fitted together, as only one has a unit of time", path, at->path);
        if (at->ping_pong) {
            samples[fit.count++] = (cube_sample){at->bytes, at->time};
            min_size = fmin(min_size, at->bytes);
            max_size = fmax(max_size, at->bytes);
        }
    }
    if (!fit.count)
        cube_fail(scope, CUBE_REFUSED, "%s: these are measurements of collectives, not of a ping-pong", path);
    if (min_size >= max_size)
        cube_fail(scope, CUBE_REFUSED, "%s: no fit is possible: it takes at least two different sizes", path);
    fit_weighted_line(scope, &fit);
    if (!(fit.mu * (max_size - min_size) > 1e-9 * fit.beta) || !isfinite(fit.mu))
        cube_fail(scope, CUBE_REFUSED,
                  "%s: no fit is possible: the time does not rise with the size over these %zu rows; measure "
                  "larger messages",
                  path, fit.count);
    for (const cube_sample *sample = fit.samples; sample < fit.samples + fit.count; sample++) {
        fit.peak_bandwidth = fmax(fit.peak_bandwidth, sample->bytes / sample->time);
        fit.worst_error = fmax(fit.worst_error, fabs((fit.beta + fit.mu * sample->bytes) / sample->time - 1));
    }
    return fit;
}

cube_fit cube_fit_log(cube_scope *scope, const char *path, double min_bytes, double max_bytes)
{
    cs_benchmark_log log = cs_read_benchmark_log(scope, path, nullptr);
    size_t selected_count = 0;
    for (size_t i = 0; i < log.measurements.count; i++)
        if (log.measurements.at[i].bytes >= min_bytes && log.measurements.at[i].bytes <= max_bytes)
            log.measurements.at[selected_count++] = log.measurements.at[i];
    if (!selected_count)
        cube_fail(scope, CUBE_REFUSED, "%s: no measurement lies within the range of sizes", path);
    return cube_fit_line(scope, log.benchmark, log.measurements.at, selected_count);
}
