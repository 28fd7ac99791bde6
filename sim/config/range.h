/* Ranges: 4..32:4 and 1..1024:x4, or {"from": 4, "to": 32, "step": 4} and {..., "times": 4}. */
#ifndef CS_RANGE_H
#define CS_RANGE_H

#include "config/setting.h"
#include "plugin/value.h"

#include <cubesim/key.h>

constexpr int CS_MAX_AXIS_LENGTH = 1'000'000;

/* Appends the values of the range in `text` or, if that is nullptr, in the object `setting`. */
void cs_add_range(cube_scope *scope, cs_values *values, const cube_key *key, const cs_setting *setting,
                  const char *text);

#endif
