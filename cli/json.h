/* Writes JSON as it goes. `key` names a member of an object, and is NULL in an array. */
#pragma once

#include <orrery/statistics.h>

typedef struct {
    GString *text;
    size_t longest_text; /* in bytes; longer text is cut short. 0 for no limit */
    unsigned depth;
    unsigned one_line_from; /* the depth of the outermost open container that is on one line, or 0 */
} orr_json;

/* `bracket` is '{' or '['. A row stays on one line, with all that it holds. */
void orr_json_open(orr_json *json, const char *key, char bracket);
void orr_json_open_row(orr_json *json, const char *key, char bracket);
void orr_json_close(orr_json *json, char bracket);

/* NULL and what is not finite are written as null. Text is also safe inside an HTML script element. */
void orr_json_text(orr_json *json, const char *key, const char *text);
void orr_json_number(orr_json *json, const char *key, double value);
void orr_json_unsigned(orr_json *json, const char *key, uint64_t value);
void orr_json_numbers(orr_json *json, const char *key, const double *values, size_t count);
void orr_json_texts(orr_json *json, const char *key, const char *const *texts); /* ended by NULL, or NULL */
void orr_json_histogram(orr_json *json, const char *key, const orr_histogram *histogram);
