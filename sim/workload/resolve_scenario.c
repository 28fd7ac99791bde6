#include "workload/resolve_scenario.h"
#include "config/protocols.h"
#include "config/resolve_platform.h"
#include "config/resolve_units.h"
#include "util/number.h"
#include "util/text.h"
#include "workload/program.h"
#include "workload/resolve_tasks.h"

static void resolve_protocols(cube_point *point, cs_software *software)
{
    const cs_value *protocols = point->values[CS_PROTOCOLS];
    const cs_value *requested = point->values[CS_PROTOCOL];
    software->protocols = protocols ? protocols->protocols : nullptr;
    software->protocol_count = protocols ? protocols->count : 0;
    /* A protocol's setup is the more specific, so the run's must come from a later source to override it. */
    software->overrides_protocol_setups =
        protocols && point->values[CS_SETUP]->precedence > protocols->precedence;
    if (software->overrides_protocol_setups)
        cs_set_derived_value(point, CS_PROTOCOLS, cs_remove_protocol_setups(point->scope, protocols));
    if (!requested)
        return;
    size_t index =
        cs_find_name(software->protocols, software->protocol_count, sizeof(cs_protocol), requested->text);
    if (index == software->protocol_count)
        cs_refuse_value(&(cs_site){point->scope, requested->location, "protocol"}, requested->text,
                        "the key protocols lists no protocol of this name");
    software->protocols += index;
    software->protocol_count = 1;
}

static cs_software resolve_software(cube_point *point)
{
    const cs_value *const *values = point->values;
    cs_software software = {
        .send_mode = (cube_send_mode)cs_get_choice_index(point, CS_SEND_MODE),
        .gamma = values[CS_GAMMA]->number,
        .overhead = values[CS_OVERHEAD]->number,
        .copy_time =
            values[CS_COPY_BANDWIDTH] ? cs_reciprocal(values[CS_COPY_BANDWIDTH]->number) : cs_fraction(0, 1),
        .has_library = values[CS_LIBRARY],
    };
    if (software.send_mode == CUBE_STANDARD && !values[CS_EAGER_LIMIT])
        cube_fail(point->scope, CUBE_REFUSED,
                  "send_mode=standard needs eager_limit, the longest message that is buffered");
    software.buffered_below = software.send_mode == CUBE_BUFFERED ? UINT64_MAX
                              : software.send_mode == CUBE_STANDARD
                                  ? (uint64_t)values[CS_EAGER_LIMIT]->integer + 1
                                  : 0;
    resolve_protocols(point, &software);
    return software;
}

/* A node that a key or a file names as a rank is never drawn to fail. */
static void protect_named_nodes(cs_scenario *scenario)
{
    cube_scope *scope = scenario->point->scope;
    cs_map *nodes = &scenario->platform.protected_nodes;
    size_t listed_count = nodes->count;
    cs_collect_named_nodes(scope, scenario, nodes);
    if (nodes->count > listed_count)
        scenario->first_network =
            cs_draw_network(scope, &scenario->platform, cs_get_repeat_seed(scenario, 0));
}

cs_rejection cs_resolve_scenario(cs_scenario *scenario, cube_point *point)
{
    scenario->point = point;
    scenario->seed = (uint64_t)point->values[CS_SEED]->integer;
    scenario->repeat_count = (uint64_t)point->values[CS_REPEATS]->integer;
    scenario->verification = (cs_verification)cs_get_choice_index(point, CS_VERIFY);
    scenario->symmetry_policy = (cs_symmetry_policy)cs_get_choice_index(point, CS_SYMMETRY);
    scenario->key_with_unit = cs_find_key_with_unit(point, nullptr);
    if (scenario->key_with_unit)
        cs_hide_unitless_defaults(point);
    scenario->software = resolve_software(point);

    const cube_schedule *schedule = cs_load_schedule(point);
    uint32_t schedule_rank_count = schedule ? schedule->ranks : 0;
    const cube_graph *graph = scenario->platform.graph = cs_resolve_graph(point, schedule_rank_count);
    const char *excess = cs_check_port_limits(point, graph);
    if (excess)
        return (cs_rejection){CS_EXCEEDS_PORT_LIMITS, excess};
    scenario->platform = cs_resolve_platform(point, graph, &scenario->key_with_unit);
    scenario->first_network =
        cs_draw_network(point->scope, &scenario->platform, cs_get_repeat_seed(scenario, 0));
    scenario->allocation = cs_resolve_allocation(point, scenario->first_network, schedule_rank_count);
    cs_resolve_tasks(scenario, schedule);
    if (scenario->platform.failed_node_count)
        protect_named_nodes(scenario);
    return (cs_rejection){};
}
