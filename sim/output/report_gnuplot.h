/* The gnuplot report format. */
#ifndef CS_REPORT_GNUPLOT_H
#define CS_REPORT_GNUPLOT_H

#include "output/report_format.h"

extern const cs_report_format cs_gnuplot_format;

#endif
