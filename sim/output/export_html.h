/* Export as an HTML animation. */
#ifndef CS_EXPORT_HTML_H
#define CS_EXPORT_HTML_H

#include "output/inspection.h"

void cs_write_html(cs_inspection *run);

#endif
