/* Exact arithmetic on users' numbers, and their text. */
#ifndef CS_NUMBER_H
#define CS_NUMBER_H

#include <cubesim/text.h>

cube_wide cs_gcd(cube_wide a, cube_wide b);

/* A fraction, which stays exact if its lowest terms fit 64 bits. */
cube_number cs_fraction(cube_wide numerator, cube_wide denominator);

/* The result has a unit if either operand has. */
cube_number cs_product(cube_number a, cube_number b);
cube_number cs_sum(cube_number a, cube_number b);

constexpr size_t CS_NUMBER_SIZE = 48;

static inline size_t cs_digit_count(uint64_t value)
{
    size_t count = 1;
    while (value /= 10)
        count++;
    return count;
}

/* Writes the last `count` digits, and no NUL. */
static inline void cs_write_digits(uint64_t value, char *out, size_t count)
{
    for (; count; value /= 10)
        out[--count] = (char)('0' + value % 10);
}

/* These write to `out`, and return it. */
char *cs_integer_text(cube_wide value, char out[CS_NUMBER_SIZE]);
/* To `digits` significant digits. */
char *cs_real_text(double value, int digits, char out[CS_NUMBER_SIZE]);
/* count * number: every digit if that is a decimal of up to 30, else 15 of them. */
char *cs_multiple_text(uint64_t count, cube_number number, char out[CS_NUMBER_SIZE]);

/* 1/number, for a number above 0: turns a bandwidth into a time per byte. */
cube_number cs_reciprocal(cube_number number);

#endif
