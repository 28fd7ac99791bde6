/* The time of a pipeline as a function of its segment count s: a + bs + c/s. It only guides the search for a
 * count; every time that is reported comes from a simulation. */
#ifndef CS_SEGMENT_CURVE_H
#define CS_SEGMENT_CURVE_H

typedef struct cs_segment_sample {
    double count, time;
} cs_segment_sample;

typedef struct cs_segment_curve {
    double constant, per_segment, per_inverse; /* a, b and c; the last two are not negative */
} cs_segment_curve;

/* Fits three samples of rising counts. False if no such curve comes near them. */
[[nodiscard]] bool cs_fit_segment_curve(const cs_segment_sample samples[static 3], cs_segment_curve *curve);

double cs_predict_time(const cs_segment_curve *curve, double count);

/* The count from 1 to `max_count` with the least time. */
double cs_find_curve_minimum(const cs_segment_curve *curve, double max_count);

#endif
