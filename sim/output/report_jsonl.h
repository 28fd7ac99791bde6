/* The JSON Lines report format. */
#ifndef CS_REPORT_JSONL_H
#define CS_REPORT_JSONL_H

#include "output/report_format.h"

extern const cs_report_format cs_jsonl_format;

#endif
