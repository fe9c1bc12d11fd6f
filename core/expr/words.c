/* Numbers, durations and names. A declared name may hold hyphens, so a run of text such as `a-b-1` is
 * cut at its hyphens in every way that the names in sight allow, and exactly one way must work. */
#include "core/expr/parser.h"
#include <string.h>

enum { MOST_HYPHENS = 64 }; /* in one name */
enum { GROUP_DIGITS = 3 };  /* after each underscore of 1_000_000 */

static const struct {
    const char *spellings;
    double seconds, divisor;
} units[] = {
    {" ns ", 1, 1e9},
    {" us ", 1, 1e6},
    {" ms ", 1, 1e3},
    {" s sec secs second seconds ", 1, 1},
    {" min mins minute minutes ", 60, 1},
    {" h hr hrs hour hours ", 3600, 1},
    {" d day days ", 86400, 1},
    {" w week weeks ", 604800, 1},
};

bool orr_is_name_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '.' || (byte & 0x80);
}

static const char *skip_digits(const char *at) {
    return at + strspn(at, "0123456789");
}

static const char *skip_spaces(const char *at) {
    return at + strspn(at, " \t\r\n");
}

/* Each scan returns the end of what it read, or NULL. */
static const char *scan_numeral(const char *at, double *value) {
    if (!g_ascii_isdigit(at[*at == '.']))
        return NULL;
    const char *whole = skip_digits(at), *end = whole;
    while (*end == '_' && skip_digits(end + 1) == end + 1 + GROUP_DIGITS)
        end += 1 + GROUP_DIGITS;
    bool grouped = end != whole;
    end = *end == '.' ? skip_digits(end + 1) : end;
    if (g_ascii_tolower(*end) == 'e') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = g_ascii_isdigit(*exponent) ? skip_digits(exponent) : end;
    }
    g_autoptr(GString) digits = grouped ? g_string_new(NULL) : NULL;
    for (const char *c = at; grouped && c < end; c++)
        g_string_append_len(digits, c, *c != '_');
    *value = g_ascii_strtod(grouped ? digits->str : at, NULL);
    return end;
}

/* Adds a numeral with a unit to `seconds`. */
static const char *scan_quantity(const char *at, double *seconds) {
    double amount;
    const char *unit = scan_numeral(at, &amount);
    if (!unit)
        return NULL;
    unit = skip_spaces(unit);
    size_t length = strspn(unit, "abcdefghijklmnopqrstuvwxyz");
    if (!length)
        return NULL;
    char spelling[16];
    g_snprintf(spelling, sizeof spelling, " %.*s ", (int)MIN(length, 12), unit);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (strstr(units[i].spellings, spelling)) {
            *seconds += amount * units[i].seconds / units[i].divisor;
            return unit + length;
        }
    }
    return NULL;
}

static const char *scan_number(const char *at, double *value) {
    const char *end = NULL;
    *value = 0;
    for (const char *next; (next = scan_quantity(end ? skip_spaces(end) : at, value));)
        end = next;
    end = end ? end : scan_numeral(at, value);
    return end && !orr_is_name_byte(*end) ? end : NULL;
}

/* Past the bracket that closes the one at `at`, or the end of the text. */
static const char *skip_index(const char *at) {
    int depth = 0;
    do {
        depth += (*at == '[') - (*at == ']');
    } while (*++at && depth);
    return at;
}

/* The next hyphen, space or operator. */
static const char *piece_end(const char *at) {
    while (orr_is_name_byte(*at) || *at == '[')
        at = *at == '[' ? skip_index(at) : at + 1;
    return at;
}

size_t orr_first_piece_length(const char *name) {
    return piece_end(name) - name;
}

/* Appends a name with 0 for each index that is not a numeral: an element that every array has. */
static void append_example(GString *name, const char *at, const char *end) {
    while (at < end) {
        bool computed = *at == '[' && *skip_digits(at + 1) != ']';
        g_string_append_len(name, computed ? "[0]" : at, computed ? 3 : 1);
        at = computed ? skip_index(at) : at + 1;
    }
}

static orr_name_scan *reading_at(const orr_parser *parser, const char *at) {
    return &parser->readings[at - parser->expr->text];
}

/* Offers a reading that ends at `end`. Longer ones come later. */
static void consider(const orr_parser *parser, orr_name_scan *best, const char *end, bool number) {
    bool complete =
        *end != '-' || !reading_at(parser, end + 1)->scanned || reading_at(parser, end + 1)->complete;
    if (complete || !best->complete)
        *best = (orr_name_scan){end, best->complete ? best->end : NULL, true, number, complete};
}

/* Finds the readings of the word at `start`, given those of the words after it. */
static void scan_word(const orr_parser *parser, const char *start, GString *name) {
    orr_name_scan *best = reading_at(parser, start);
    double value;
    const char *number_end = scan_number(start, &value), *end = start;
    *best = (orr_name_scan){.scanned = true, .complete = !orr_is_name_byte(*start)};
    if (best->complete)
        return;
    if (number_end)
        consider(parser, best, number_end, true);
    g_string_truncate(name, 0);
    for (int hyphens = 0; !hyphens || (*end == '-' && hyphens <= MOST_HYPHENS); hyphens++) {
        const char *from = end;
        end = piece_end(from + (hyphens > 0));
        append_example(name, from, end);
        if (end == number_end && !g_ascii_isalpha(end[-1]))
            continue;
        if (*skip_spaces(end) == '(' && end[-1] != '-' ? orr_scope_can_call(parser->scope, name->str)
                                                       : orr_scope_knows(parser->scope, name->str))
            consider(parser, best, end, false);
    }
}

/* The end of a run of pieces joined by hyphens. */
static const char *run_end(const char *at) {
    while (*(at = piece_end(at)) == '-' && orr_is_name_byte(at[1]))
        at++;
    return at;
}

static void scan_run(const orr_parser *parser, const char *start) {
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = start, *end = run_end(start); at < end; at = piece_end(at) + 1)
        g_ptr_array_add(starts, (char *)at);
    for (unsigned i = starts->len; i-- > 0;)
        scan_word(parser, starts->pdata[i], name);
}

orr_term *orr_parser_word(orr_parser *parser) {
    const char *start = parser->at;
    const orr_name_scan *reading = reading_at(parser, start);
    bool may_be_number = g_ascii_isdigit(*start) || *start == '.';
    if (!reading->scanned && (may_be_number || *piece_end(start) == '-'))
        scan_run(parser, start);
    const char *end = reading->end ? reading->end : run_end(start);
    if (reading->rival)
        orr_parser_complain(parser, start,
                            "this can be read two ways, starting with '%.*s' or with '%.*s'; %s",
                            (int)(reading->rival - start), start, (int)(end - start), start,
                            "put spaces around a minus sign, or rename one of them");
    if (!reading->number && *skip_spaces(end) != '(')
        return orr_parser_name(parser, end);
    orr_term *term = orr_parser_term(parser, reading->number ? ORR_TERM_NUMBER : ORR_TERM_CALL, start);
    parser->at = reading->number ? scan_number(start, &term->value) : end;
    return term;
}
