/* Numbers, dates and times as people and spreadsheets write them. */
#pragma once

#include <orrery/base.h>

/* Reads "1,234.5" or, with `decimal` ',', "1.234,5". Spaces and apostrophes may group thousands too. */
bool orr_cell_number(const char *text, char decimal, double *value);

typedef enum { ORR_DAY_FIRST, ORR_MONTH_FIRST, ORR_YEAR_FIRST } orr_date_order;

typedef struct {
    /* They count on the writer's clock from the start of year 1, or of the day if there is no date. */
    int64_t seconds;
    double fraction;
    int offset; /* The clock is this many seconds ahead of UTC. */
    bool dated, zoned;
} orr_moment;

/* A date, a time of day or both. `order` decides only what the text leaves open. */
bool orr_cell_moment(const char *text, orr_date_order order, orr_moment *moment);
/* A time of day alone, as the seconds since midnight. `text` may be NULL. */
bool orr_cell_time_of_day(const char *text, double *seconds);
/* Seconds from `from` to `to`. One with no zone is taken to be in the other's. */
double orr_moment_since(orr_moment to, orr_moment from);
/* In ISO 8601. */
char *orr_moment_text(orr_moment moment);

/* Whether it can be a number, a date or a time. */
bool orr_cell_is_value(const char *cell);
/* What was meant as a value, and so is no title or total: a spreadsheet's error, or digits with no words. */
bool orr_cell_is_spoilt(const char *cell);
/* Whether it is empty, or a word such as N/A. */
bool orr_cell_is_missing(const char *cell);
