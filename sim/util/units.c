/* Reading numbers with their units, keeping decimals exact. */
#include "util/text.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct decimal {
    cube_wide digits;
    int exponent;
    bool truncated; /* it had more digits than fit */
} decimal;

/* A unit is factor * 10^exponent of the base unit. */
typedef struct unit {
    uint64_t factor;
    int exponent;
} unit;

/* Returns the text after the number, or NULL if there is no number. */
static const char *read_decimal(const char *text, decimal *out)
{
    bool has_digits = false;
    bool after_point = false;
    for (text += *text == '+'; cs_is_digit(*text) || (*text == '.' && !after_point); text++) {
        if (*text == '.') {
            after_point = true;
        } else if (out->digits >> 80) {
            out->truncated |= *text != '0';
            out->exponent += !after_point;
        } else {
            out->digits = out->digits * 10 + (unsigned)(*text - '0');
            out->exponent -= after_point;
            has_digits = true;
        }
    }
    if ((*text == 'e' || *text == 'E') && cs_is_digit(text[1 + (text[1] == '-' || text[1] == '+')])) {
        char *end = nullptr;
        long exponent = strtol(text + 1, &end, 10);
        out->exponent += exponent > 9999 ? 9999 : exponent < -9999 ? -9999 : (int)exponent;
        text = end;
    }
    return has_digits ? text : nullptr;
}

static const char *read_time_unit(const char *text, unit *out)
{
    /* Each is a thousandth of the one before. Both the micro sign and the Greek letter occur. */
    static const char *const names[] = {
        "s sec secs second seconds", "ms msec msecs millisecond milliseconds",
        "us usec usecs \xC2\xB5s \xC2\xB5sec \xCE\xBCs \xCE\xBCsec microsecond microseconds",
        "ns nsec nsecs nanosecond nanoseconds", "ps psec"};
    for (int i = 0; i < (int)CUBE_COUNT(names); i++) {
        if (cs_find_word(names[i], text) >= 0) {
            out->exponent = -3 * i;
            return nullptr;
        }
    }
    return "a time's unit is s, ms, us, ns or ps";
}

/* Reads k, M, G or T, perhaps with an i, and returns the text after it. */
static const char *read_prefix(const char *text, unit *out)
{
    static const char prefixes[] = "kKmMgGtT";
    const char *found = *text ? strchr(prefixes, *text) : nullptr;
    if (!found)
        return text;
    int power = (int)(found - prefixes) / 2 + 1;
    if (text[1] == 'i' || text[1] == 'I') {
        out->factor = (uint64_t)1 << 10 * power;
        return text + 2;
    }
    out->exponent = 3 * power;
    return text + 1;
}

static const char *read_size_unit(const char *text, unit *out)
{
    bool is_lower_case = *text >= 'a';
    text = read_prefix(text, out);
    /* "kib" is a name in other letter case, but "Kib" is the standard's word for bits. */
    if (strcmp(text, "b") == 0 && (out->factor == 1 || !is_lower_case))
        return "a small b could mean bits or bytes; write bytes as B, kB, MB or GB";
    if (cs_find_word("b byte bytes", text) >= 0)
        return nullptr;
    return "a size's unit is B, kB, MB, GB, KiB, MiB or GiB";
}

static const char *read_bandwidth_unit(const char *text, unit *out)
{
    const char *rest = read_prefix(text, out);
    bool bits = cs_is_same_name(rest, "bit/s") ||
                (*rest == 'b' && (cs_is_same_name(rest, "b/s") || cs_is_same_name(rest, "bps")));
    bool is_lower_case = rest > text && strchr("mgt", *text) && !strchr(rest, 't'); /* all in lower case */
    if (bits && is_lower_case)
        return "in lower case this could mean bytes or bits; write GB/s for bytes, or Gb/s for bits";
    if (bits) {
        out->factor *= 125;
        out->exponent -= 3;
    }
    if (bits || cs_is_same_name(rest, "B/s") || !strcmp(rest, "Bps"))
        return nullptr;
    return "a bandwidth needs a unit, as in 50GB/s, 50GiB/s or 400Gb/s";
}

static cube_number evaluate_decimal(decimal number)
{
    cube_wide numerator = number.digits;
    cube_wide denominator = 1;
    cube_wide *scaled = number.exponent < 0 ? &denominator : &numerator;
    bool exact = !number.truncated;
    for (int i = abs(number.exponent); i > 0 && exact && numerator; i--)
        exact = !ckd_mul(scaled, *scaled, 10);
    if (exact)
        return cs_fraction(numerator, denominator);
    char digits[CS_NUMBER_SIZE];
    char text[2 * CS_NUMBER_SIZE];
    snprintf(text, sizeof text, "%se%d", cs_integer_text(number.digits, digits), number.exponent);
    return (cube_number){.value = strtod(text, nullptr)};
}

const char *cube_parse_number(const char *text, cube_measure measure, cube_number *out)
{
    decimal number = {};
    const char *rest = read_decimal(text, &number);
    if (!rest && *text == '-')
        return "it cannot be negative";
    if (!rest)
        return "a finite number is needed, such as 2, 0.5 or 1e3";
    if (*rest == ',')
        return "the comma is ambiguous; write a decimal point, and no thousands separator";
    rest += strspn(rest, " \t");
    rest += strncmp(rest, "\xC2\xA0", 2) == 0 ? 2 : 0; /* a no-break space */

    unit scale = {1, 0};
    const char *problem = nullptr;
    if (measure == CUBE_BYTES_PER_SECOND)
        problem = read_bandwidth_unit(rest, &scale);
    else if (*rest && measure == CUBE_SECONDS)
        problem = read_time_unit(rest, &scale);
    else if (*rest && measure == CUBE_BYTES)
        problem = read_size_unit(rest, &scale);
    else if (*rest)
        problem = "a plain number is needed, such as 2, 0.5 or 1e3";
    if (problem)
        return problem;

    number.exponent += scale.exponent;
    *out = cs_product(evaluate_decimal(number), cs_fraction(scale.factor, 1));
    out->has_unit = *rest != '\0';
    if (out->value > 1e100 || (number.digits && out->value < 1e-100))
        return "a number must be 0, or lie between 1e-100 and 1e100";
    if (measure == CUBE_BYTES_PER_SECOND && !number.digits)
        return "a bandwidth must be above 0";
    return nullptr;
}
