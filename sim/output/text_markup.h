/* Markup, beyond the public header. */
#ifndef CS_TEXT_MARKUP_H
#define CS_TEXT_MARKUP_H

#include <cubesim/report.h>

cube_markup cs_get_markup(cube_report_format format);

/* cube_write_text on a line of its own, as a title, a subtitle or an item of a list. */
typedef enum cs_text_role { CS_ROLE_TITLE, CS_ROLE_SUBTITLE, CS_ROLE_LIST_ITEM } cs_text_role;
void cs_write_text_as(FILE *out, cs_text_role role, const char *text, cube_markup markup);

#endif
