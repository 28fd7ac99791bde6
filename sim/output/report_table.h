/* The table report format. */
#ifndef CS_REPORT_TABLE_H
#define CS_REPORT_TABLE_H

#include "output/report_format.h"

extern const cs_report_format cs_table_format;

#endif
