/* The selector: finds the fastest of some candidates, by simulating as few of them, and as little of each, as
 * it can. It serves `best`, a library's algorithms and protocols, and the search for `segments`. */
#ifndef CS_SELECTOR_H
#define CS_SELECTOR_H

#include "util/scope.h"

typedef enum cs_verdict : uint8_t {
    CS_TIMED,
    CS_PROVEN_SLOWER, /* by its bound, or by a simulation that passed the time limit */
    CS_NOT_TIMED      /* it was skipped, or it failed */
} cs_verdict;

typedef struct cs_candidate {
    size_t index;    /* the caller's; ties go to the lowest */
    double min_time; /* that it is known not to beat */
    /* These two only decide the order: the sooner fast candidates are known, the more of the others are
     * spared. */
    double estimate;
    bool is_costly; /* it is tried after all that are not */

    cs_verdict verdict;
    double time;
    void *result; /* the evaluator's */
} cs_candidate;

/* Simulates a candidate in `scope`, and sets its `time` and `result`. Unless `time_limit` is 0, it may stop
 * at that time. */
typedef cs_verdict cs_evaluator(void *context, cs_candidate *candidate, cube_scope *scope, double time_limit);

constexpr size_t CS_MAX_FINALISTS = 2;

typedef struct cs_selector {
    cube_scope *scope;
    cs_evaluator *evaluate;
    void *context;
    size_t finalist_count; /* how many of the fastest are needed: 1 or 2 */
    double time_limit;     /* unless 0, slower candidates are of no interest */
    bool times_all;        /* no candidate is cut short, as the caller needs every time */

    /* The fastest so far, in order, with the scopes of their results; the rest are NULL. */
    struct cs_finalist {
        const cs_candidate *candidate;
        cube_scope *scope;
    } finalists[CS_MAX_FINALISTS];
    cube_scope *spare_scope;
} cs_selector;

/* Gives a candidate its verdict, and ranks it. It must outlive the selector, but its `result` lasts only
 * while it is a finalist. */
void cs_evaluate_candidate(cs_selector *selector, cs_candidate *candidate);

/* Sorts the candidates into the order in which it then tries them. Returns the fastest; NULL if none was
 * timed. */
const cs_candidate *cs_select_fastest(cs_selector *selector, cs_candidate *candidates, size_t count);

#endif
