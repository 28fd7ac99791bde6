/* Versions, and the compiler annotations that the other headers use. */
#ifndef CUBESIM_API_H
#define CUBESIM_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Raised whenever a public structure changes; a plug-in built for another value is refused. */
#define CUBE_ABI 4

#ifdef __cplusplus
#define CUBE_API extern "C" __attribute__((visibility("default")))
#else
#define CUBE_API extern __attribute__((visibility("default")))
#endif

#define CUBE_NORETURN __attribute__((noreturn, cold))
#define CUBE_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define CUBE_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define CUBE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CUBE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CUBE_COMPARE(a, b) (((a) > (b)) - ((a) < (b))) /* for qsort */

__extension__ typedef unsigned __int128 cube_wide;

/* The library's version, such as "0.3.0". */
CUBE_API const char *cube_version(void);

#endif
