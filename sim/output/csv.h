/* The CSV report format. */
#ifndef CS_CSV_H
#define CS_CSV_H

#include "output/report_format.h"

extern const cs_report_format cs_csv_format;

#endif
