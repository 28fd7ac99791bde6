#include "util/memo.h"
#include "util/map.h"
#include "util/scope.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

struct cs_memo {
    cube_scope *scope;
    pthread_mutex_t lock;
    cs_map numbers; /* their bits inverted, so that one that is missing reads as NaN */
};

typedef struct entry {
    cs_map *numbers;
    uint64_t key, value;
} entry;

cs_memo *cs_memo_new(cube_scope *scope)
{
    cs_memo *memo = CUBE_NEW(scope, cs_memo, 1);
    *memo = (cs_memo){.scope = cs_scope_child(scope), .lock = PTHREAD_MUTEX_INITIALIZER};
    return memo;
}

double cs_memo_get(cs_memo *memo, uint64_t digest)
{
    pthread_mutex_lock(&memo->lock);
    uint64_t bits = ~cs_map_get(&memo->numbers, digest / 2);
    pthread_mutex_unlock(&memo->lock);
    double number = NAN;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void add_entry(cube_scope *scope, void *context)
{
    const entry *added = context;
    *cs_map_at(scope, added->numbers, added->key) = ~added->value;
}

void cs_memo_put(cs_memo *memo, cube_scope *scope, uint64_t digest, double number)
{
    entry added = {&memo->numbers, digest / 2};
    memcpy(&added.value, &number, sizeof number);
    cube_error error;
    pthread_mutex_lock(&memo->lock);
    bool stored = cube_catch(memo->scope, add_entry, &added, &error);
    pthread_mutex_unlock(&memo->lock);
    if (!stored)
        cs_rethrow(scope, &error);
}
