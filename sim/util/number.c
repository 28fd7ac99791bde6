#include "util/number.h"

#include <math.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>

cube_wide cs_gcd(cube_wide a, cube_wide b)
{
    while (b) {
        cube_wide remainder = (a | b) >> 64 ? a % b : (uint64_t)a % (uint64_t)b;
        a = b;
        b = remainder;
    }
    return a;
}

cube_number cs_fraction(cube_wide numerator, cube_wide denominator)
{
    cube_wide common = cs_gcd(numerator, denominator);
    numerator /= common;
    denominator /= common;
    cube_number number = {.value = (double)((long double)numerator / (long double)denominator)};
    if (!((numerator | denominator) >> 64)) {
        number.numerator = (uint64_t)numerator;
        number.denominator = (uint64_t)denominator;
    }
    return number;
}

cube_number cs_product(cube_number a, cube_number b)
{
    cube_number result = {.value = a.value * b.value};
    if (a.denominator && b.denominator)
        result = cs_fraction((cube_wide)a.numerator * b.numerator, (cube_wide)a.denominator * b.denominator);
    result.has_unit = a.has_unit || b.has_unit;
    return result;
}

cube_number cs_sum(cube_number a, cube_number b)
{
    cube_number result = {.value = a.value + b.value};
    cube_wide numerator = 0;
    if (a.denominator && b.denominator &&
        !ckd_add(&numerator, (cube_wide)a.numerator * b.denominator, (cube_wide)b.numerator * a.denominator))
        result = cs_fraction(numerator, (cube_wide)a.denominator * b.denominator);
    result.has_unit = a.has_unit || b.has_unit;
    return result;
}

cube_number cs_reciprocal(cube_number number)
{
    cube_number result = {.value = 1 / number.value};
    if (number.denominator && number.numerator)
        result = cs_fraction(number.denominator, number.numerator);
    result.has_unit = number.has_unit;
    return result;
}

constexpr size_t LOW_DIGITS = 19;

char *cs_integer_text(cube_wide value, char out[CS_NUMBER_SIZE])
{
    constexpr uint64_t low = 10000000000000000000U;
    bool is_long = value >> 64;
    char *end = is_long ? strchr(cs_integer_text(value / low, out), '\0') : out;
    size_t count = is_long ? LOW_DIGITS : cs_digit_count((uint64_t)value);
    cs_write_digits((uint64_t)(is_long ? value % low : value), end, count);
    end[count] = '\0';
    return out;
}

char *cs_real_text(double value, int digits, char out[CS_NUMBER_SIZE])
{
    if (value >= 0 && value < 1e15 && value == floor(value))
        return cs_integer_text((uint64_t)value, out);
    snprintf(out, CS_NUMBER_SIZE, "%.*g", digits, value);
    return out;
}

/* Formats digits * 10^-decimals as "%g" would. */
static char *format_decimal(cube_wide digits, int decimals, char out[CS_NUMBER_SIZE])
{
    char text[CS_NUMBER_SIZE];
    int length = (int)strlen(cs_integer_text(digits, text));
    int integer_digits = length - decimals;
    if (integer_digits > 0)
        snprintf(out, CS_NUMBER_SIZE, "%.*s.%.30s", integer_digits, text, text + integer_digits);
    else if (integer_digits > -4)
        snprintf(out, CS_NUMBER_SIZE, "0.%.*s%.31s", -integer_digits, "000", text);
    else
        snprintf(out, CS_NUMBER_SIZE, "%c%s%.30se-%02d", text[0], length > 1 ? "." : "", text + 1,
                 1 - integer_digits);
    return out;
}

char *cs_multiple_text(uint64_t count, cube_number number, char out[CS_NUMBER_SIZE])
{
    if (number.denominator) {
        cube_wide numerator = (cube_wide)count * number.numerator;
        cube_wide digits = numerator / number.denominator;
        cube_wide remainder = numerator % number.denominator;
        const cube_wide max_digits = (cube_wide)1000000000000000 * 100000000000000;
        int decimals = 0;
        for (; remainder && digits < max_digits; decimals++, remainder = remainder * 10 % number.denominator)
            digits = digits * 10 + remainder * 10 / number.denominator;
        if (!remainder)
            return decimals ? format_decimal(digits, decimals, out) : cs_integer_text(digits, out);
    }
    return cs_real_text((double)count * number.value, 15, out);
}
