/* Diagnoses a run that cannot complete. Each function fails the run. */
#ifndef CS_RANK_DIAGNOSIS_H
#define CS_RANK_DIAGNOSIS_H

#include "engine/rank_messages.h"

[[noreturn, gnu::cold]] void cs_report_deadlock(const cs_messages *messages);

/* For a message that nobody has received at the end or, with ready sends, in the instant of its posting. */
[[noreturn, gnu::cold]] void cs_report_unreceived(const cs_messages *messages);

#endif
