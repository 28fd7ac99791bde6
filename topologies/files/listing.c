#include "listing.h"
#include "util/number.h"
#include "util/string_table.h"
#include "util/text.h"

#include <stdckdint.h>
#include <string.h>

uint32_t cs_intern_name(cs_listing *listing, const char *name)
{
    uint32_t number = cs_intern_string(listing->names, name, strlen(name));
    if (number >= CUBE_MAX_NODES)
        cube_fail(listing->scope, CUBE_REFUSED, "%s: more than the limit of %d nodes", listing->path,
                  CUBE_MAX_NODES);
    return number;
}

static void copy_number(cube_number *to, const cube_number *from)
{
    to->value = from->value;
    to->numerator = from->numerator;
    to->denominator = from->denominator;
    to->has_unit = from->has_unit;
}

static uint32_t intern_costs(cs_listing *listing, const cube_costs *costs, uint32_t cable_count)
{
    struct {
        cube_costs costs;
        uint32_t cable_count;
    } key; /* filled member by member: its bytes are compared, so the padding must be zero */
    memset(&key, 0, sizeof key);
    key.cable_count = cable_count;
    key.costs.has_beta = costs->has_beta;
    key.costs.has_mu = costs->has_mu;
    key.costs.has_flight = costs->has_flight;
    copy_number(&key.costs.beta, &costs->beta);
    copy_number(&key.costs.mu, &costs->mu);
    copy_number(&key.costs.flight, &costs->flight);
    uint32_t index = cs_intern_string(listing->known_costs, (const char *)&key, sizeof key);
    if (index == listing->costs.count) {
        memcpy(CUBE_APPEND(listing->scope, listing->costs), &key.costs, sizeof key.costs);
        *CUBE_APPEND(listing->scope, listing->cable_counts) = cable_count;
    }
    return index;
}

uint32_t cs_intern_costs(cs_listing *listing, const cube_costs *costs)
{
    return costs->has_beta || costs->has_mu || costs->has_flight ? intern_costs(listing, costs, 1)
                                                                 : CUBE_NONE;
}

/* The mu of two links in parallel, which is exact where 64 bits allow. */
static cube_number combine_mu(cube_number a, cube_number b)
{
    if (a.value == 0 || b.value == 0)
        return a.value == 0 ? a : b;
    cube_number rate = {.value = 1 / a.value + 1 / b.value, .has_unit = a.has_unit};
    cube_wide numerator = 0;
    if (a.denominator && b.denominator &&
        !ckd_add(&numerator, (cube_wide)a.denominator * b.numerator,
                 (cube_wide)b.denominator * a.numerator) &&
        (ckd_add(&rate.numerator, numerator, 0) || ckd_mul(&rate.denominator, a.numerator, b.numerator)))
        rate.denominator = 0;
    return cs_reciprocal(rate);
}

static cube_costs get_costs(const cs_listing *listing, const cs_listed_edge *edge)
{
    return edge->costs == CUBE_NONE ? (cube_costs){} : listing->costs.at[edge->costs];
}

uint32_t cs_merge_parallel_costs(cs_listing *listing, const cs_listed_edge *edges, size_t count)
{
    cube_costs merged = get_costs(listing, edges);
    for (size_t i = 1; i < count; i++) {
        cube_costs costs = get_costs(listing, &edges[i]);
        if (costs.has_beta != merged.has_beta || costs.has_mu != merged.has_mu ||
            costs.has_flight != merged.has_flight)
            cube_fail(listing->scope, CUBE_REFUSED,
                      "%s:%u: this edge is parallel to that of line %u, but one has a cost that the other "
                      "lacks; give it for both, or for neither",
                      listing->path, edges[i].line, edges->line);
        merged.mu = combine_mu(merged.mu, costs.mu);
        merged.beta = costs.beta.value > merged.beta.value ? costs.beta : merged.beta;
        merged.flight = costs.flight.value > merged.flight.value ? costs.flight : merged.flight;
    }
    return intern_costs(listing, &merged, merged.has_mu ? 1 : (uint32_t)count);
}

cs_cost cs_find_cost(const char *name)
{
    static const char *const names[CS_NO_COST] = {"beta \xCE\xB2", "mu \xCE\xBC \xC2\xB5", "bandwidth",
                                                  "flight latency"};
    cs_cost cost = CS_COST_BETA;
    while (cost < CS_NO_COST && cs_find_word(names[cost], name) < 0)
        cost++;
    return cost;
}

const char *cs_read_cost(cube_scope *scope, cs_cost cost, const char *text, const char *unit, cube_costs *out)
{
    char *quantity = nullptr;
    if (*unit && *text && strchr("0123456789.", text[strlen(text) - 1])) {
        size_t length = strlen(unit);
        bool per_byte = cost == CS_COST_MU && length > 2 && strcmp(unit + length - 2, "/B") == 0; /* ns/B */
        text = quantity = cube_format(scope, "%s %.*s", text, (int)(per_byte ? length - 2 : length), unit);
    }
    bool is_rate =
        cost == CS_COST_BANDWIDTH || (cost == CS_COST_MU && (strchr(text, '/') || strcasestr(text, "bps")));
    cube_number number;
    const char *problem = cube_parse_number(text, is_rate ? CUBE_BYTES_PER_SECOND : CUBE_SECONDS, &number);
    cube_release(scope, quantity);
    bool *is_given = cost == CS_COST_BETA     ? &out->has_beta
                     : cost == CS_COST_FLIGHT ? &out->has_flight
                                              : &out->has_mu;
    if (problem || *is_given)
        return problem ? problem : "this cost is given twice";
    *is_given = true;
    *(cost == CS_COST_BETA     ? &out->beta
      : cost == CS_COST_FLIGHT ? &out->flight
                               : &out->mu) = is_rate ? cs_reciprocal(number) : number;
    return nullptr;
}
