/* Numbers, durations and names. A declared name may hold hyphens, so a run of text such as `a-b-1` is
 * cut at its hyphens in every way that the names in sight allow, and exactly one way must work. */
#include "core/expr/parser.h"
#include <orrery/limits.h>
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

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"inf", INFINITY}, {".inf", INFINITY}, {"nan", NAN}, {".nan", NAN}};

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

/* Appends a name with 0 for each index that is not a numeral: an element that every array has. */
static void append_example(GString *name, const char *at, const char *end) {
    while (at < end) {
        bool computed = *at == '[' && *skip_digits(at + 1) != ']';
        g_string_append_len(name, computed ? "[0]" : at, computed ? 3 : 1);
        at = computed ? skip_index(at) : at + 1;
    }
}

static orr_ref resolve(const orr_parser *parser, const orr_expr_scope *names, const char *name) {
    orr_ref value = names->resolve ? names->resolve(names->data, name) : ORR_NO_REF;
    if (value != ORR_NO_REF || names != parser->scope)
        return value;
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        if (g_str_equal(name, constants[i].name))
            return orr_ir_constant(parser->ir, constants[i].value);
    if (g_str_equal(name, "true") || g_str_equal(name, "false"))
        return orr_ir_flag(parser->ir, *name == 't');
    return ORR_NO_REF;
}

static orr_name_scan *reading_at(const orr_parser *parser, const char *at) {
    return &parser->readings[at - parser->text];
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
        if (*skip_spaces(end) == '(' && end[-1] != '-'
                ? orr_parser_can_call(parser, name->str)
                : resolve(parser, parser->scope, name->str) != ORR_NO_REF)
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

/* The first character beyond ASCII that is no letter, digit or accent: what a word processor puts in. */
static gunichar find_lookalike(const char *at, const char *end) {
    for (; at < end; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter > 0x7F && !g_unichar_isalnum(letter) && !g_unichar_ismark(letter))
            return letter;
    }
    return 0;
}

static orr_ref complain_unknown(orr_parser *parser, const char *start, const char *end,
                                const orr_expr_scope *names, const char *noun, const char *name) {
    gunichar lookalike = find_lookalike(start, end);
    if (names == parser->scope && g_ascii_isdigit(*start) && !lookalike)
        return orr_parser_complain(parser, start,
                                   "'%.*s' is not a number, a duration (ms, s, min, h, d, w) or a name",
                                   (int)(end - start), start);
    g_autofree char *first_piece = g_strndup(name, piece_end(name) - name);
    orr_nearest whole = {name}, piece = {first_piece};
    if (names->offer)
        names->offer(names->data, &whole);
    if (names->offer && !whole.best && !g_str_equal(name, first_piece))
        names->offer(names->data, &piece);
    g_autofree char *hint = orr_nearest_hint(piece.best ? &piece : &whole);
    if (lookalike)
        return orr_parser_complain(parser, start,
                                   "unknown %s '%s' (its U+%04X is not a plain space, quote or operator)%s",
                                   noun, name, lookalike, hint);
    return orr_parser_complain(parser, start, "unknown %s '%s'%s", noun, piece.best ? first_piece : name,
                               hint);
}

typedef struct {
    const char *open, *after; /* its brackets in the text */
    orr_ref value;
} subscript;

typedef struct {
    orr_parser *parser;
    const orr_expr_scope *names;
    GArray *subscripts;
    GString *name; /* so far; after a failure, the name that was not found */
    const char *end;
} element_search;

/* Resolves the name from `at` on, where `depth` subscripts are already spelt out. */
static orr_ref find_element(element_search *search, const char *at, unsigned depth) {
    orr_parser *parser = search->parser;
    if (depth == search->subscripts->len) {
        g_string_append_len(search->name, at, search->end - at);
        return resolve(parser, search->names, search->name->str);
    }
    const subscript *index = &g_array_index(search->subscripts, subscript, depth);
    size_t stem = g_string_append_len(search->name, at, index->open - at)->len;
    double fixed;
    if (orr_ir_is_constant(parser->ir, index->value, &fixed)) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(search->name, "[%s]", g_ascii_dtostr(digits, sizeof digits, fixed + 0.0));
        return find_element(search, index->after, depth + 1);
    }
    /* An index that is not used is not at fault. */
    orr_ref used = orr_ir_select(parser->ir, parser->guard, index->value, orr_ir_constant(parser->ir, 0));
    if (search->names->element && depth + 1 == search->subscripts->len) {
        g_autofree char *tail = g_strndup(index->after, search->end - index->after);
        orr_ref element = search->names->element(search->names->data, search->name->str, used, tail);
        g_string_append_printf(search->name, "[0]%s", tail);
        return element;
    }
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(orr_ref));
    for (;;) {
        g_string_append_printf(g_string_truncate(search->name, stem), "[%u]", elements->len);
        orr_ref element = find_element(search, index->after, depth + 1);
        if (element == ORR_NO_REF)
            break;
        g_array_append_val(elements, element);
    }
    return elements->len ? orr_ir_choose(parser->ir, used, (orr_ref *)(void *)elements->data, elements->len)
                         : ORR_NO_REF;
}

static bool parse_subscripts(orr_parser *parser, const char *end, GArray *subscripts) {
    bool sound = true;
    for (const char *open;
         parser->at && parser->at < end && (open = memchr(parser->at, '[', end - parser->at));) {
        parser->at = open + 1;
        subscript index = {open, .value = orr_parser_enclosed(parser, ']')};
        index.after = parser->at;
        sound &= index.value != ORR_NO_REF;
        g_array_append_val(subscripts, index);
    }
    parser->at = parser->at ? end : NULL;
    return sound;
}

orr_ref orr_parser_name(orr_parser *parser, const char *end, const orr_expr_scope *names, const char *noun) {
    const char *start = parser->at;
    g_autoptr(GArray) subscripts = g_array_new(false, false, sizeof(subscript));
    g_autoptr(GString) name = g_string_new(NULL);
    if (!parse_subscripts(parser, end, subscripts))
        return ORR_NO_REF;
    if (subscripts->len > ORR_MAX_NESTING)
        return orr_parser_complain(parser, start, "a name can have at most %d indices", ORR_MAX_NESTING);
    orr_ref value = find_element(&(element_search){parser, names, subscripts, name, end}, start, 0);
    if (value != ORR_NO_REF)
        return value;
    /* As in `if(index > 0, tank[index - 1].level, 0)`, for the first tank. */
    if (subscripts->len && parser->guard == orr_ir_flag(parser->ir, false))
        return orr_ir_constant(parser->ir, NAN);
    return complain_unknown(parser, start, end, names, noun, name->str);
}

orr_ref orr_parser_word(orr_parser *parser, char **callee) {
    const char *start = parser->at;
    const orr_name_scan *reading = reading_at(parser, start);
    if (!reading->scanned)
        scan_run(parser, start);
    const char *end = reading->end ? reading->end : run_end(start);
    if (reading->rival)
        orr_parser_complain(parser, start,
                            "this can be read two ways, starting with '%.*s' or with '%.*s'; %s",
                            (int)(reading->rival - start), start, (int)(end - start), start,
                            "put spaces around a minus sign, or rename one of them");
    double value;
    if (reading->number) {
        parser->at = scan_number(start, &value);
        return orr_ir_constant(parser->ir, value);
    }
    if (*skip_spaces(end) != '(')
        return orr_parser_name(parser, end, parser->scope, "name");
    *callee = g_strndup(start, end - start);
    parser->at = end;
    return ORR_NO_REF;
}
