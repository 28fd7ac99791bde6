#include "experiment/error_summary.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

cube_errors cs_summarise_errors(cube_scope *scope, const double *errors, size_t count)
{
    if (!count)
        return (cube_errors){NAN, NAN, NAN};
    double *magnitudes = CUBE_NEW(scope, double, count);
    for (size_t i = 0; i < count; i++)
        magnitudes[i] = fabs(errors[i]);
    gsl_sort(magnitudes, 1, count);
    cube_errors summary = {gsl_stats_median_from_sorted_data(magnitudes, 1, count),
                           gsl_stats_quantile_from_sorted_data(magnitudes, 1, count, 0.9),
                           magnitudes[count - 1]};
    cube_release(scope, magnitudes);
    return summary;
}
