/* Display units for times, sizes and rates. */
#ifndef CS_TEXT_UNITS_H
#define CS_TEXT_UNITS_H

typedef struct cs_unit {
    double size;
    const char *name;
} cs_unit;

/* The display unit for a value in seconds, bytes or bytes per second. */
cs_unit cs_select_time_unit(double time);
cs_unit cs_select_size_unit(double bytes);
cs_unit cs_select_rate_unit(double rate);

#endif
