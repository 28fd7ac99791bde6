/* Export as SVG, with one panel per round. */
#ifndef CS_EXPORT_SVG_H
#define CS_EXPORT_SVG_H

#include "output/inspection.h"

void cs_write_svg(cs_inspection *run);

#endif
