/* A cache of numbers that are costly to compute, shared by a sweep's points and threads. */
#ifndef CS_MEMO_H
#define CS_MEMO_H

#include <cubesim/scope.h>

typedef struct cs_memo cs_memo;

cs_memo *cs_memo_new(cube_scope *scope);

/* The number kept for a digest of all that it depends on; NaN if there is none yet. */
double cs_memo_get(cs_memo *memo, uint64_t digest);

/* Keeps a number. Failures leave `scope`. */
void cs_memo_put(cs_memo *memo, cube_scope *scope, uint64_t digest, double number);

#endif
