#include "engine/solver_selection.h"

#include <math.h>

/* Work up to these amounts counts as linear. */
constexpr double WORK_PER_STARTED_USAGE = 4;
constexpr double WORK_PER_FINISHED_USAGE = 64;

constexpr double STEP_WORK_PER_USAGE = 3;

/* One solver must have been the slower by the work of so many steps, as moving flows takes work too.
 * Each selection that saved no work multiplies that by 4. */
constexpr double SWITCH_STEPS = 2;

static double get_step_work(size_t active_usages)
{
    return STEP_WORK_PER_USAGE * (double)active_usages;
}

/* A run stays exact up to this much further work: some hundredths of a second, or a tenth if its load is
 * light. */
static double get_max_nonlinear_work(const cs_solver_selection *selection)
{
    constexpr double BASE_WORK = 1 << 22;
    return BASE_WORK + fmin(2 * WORK_PER_FINISHED_USAGE * selection->finished_usages, 4 * BASE_WORK);
}

bool cs_record_exact_solve(cs_solver_selection *selection, const cs_solve_record *solve, cs_ticks now)
{
    double work = (double)solve->work;
    double linear_work = WORK_PER_STARTED_USAGE * (double)solve->started_usages +
                         WORK_PER_FINISHED_USAGE * (double)solve->finished_usages;
    selection->nonlinear_work += work - linear_work;
    selection->finished_usages += (double)solve->finished_usages;
    if (work <= WORK_PER_FINISHED_USAGE * (double)(solve->started_usages + solve->finished_usages))
        return false;
    double step_work = get_step_work(solve->active_usages);
    selection->exact_excess += work;
    selection->expensive_work += work;
    selection->expensive_usages += (double)solve->active_usages;
    if (solve->finished_usages) {
        cs_ticks step_end = now + solve->step_length;
        if (now > selection->estimated_step_end)
            selection->exact_excess -= step_work;
        if (now > selection->estimated_step_end || step_end < selection->estimated_step_end)
            selection->estimated_step_end = step_end;
    }
    if (selection->exact_excess > 0) {
        if (selection->nonlinear_work <= get_max_nonlinear_work(selection) ||
            selection->exact_excess <= ldexp(SWITCH_STEPS * step_work, 2 * (int)selection->failure_count))
            return false;
        selection->relative_work = selection->expensive_work / selection->expensive_usages;
    }
    bool selects_steps = selection->exact_excess > 0;
    selection->exact_excess = selection->expensive_work = selection->expensive_usages = 0;
    return selects_steps;
}

void cs_record_stepped_event(cs_solver_selection *selection, size_t active_usages)
{
    double exact_work = selection->relative_work * (double)active_usages;
    selection->step_excess -= exact_work;
    selection->step_savings += exact_work;
}

bool cs_record_time_step(cs_solver_selection *selection, size_t active_usages)
{
    constexpr double RETURN_STEPS = 32;
    double step_work = get_step_work(active_usages);
    selection->step_savings -= step_work;
    selection->step_excess = fmax(selection->step_excess + step_work, 0);
    if (selection->step_excess <= RETURN_STEPS * step_work)
        return false;
    selection->step_excess = 0;
    selection->failure_count = selection->step_savings > 0 ? 0 : selection->failure_count + 1;
    selection->step_savings = 0;
    return true;
}
