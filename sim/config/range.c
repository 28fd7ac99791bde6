#include "config/range.h"
#include "util/number.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

typedef struct range {
    cs_site site;
    const char *text; /* for messages */
    const char *from, *to, *step, *times;
} range;

static void split_text(range *self)
{
    cube_scope *scope = self->site.scope;
    const char *dots = strstr(self->text, "..");
    size_t to_length = strcspn(dots + 2, ":");
    const char *colon = dots + 2 + to_length;
    self->from = cs_copy_trimmed(scope, self->text, (size_t)(dots - self->text));
    self->to = cs_copy_trimmed(scope, dots + 2, to_length);
    const char *stride = *colon ? cs_copy_trimmed(scope, colon + 1, strlen(colon + 1)) : nullptr;
    if (dots[2] == '.')
        cs_refuse_value(&self->site, self->text, "a range has two dots, as in 1..8");
    if (stride && (*stride == 'x' || *stride == 'X' || *stride == '*'))
        self->times = stride + 1;
    else
        self->step = stride;
}

static void read_members(range *self, const cs_setting *object)
{
    cube_scope *scope = self->site.scope;
    cs_allow_members(scope, object, "from to step times");
    const char *names[] = {"from", "to", "step", "times"};
    const char **texts[] = {&self->from, &self->to, &self->step, &self->times};
    for (size_t i = 0; i < CUBE_COUNT(names); i++)
        *texts[i] = cs_find_member(object, names[i])
                        ? cs_get_scalar_text(scope, cs_find_member(object, names[i]))
                        : nullptr;
    if (!self->from || !self->to || (self->step && self->times))
        cube_fail(scope, CUBE_REFUSED,
                  "%s: a range of %s needs from and to, and at most one of step and times", object->location,
                  self->site.key);
    self->text = cube_format(scope, "%s..%s", self->from, self->to);
}

static void validate_range(const range *self, const cs_values *values, bool is_ascending, bool makes_progress,
                           double count)
{
    if (!is_ascending)
        cs_refuse_value(&self->site, self->text, "a range must not end below its start");
    if (!makes_progress)
        cs_refuse_value(&self->site, self->text,
                        "a range needs a step above 0, or a factor above 1 and a start above 0");
    if (count + (double)values->count > (double)CS_MAX_AXIS_LENGTH)
        cs_refuse_value(&self->site, self->text, "more than the limit of %d values for one key",
                        CS_MAX_AXIS_LENGTH);
}

static void add_integer_steps(const range *self, cs_values *values)
{
    int64_t from = cs_parse_integer(&self->site, self->from);
    int64_t to = cs_parse_integer(&self->site, self->to);
    int64_t step = self->step ? cs_parse_integer(&self->site, self->step) : 1;
    uint64_t steps = step > 0 ? ((uint64_t)to - (uint64_t)from) / (uint64_t)step : 0;
    validate_range(self, values, from <= to, step > 0, (double)steps + 1);
    for (uint64_t i = 0; i <= steps; i++) {
        cs_value value =
            cs_make_integer_value(self->site.scope, (int64_t)((uint64_t)from + i * (uint64_t)step));
        value.location = self->site.location;
        *CUBE_APPEND(self->site.scope, *values) = value;
    }
}

static bool exceeds_end(cube_number value, cube_number end)
{
    if (value.denominator && end.denominator)
        return (cube_wide)value.numerator * end.denominator > (cube_wide)end.numerator * value.denominator;
    return value.value > end.value * (1 + 1e-12);
}

static void add_numbers(const range *self, cs_values *values, cube_key_type type)
{
    cube_measure measure = cs_get_measure(type);
    cube_number value = cs_parse_number(&self->site, self->from, measure);
    cube_number to = cs_parse_number(&self->site, self->to, measure);
    cube_number step = cs_fraction(1, 1);
    if (self->times)
        step = cs_parse_number(&self->site, self->times, CUBE_PLAIN);
    else if (self->step)
        step = cs_parse_number(&self->site, self->step, measure);
    /* 1..1MiB:x32 can only mean bytes, but 1..4MB:1MB more likely means megabytes throughout. */
    bool from_bytes = type == CUBE_KEY_SIZE && self->times && !value.has_unit;
    if ((value.value > 0 && value.has_unit != to.has_unit && !from_bytes) ||
        (!self->times && step.has_unit != to.has_unit))
        cs_refuse_value(&self->site, self->text,
                        "the ends and the step of a range need a unit each, or none, as in %s",
                        type == CUBE_KEY_SIZE ? "1MB..4MB:1MB" : "1us..5us:1us");
    value.has_unit |= to.has_unit;
    bool makes_progress = self->times ? step.value > 1 && value.value > 0 : step.value > 0;
    double count = !makes_progress ? 0
                   : self->times   ? log(to.value / value.value) / log(step.value)
                                   : (to.value - value.value) / step.value;
    validate_range(self, values, !exceeds_end(value, to), makes_progress, count + 1);
    for (size_t i = 0; (double)i < count + 2 && !exceeds_end(value, to); i++) {
        cs_value item = cs_make_number_value(&self->site, type, value, self->text);
        *CUBE_APPEND(self->site.scope, *values) = item;
        value = self->times ? cs_product(value, step) : cs_sum(value, step);
    }
}

void cs_add_range(cube_scope *scope, cs_values *values, const cube_key *key, const cs_setting *setting,
                  const char *text)
{
    range self = {.site = {scope, setting->location, setting->key}, .text = text};
    if (text)
        split_text(&self);
    else
        read_members(&self, setting);
    if (cs_names_nodes(key)) { /* for its refusal of leading zeros */
        cs_parse_node(&self.site, self.from);
        cs_parse_node(&self.site, self.to);
    }
    if (key->type == CUBE_KEY_INTEGER && !self.times)
        add_integer_steps(&self, values);
    else
        add_numbers(&self, values, key->type);
}
