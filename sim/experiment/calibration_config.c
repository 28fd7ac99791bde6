#include "experiment/calibration_config.h"
#include "experiment/key_list.h"
#include "util/text.h"

#include <json_object.h>

typedef struct config_writer {
    cube_scope *scope;
    const cs_model *model;
    cube_machine *machine;
    cs_string json;
} config_writer;

typedef enum cost_unit : uint8_t { MICROSECONDS, PICOSECONDS, RATE, FACTOR } cost_unit;

/* Writes `"key": value` after `prefix`, and lists the cost. `owner` is the dimension or protocol, or NULL. */
static void write_cost(config_writer *self, const char *prefix, const char *key, const char *owner,
                       size_t parameter, cost_unit unit)
{
    static const char *const unit_names[] = {"us", "ps", "GB/s", ""};
    const cs_model *model = self->model;
    double value = model->values[parameter];
    const double scaled[] = {value * 1e6, value * 1e12, 1e-9 / value, value};
    char digits[CS_NUMBER_SIZE];
    const char *text = cube_format(self->scope, "%s%s",
                                   cs_real_text(scaled[unit], model->is_given[parameter] ? 12 : 4, digits),
                                   unit_names[unit]);
    cs_add_format(self->scope, &self->json, unit == FACTOR ? "%s\"%s\": %s" : "%s\"%s\": \"%s\"", prefix, key,
                  text);
    *CUBE_APPEND(self->scope, self->machine->costs) =
        (cube_fitted_cost){owner ? cube_format(self->scope, "%s of %s", key, owner) : key, text,
                           model->is_given[parameter]          ? CUBE_GIVEN
                           : model->is_undetermined[parameter] ? CUBE_UNDETERMINED
                                                               : CUBE_FITTED};
}

static void release_json(void *object)
{
    json_object_put(object);
}

static void write_json_string(config_writer *self, const char *prefix, const char *text, size_t length)
{
    json_object *string = json_object_new_string_len(text, (int)length);
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : nullptr;
    cube_defer(self->scope, release_json, string);
    if (!quoted)
        cube_fail(self->scope, CUBE_NO_MEMORY, "out of memory");
    cs_add_format(self->scope, &self->json, "%s%s", prefix, quoted);
}

static void write_links(config_writer *self)
{
    for (size_t level = 1; level < self->model->level_count; level++) {
        const char *owner = cube_format(self->scope, "dimension %zu", level);
        cs_add_format(self->scope, &self->json, "%s\n    {\"dimension\": %zu, \"optional\": true",
                      level == 1 ? ",\n  \"links\": [" : ",", level);
        write_cost(self, ", ", "flight", owner, CS_FIT_FLIGHT + level, MICROSECONDS);
        write_cost(self, ", ", "bandwidth", owner, CS_FIT_MU + level, RATE);
        cs_add_text(self->scope, &self->json, level + 1 < self->model->level_count ? "}" : "}\n  ]");
    }
}

static void write_protocols(config_writer *self)
{
    for (size_t protocol = 0; self->model->protocol_count > 1 && protocol < CS_FITTED_PROTOCOLS; protocol++) {
        const char *name = self->model->library->protocol_names[protocol];
        cs_add_format(self->scope, &self->json, "%s\n    {\"name\": \"%s\"",
                      protocol ? "," : ",\n  \"protocols\": [", name);
        if (protocol) {
            write_cost(self, ", ", "setup", name, cs_get_protocol_parameter(protocol, CS_PROTOCOL_SETUP),
                       MICROSECONDS);
            write_cost(self, ", ", "latency", name, cs_get_protocol_parameter(protocol, CS_LATENCY_FACTOR),
                       FACTOR);
            write_cost(self, ", ", "efficiency", name,
                       cs_get_protocol_parameter(protocol, CS_EFFICIENCY_FACTOR), FACTOR);
        }
        cs_add_text(self->scope, &self->json, protocol + 1 < CS_FITTED_PROTOCOLS ? "}" : "}\n  ]");
    }
}

void cs_describe_machine(cube_scope *scope, const cs_model *model, const char *const *arguments,
                         cube_machine *machine)
{
    /* These arguments describe the machine. All others describe the runs that were measured on it. */
    static const char *const machine_keys[] = {"title", "routing", "ports", "send_mode", "eager_limit"};
    static const char separator[] = ",\n  ";
    config_writer self = {scope, model, machine};
    cs_add_text(scope, &self.json, "{\n  ");
    for (size_t i = 0; i < CUBE_COUNT(machine_keys); i++) {
        const char *value = cs_find_key_value(arguments, machine_keys[i]);
        if (value) {
            write_json_string(&self, cube_format(scope, "\"%s\": ", machine_keys[i]), value, strlen(value));
            cs_add_text(scope, &self.json, separator);
        }
    }
    write_json_string(&self, "\"switching\": ", model->switching, strlen(model->switching));
    const struct {
        const char *key;
        size_t parameter;
        cost_unit unit;
    } costs[] = {{"setup", CS_FIT_SETUP, MICROSECONDS}, {"overhead", CS_FIT_OVERHEAD, MICROSECONDS},
                 {"beta", CS_FIT_BETA, MICROSECONDS},   {"flight", CS_FIT_FLIGHT, MICROSECONDS},
                 {"bandwidth", CS_FIT_MU, RATE},        {"gamma", CS_FIT_GAMMA, PICOSECONDS},
                 {"copy_bandwidth", CS_FIT_COPY, RATE}};
    bool needs_beta = model->values[CS_FIT_FLIGHT] == 0; /* a run with units must give one of the two */
    for (size_t i = 0; i < CUBE_COUNT(costs); i++)
        if (model->values[costs[i].parameter] > 0 || (costs[i].parameter == CS_FIT_BETA && needs_beta))
            write_cost(&self, separator, costs[i].key, nullptr, costs[i].parameter, costs[i].unit);
    write_links(&self);
    write_protocols(&self);
    const char *prefix = ",\n  \"library\": [\n    ";
    for (const char *name = model->algorithms; *name; name += *name == ',', prefix = ",\n    ") {
        write_json_string(&self, prefix, name, strcspn(name, ","));
        name += strcspn(name, ",");
    }
    cs_add_text(scope, &self.json, "\n  ]\n}\n");
    machine->config = self.json.at;
}
