#include "config/phases.h"
#include "config/column_text.h"
#include "plugin/collective.h"
#include "util/map.h"
#include "util/number.h"
#include "util/string_table.h"
#include "util/text.h"

constexpr int MAX_PHASES = 10'000;
constexpr int MAX_ITERATIONS = 1'000'000;

const cube_key *cs_get_phase_declaration(const cube_registry *registry, const cs_phase *phase, size_t key)
{
    if (!phase->algorithm)
        return nullptr;
    bool is_sized = !(phase->algorithm->algorithm->traits & CUBE_UNSIZED);
    if (key == CS_SETUP || (is_sized && (key == CS_SIZE || key == CS_TOTAL_SIZE)))
        return registry->keys[key];
    if (key < CS_ROOT || key == CS_VALUES)
        return nullptr;
    const cs_use *use = cs_find_use(phase->algorithm, key);
    for (size_t i = 0; !use && phase->is_bare && i < registry->algorithms.count; i++)
        if (registry->algorithms.at[i]->collective == phase->algorithm->collective)
            use = cs_find_use(registry->algorithms.at[i], key);
    return use ? use->key : nullptr;
}

const cs_value *cs_get_phase_value(const cube_registry *registry, const cs_phase *phase, size_t key)
{
    for (size_t i = 0; i < phase->keys.count; i++)
        if (cs_are_rivals(registry, phase->keys.at[i].key, key))
            return phase->keys.at[i].value;
    return nullptr;
}

[[noreturn]] static void refuse_phase(const cs_object_list_reader *self, const cs_phase *phase,
                                      const char *location, const char *problem)
{
    cube_fail(self->scope, CUBE_REFUSED, "%s: phase %.80s: %s", location, phase->name, problem);
}

/* A member, read as the key of its name would be at the top of a config. */
static const cs_axis *read_single_value(const cs_object_list_reader *self, const cs_phase *phase,
                                        const cs_setting *member)
{
    const cs_axis *axis = self->read_axis(self->scope, self->registry, member);
    bool is_one_collective = axis->values.at->bare && member->kind != CS_LIST && !strchr(member->text, ',');
    if (!is_one_collective && (axis->values.count > 1 || axis->values.at->wildcard))
        refuse_phase(
            self, phase, member->location,
            cube_format(self->scope,
                        "%s takes one value here; to compare several, give a list of lists of phases",
                        member->key));
    return axis;
}

static void read_own_key(cs_object_list_reader *self, cs_phase *phase, const cs_setting *member)
{
    const cs_axis *axis = read_single_value(self, phase, member);
    const cs_value *value = axis->values.at;
    const cube_key *key = cs_get_phase_declaration(self->registry, phase, axis->key);
    if (!key || key->type == CUBE_KEY_FOLDER)
        refuse_phase(self, phase, member->location,
                     cube_format(self->scope, "%s takes no %s in a phase",
                                 !phase->algorithm ? "work alone"
                                 : phase->is_bare  ? cs_get_collective(phase->algorithm->collective)->name
                                                   : phase->algorithm->name,
                                 member->key));
    if (cs_get_phase_value(self->registry, phase, axis->key))
        refuse_phase(self, phase, member->location,
                     cube_format(self->scope, "%s contradicts another of its keys; give one", member->key));
    cs_check_value(self->scope, key, value);
    *CUBE_APPEND(self->scope, phase->keys) = (struct cs_own_key){axis->key, value};
    if (key->type == CUBE_KEY_TIME || key->type == CUBE_KEY_BANDWIDTH)
        *CUBE_APPEND(self->scope, self->times) =
            key->type == CUBE_KEY_TIME ? value->number : cs_reciprocal(value->number);
    cs_add_format(self->scope, &self->text, " %s=%s", key->name,
                  key->type == CUBE_KEY_FILE ? cs_quote_column_name(self->scope, value->path) : value->text);
}

static void read_work(cs_object_list_reader *self, cs_phase *phase, const cs_setting *work)
{
    if (!work)
        refuse_phase(self, phase, phase->location, "it needs an algorithm, or work");
    char digits[CS_NUMBER_SIZE];
    cs_site site = {self->scope, work->location, "work"};
    phase->work = cs_parse_number(&site, cs_get_scalar_text(self->scope, work), CUBE_SECONDS);
    *CUBE_APPEND(self->scope, self->times) = phase->work;
    cs_add_format(self->scope, &self->text, "work=%s", cs_multiple_text(1, phase->work, digits));
}

static void read_times(cs_object_list_reader *self, cs_phase *phase, const cs_setting *member)
{
    cs_site site = {self->scope, member->location, "times"};
    int64_t times = cs_parse_integer(&site, cs_get_scalar_text(self->scope, member));
    if (times < 1 || times > MAX_ITERATIONS)
        cs_refuse_value(&site, member->text, "it must lie between 1 and %d", MAX_ITERATIONS);
    phase->times = (uint32_t)times;
    cs_add_format(self->scope, &self->text, " times=%u", phase->times);
}

static void read_after(cs_object_list_reader *self, cs_phase *phase, const cs_setting *member,
                       cs_string_table *names)
{
    const cs_setting *items = member->kind == CS_LIST ? member->items : member;
    size_t count = member->kind == CS_LIST ? member->count : 1;
    cs_map listed = {0};
    cs_add_text(self->scope, &self->text, " after=[");
    for (size_t i = 0; i < count; i++) {
        const char *name = cs_get_scalar_text(self->scope, &items[i]);
        uint32_t earlier = cs_intern_string(names, name, strlen(name));
        if (earlier >= self->value.count)
            refuse_phase(self, phase, member->location,
                         cube_format(self->scope, "after names '%.80s', but no phase is called so", name));
        if (!(*cs_map_at(self->scope, &listed, earlier))++)
            *CUBE_APPEND(self->scope, phase->after) = earlier;
        cs_add_format(self->scope, &self->text, "%s%s", i ? " " : "",
                      cs_quote_column_name(self->scope, name));
    }
    cs_add_text(self->scope, &self->text, "]");
    cube_release(self->scope, listed.slots);
}

static void read_phase(cs_object_list_reader *self, uint32_t index, cs_phase *phase, cs_string_table *names)
{
    const cs_setting *object = &self->items[index];
    const cs_setting *algorithm = cs_find_member(object, "algorithm");
    cs_add_format(self->scope, &self->text, "%s%s: ", index ? "; " : "",
                  cs_quote_column_name(self->scope, phase->name));
    if (algorithm) {
        const cs_value *value = read_single_value(self, phase, algorithm)->values.at;
        phase->algorithm = self->registry->algorithms.at[value->integer];
        phase->is_bare = value->bare;
        cs_add_text(self->scope, &self->text,
                    value->bare ? cs_get_collective(phase->algorithm->collective)->name : value->text);
    } else {
        read_work(self, phase, cs_find_member(object, "work"));
    }
    for (const cs_setting *member = object->items; member < object->items + object->count; member++) {
        if (cs_is_same_name(member->key, "times"))
            read_times(self, phase, member);
        else if (cs_is_same_name(member->key, "after"))
            read_after(self, phase, member, names);
        else if (cs_find_word(algorithm ? "name algorithm" : "name work", member->key) < 0)
            read_own_key(self, phase, member);
    }
    if (index && !cs_find_member(object, "after"))
        *CUBE_APPEND(self->scope, phase->after) = index - 1;
}

/* A depth-first search, with a stack of its own since a chain may be as long as the list. */
static void refuse_cycles(const cs_object_list_reader *self, const cs_phase *phases)
{
    struct visit {
        bool entered, left;
        uint32_t next, caller;
    } *visits = CUBE_NEW(self->scope, struct visit, self->value.count);
    for (uint32_t first = 0; first < self->value.count; first++) {
        for (uint32_t at = first; !visits[first].left;) {
            visits[at].entered = true;
            if (visits[at].next >= phases[at].after.count) {
                visits[at].left = true;
                at = visits[at].caller;
                continue;
            }
            uint32_t awaited = phases[at].after.at[visits[at].next++];
            if (visits[awaited].left)
                continue;
            if (visits[awaited].entered)
                refuse_phase(self, &phases[awaited], phases[awaited].location,
                             cube_format(self->scope,
                                         "after makes a cycle: it waits for itself, by way of phase %.80s",
                                         phases[at].name));
            visits[awaited].caller = at;
            at = awaited;
        }
    }
    cube_release(self->scope, visits);
}

void cs_read_phases(cs_object_list_reader *objects)
{
    cube_scope *scope = objects->scope;
    size_t count = objects->value.count;
    if (!count || count > MAX_PHASES)
        cube_fail(scope, CUBE_REFUSED, "%s: phases must list 1 to %d phases, not %zu",
                  objects->value.location, MAX_PHASES, count);
    cs_phase *phases = CUBE_NEW(scope, cs_phase, count);
    cs_string_table *names = cs_create_string_table(scope);
    for (uint32_t i = 0; i < count; i++) {
        const cs_setting *object = &objects->items[i];
        const cs_setting *name = cs_find_member(object, "name");
        cs_phase *phase = &phases[i];
        *phase =
            (cs_phase){.location = object->count ? object->items->location : object->location, .times = 1};
        phase->name =
            name ? cs_parse_utf8(&(cs_site){scope, name->location, "name"}, cs_get_scalar_text(scope, name))
                 : cube_format(scope, "%u", i + 1);
        if (cs_intern_string(names, phase->name, strlen(phase->name)) != i)
            refuse_phase(objects, phase, phase->location, "another phase has the same name");
    }
    for (uint32_t i = 0; i < count; i++)
        read_phase(objects, i, &phases[i], names);
    refuse_cycles(objects, phases);
    objects->value.phases = phases;
}
