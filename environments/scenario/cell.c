#include "cell.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, DAY = 86400, HOUR = 3600, MINUTE = 60 };

static size_t digits_at(const char *text) {
    return strspn(text, "0123456789");
}

/* The bytes of a thousands separator at `text`, if three digits follow it. */
static size_t group_mark(const char *text, char decimal) {
    const char *const marks[] = {
        decimal == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; *text && i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(text, marks[i]) && digits_at(text + strlen(marks[i])) == 3)
            return strlen(marks[i]);
    return 0;
}

bool orr_cell_number(const char *text, char decimal, double *value) {
    char plain[LONGEST_NUMBER];
    if (strlen(text) >= sizeof plain)
        return false;
    double sign = *text == '-' || g_str_has_prefix(text, "\u2212") ? -1 : 1;
    if (sign < 0 || *text == '+')
        text = g_utf8_next_char(text);
    size_t length = digits_at(text);
    bool may_group = length >= 1 && length <= 3 && *text != '0';
    memcpy(plain, text, length);
    text += length;
    for (size_t mark = 0; may_group && (mark = group_mark(text, decimal)); text += mark + 3, length += 3)
        memcpy(plain + length, text + mark, 3);
    if ((!length && *text != decimal) || (*text && *text != decimal && g_ascii_tolower(*text) != 'e'))
        return false;
    g_strlcpy(plain + length, text, sizeof plain - length);
    if (*text == decimal)
        plain[length] = '.';
    char *end = NULL;
    *value = sign * g_ascii_strtod(plain, &end);
    return end != plain && !*end && isfinite(*value);
}

/* The position in `names` of the word that starts with these three or more letters, or -1. */
static int find_name(const char *word, size_t length, const char *const *names) {
    for (int i = 0; length >= 3 && names[i]; i++)
        if (length <= strlen(names[i]) && g_ascii_strncasecmp(word, names[i], length) == 0)
            return i;
    return -1;
}

static size_t letters_at(const char *text) {
    size_t length = 0;
    while (g_ascii_isalpha(text[length]))
        length++;
    return length;
}

static int take_digits(const char **text, size_t count) {
    int value = 0;
    for (; count; count--)
        value = value * 10 + (*(*text)++ - '0');
    return value;
}

static bool take_word(const char **text, const char *word) {
    bool found = g_ascii_strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static void skip_spaces(const char **text) {
    while (take_word(text, " ") || take_word(text, "\u00a0") || take_word(text, "\u202f"))
        continue;
}

typedef struct {
    int value;
    size_t digits; /* 0 for a month's name */
} date_part;

static bool take_date_part(const char **text, date_part *part) {
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    *part = (date_part){.digits = digits_at(*text)};
    if (!part->digits) {
        part->value = find_name(*text, letters_at(*text), months) + 1;
        *text += letters_at(*text);
        return part->value;
    }
    if (part->digits > 4)
        return false;
    part->value = take_digits(text, part->digits);
    (void)(take_word(text, "st") || take_word(text, "nd") || take_word(text, "rd") || take_word(text, "th"));
    return true;
}

static bool take_date_parts(const char **text, date_part parts[3], char *separator) {
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday",    NULL};
    if (find_name(*text, letters_at(*text), weekdays) >= 0) {
        *text += letters_at(*text);
        *text += strspn(*text, ",. ");
    }
    if (digits_at(*text) == 8 || digits_at(*text) == 12 || digits_at(*text) == 14) { /* 20240131T0800 */
        for (size_t i = 0; i < 3; i++)
            parts[i] = (date_part){take_digits(text, i ? 2 : 4), i ? 2 : 4};
        return true;
    }
    for (size_t i = 0; i < 3; i++) {
        *separator = i ? **text : 0;
        *text += i ? strspn(*text, "-/., ") : 0;
        if (!take_date_part(text, &parts[i]))
            return false;
    }
    return true;
}

static bool take_date(const char **text, orr_date_order order, int64_t *seconds) {
    date_part parts[3];
    char separator = 0;
    if (!take_date_parts(text, parts, &separator))
        return false;
    if (parts[0].digits == 4)
        order = ORR_YEAR_FIRST;
    else if (!parts[0].digits)
        order = ORR_MONTH_FIRST;
    else if (order == ORR_MONTH_FIRST && (!parts[1].digits || separator == '.'))
        order = ORR_DAY_FIRST;
    date_part year = parts[order == ORR_YEAR_FIRST ? 0 : 2], month = parts[order != ORR_MONTH_FIRST];
    date_part day = parts[order == ORR_YEAR_FIRST ? 2 : order == ORR_MONTH_FIRST];
    if (year.digits == 2)
        year.value += year.value < 69 ? 2000 : 1900;
    if ((year.digits != 2 && year.digits != 4) || day.digits - 1 > 1 || month.digits > 2 ||
        !g_date_valid_dmy((GDateDay)day.value, (GDateMonth)month.value, (GDateYear)year.value))
        return false;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day.value, (GDateMonth)month.value, (GDateYear)year.value);
    *seconds = (int64_t)(g_date_get_julian(&date) - 1) * DAY;
    return true;
}

/* Hours may pass 24 where there is no date, as in an elapsed time. */
static bool take_time(const char **text, orr_moment *moment) {
    size_t digits = digits_at(*text);
    bool compact = moment->dated && (digits == 4 || digits == 6);
    if (!digits || digits > 6)
        return false;
    int64_t parts[3] = {take_digits(text, compact ? 2 : digits)};
    size_t count = 1;
    for (; count < 3 && (compact ? digits_at(*text) : **text == ':' && digits_at(*text + 1) == 2); count++) {
        *text += !compact;
        parts[count] = take_digits(text, 2);
    }
    if (count == 3 && (**text == '.' || **text == ',')) {
        g_autofree char *fraction = g_strdup_printf(".%.*s", (int)MIN(digits_at(*text + 1), 20), *text + 1);
        moment->fraction = g_ascii_strtod(fraction, NULL);
        *text += 1 + digits_at(*text + 1);
    }
    skip_spaces(text);
    bool afternoon = take_word(text, "pm") || take_word(text, "p.m.");
    bool twelve_hours = afternoon || take_word(text, "am") || take_word(text, "a.m.");
    if ((count < 2 && !twelve_hours) || parts[1] > 59 || parts[2] > 60 || (twelve_hours && parts[0] > 12) ||
        (moment->dated && parts[0] > 24))
        return false;
    int64_t hours = twelve_hours ? parts[0] % 12 + (afternoon ? 12 : 0) : parts[0];
    moment->seconds += hours * HOUR + parts[1] * MINUTE + parts[2];
    return true;
}

static bool take_zone(const char **text, orr_moment *moment) {
    skip_spaces(text);
    moment->zoned = take_word(text, "Z") || take_word(text, "UTC") || take_word(text, "GMT");
    if ((**text != '+' && **text != '-') || !digits_at(*text + 1))
        return true;
    int sign = *(*text)++ == '-' ? -1 : 1;
    int hours = take_digits(text, MIN(digits_at(*text), 2));
    take_word(text, ":");
    int minutes = take_digits(text, MIN(digits_at(*text), 2));
    moment->offset = sign * (hours * HOUR + minutes * MINUTE);
    moment->zoned = true;
    return hours < 24 && minutes < 60;
}

bool orr_cell_moment(const char *text, orr_date_order order, orr_moment *moment) {
    *moment = (orr_moment){.dated = text[digits_at(text)] != ':'};
    if (moment->dated && !take_date(&text, order, &moment->seconds))
        return false;
    text += moment->dated ? strspn(text, "T_, ") : 0;
    take_word(&text, "at ");
    if (*text && !take_time(&text, moment))
        return false;
    return take_zone(&text, moment) && !*text;
}

bool orr_cell_time_of_day(const char *text, double *seconds) {
    orr_moment moment;
    if (!text || !orr_cell_moment(text, ORR_YEAR_FIRST, &moment) || moment.dated)
        return false;
    *seconds = orr_moment_since(moment, (orr_moment){0});
    return true;
}

double orr_moment_since(orr_moment to, orr_moment from) {
    int zones = to.zoned && from.zoned ? to.offset - from.offset : 0;
    return (double)(to.seconds - from.seconds - zones) + (to.fraction - from.fraction);
}

char *orr_moment_text(orr_moment moment) {
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(moment.seconds / DAY) + 1);
    int second = (int)(moment.seconds % DAY), offset = ABS(moment.offset);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%04d-%02d-%02dT%02d:%02d:%02d", g_date_get_year(&date), g_date_get_month(&date),
                    g_date_get_day(&date), second / HOUR, second % HOUR / MINUTE, second % MINUTE);
    if (moment.fraction > 0)
        g_string_append_printf(text, ".%06d", (int)MIN(lround(moment.fraction * 1e6), 999999));
    if (moment.zoned)
        g_string_append_printf(text, "%c%02d:%02d", moment.offset < 0 ? '-' : '+', offset / HOUR,
                               offset % HOUR / MINUTE);
    return g_string_free(text, false);
}

bool orr_cell_is_value(const char *cell) {
    double number = 0;
    orr_moment moment;
    return orr_cell_number(cell, '.', &number) || orr_cell_number(cell, ',', &number) ||
           orr_cell_moment(cell, ORR_DAY_FIRST, &moment) || orr_cell_moment(cell, ORR_MONTH_FIRST, &moment) ||
           orr_cell_moment(cell, ORR_YEAR_FIRST, &moment);
}

bool orr_cell_is_spoilt(const char *cell) {
    return g_regex_match_simple("^(#[A-Z/0]+[!?]|[-+]?(inf(inity)?|∞)|(?=.*\\p{N})[^#\\p{L}]+)$", cell,
                                G_REGEX_CASELESS, 0);
}

bool orr_cell_is_missing(const char *cell) {
    static const char *const words[] = {"", "-", "nan", "na", "n/a", "#n/a", "null", "none"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}
