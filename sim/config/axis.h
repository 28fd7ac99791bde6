/* An axis: the values that a setting gives a key. */
#ifndef CS_AXIS_H
#define CS_AXIS_H

#include "plugin/value.h"

typedef struct cs_axis {
    size_t key;
    const char *location;
    bool is_default; /* it is not refused if no point uses it */
    cs_values values;
} cs_axis;

#endif
