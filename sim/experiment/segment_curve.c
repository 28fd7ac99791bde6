#include "experiment/segment_curve.h"

#include <math.h>

/* Between two samples the slope is b - c/(s1 s2), so two slopes give both. */
bool cs_fit_segment_curve(const cs_segment_sample samples[static 3], cs_segment_curve *curve)
{
    double slopes[2];
    double inverse_products[2];
    for (int i = 0; i < 2; i++) {
        slopes[i] = (samples[i + 1].time - samples[i].time) / (samples[i + 1].count - samples[i].count);
        inverse_products[i] = 1 / (samples[i].count * samples[i + 1].count);
    }
    double per_inverse = (slopes[1] - slopes[0]) / (inverse_products[0] - inverse_products[1]);
    double per_segment = slopes[1] + per_inverse * inverse_products[1];
    if (per_segment < 0) { /* start-ups do not show yet */
        per_segment = 0;
        per_inverse = -slopes[1] / inverse_products[1];
    }
    *curve =
        (cs_segment_curve){samples[2].time - per_segment * samples[2].count - per_inverse / samples[2].count,
                           per_segment, per_inverse};
    return isfinite(curve->constant) && per_inverse > 0;
}

double cs_predict_time(const cs_segment_curve *curve, double count)
{
    return curve->constant + curve->per_segment * count + curve->per_inverse / count;
}

double cs_find_curve_minimum(const cs_segment_curve *curve, double max_count)
{
    return fmax(1, fmin(sqrt(curve->per_inverse / curve->per_segment), max_count));
}
