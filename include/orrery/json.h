/* A streaming JSON writer. `key` names a member of an object, and is NULL for an item of an array. */
#pragma once

#include <orrery/base.h>

G_BEGIN_DECLS

/* Set `text`, to which the JSON is appended, and leave the rest zero. */
typedef struct {
    GString *text;
    unsigned depth;
    unsigned one_line_from; /* the depth of the outermost open container that is on one line, or 0 */
} orr_json;

/* `bracket` is '{' or '['. A row stays on one line, with all that it holds. */
ORR_API void orr_json_open(orr_json *json, const char *key, char bracket);
ORR_API void orr_json_open_row(orr_json *json, const char *key, char bracket);
ORR_API void orr_json_close(orr_json *json, char bracket);

/* Writes a string that is also safe inside an HTML script element, or null for NULL. */
ORR_API void orr_json_text(orr_json *json, const char *key, const char *text);
/* Writes a number, true, false or null just as `literal` spells it. */
ORR_API void orr_json_literal(orr_json *json, const char *key, const char *literal);

G_END_DECLS
