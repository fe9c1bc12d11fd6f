/* The grammar, by precedence climbing. Chains of operators are loops; only nesting recurses. */
#include "core/expr/parser.h"
#include <orrery/limits.h>
#include <string.h>

enum { OR_LEVEL = 1, AND_LEVEL, COMPARISON_LEVEL, SUM_LEVEL, PRODUCT_LEVEL, POWER_LEVEL };

typedef struct {
    const char *token;
    int level;
    orr_op op;
    bool swapped;
} infix;

/* Longer tokens come first. */
static const infix infixes[] = {
    {"or", OR_LEVEL, ORR_OP_OR},         {"and", AND_LEVEL, ORR_OP_AND},
    {"<=", COMPARISON_LEVEL, ORR_OP_LE}, {">=", COMPARISON_LEVEL, ORR_OP_LE, true},
    {"==", COMPARISON_LEVEL, ORR_OP_EQ}, {"!=", COMPARISON_LEVEL, ORR_OP_NE},
    {"<", COMPARISON_LEVEL, ORR_OP_LT},  {">", COMPARISON_LEVEL, ORR_OP_LT, true},
    {"+", SUM_LEVEL, ORR_OP_ADD},        {"-", SUM_LEVEL, ORR_OP_SUB},
    {"*", PRODUCT_LEVEL, ORR_OP_MUL},    {"/", PRODUCT_LEVEL, ORR_OP_DIV},
    {"^", POWER_LEVEL, ORR_OP_POW},
};

/* Longer tokens come last. */
static const char *const habits[][2] = {
    {"=", "; compare with '=='"},
    {"&", "; write 'and'"},
    {"|", "; write 'or'"},
    {"!", "; write 'not'"},
    {"%", "; write mod(a, b), or a percentage as a plain number"},
    {"*", "; a power is written a^b"},
    {"?", "; write if(c, a, b)"},
    {",", "; decimals take '.'"},
    {"(", "; multiply with '*'"},
    {":", "; write a time as in 1h 30min"},

    {"≥", "; write '>='"},
    {"≤", "; write '<='"},
    {"≠", "; write '!='"},
    {"×", "; multiply with '*'"},
    {"=>", "; write '>='"},
    {"=<", "; write '<='"},
};

orr_place orr_expr_place(const orr_expr *expr, const char *at) {
    orr_place place = expr->place;
    place.column += (uint32_t)g_utf8_strlen(expr->text, at - expr->text);
    return place;
}

orr_term *orr_parser_term(orr_parser *parser, orr_term_kind kind, const char *at) {
    orr_term *term = orr_arena_new(&parser->expr->arena, orr_term, 1);
    term->kind = kind;
    term->at = at;
    parser->expr->size++;
    return term;
}

orr_term *orr_parser_complain(orr_parser *parser, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (parser->at) /* what follows a slip in the grammar is noise */
        orr_error_add(&parser->expr->slips,
                      parser->depth > ORR_MAX_NESTING ? ORR_ERROR_LIMIT : ORR_ERROR_SCENARIO,
                      orr_expr_place(parser->expr, at), "%s", text);
    return orr_parser_term(parser, ORR_TERM_BROKEN, at);
}

/* The next character that is not a space; none once the parser has given up. */
static char peek(orr_parser *parser) {
    while (parser->at && g_ascii_isspace(*parser->at))
        parser->at++;
    return *(parser->at ? parser->at : "");
}

static bool is_next(orr_parser *parser, const char *token) {
    if (peek(parser) != *token || strncmp(parser->at, token, strlen(token)) != 0)
        return false;
    char after = parser->at[strlen(token)];
    return !g_ascii_isalpha(*token) || !(orr_is_name_byte(after) || after == '[');
}

static bool accept(orr_parser *parser, const char *token) {
    if (!is_next(parser, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static orr_term *give_up(orr_parser *parser, const char *wanted) {
    const char *before = peek(parser) ? parser->at : parser->expr->text;
    while (before > parser->expr->text && before[-1] == ' ')
        before--;
    bool is_unit = before > parser->expr->text && g_ascii_isdigit(before[-1]) &&
                   orr_is_name_byte(*parser->at) && !g_ascii_isdigit(*parser->at);
    const char *hint = is_unit ? "; the only units are those of time: ms, s, min, h, d, w" : "";
    for (size_t i = 0; i < G_N_ELEMENTS(habits); i++)
        hint = is_next(parser, habits[i][0]) ? habits[i][1] : hint;
    if (peek(parser)) {
        g_autofree char *rest = g_utf8_substring(parser->at, 0, MIN(20, g_utf8_strlen(parser->at, 80)));
        orr_parser_complain(parser, parser->at, "expected %s before '%s'%s", wanted, rest, hint);
    } else if (parser->at) {
        orr_parser_complain(parser, parser->at, "the expression ends where %s is expected%s", wanted,
                            strchr(wanted, ')') ? "; if YAML split it at a comma, put quotes around it" : "");
    }
    parser->at = NULL;
    return orr_parser_term(parser, ORR_TERM_BROKEN, NULL);
}

static const char *keep_text(orr_parser *parser, const char *start, const char *end) {
    return memcpy(orr_arena_new(&parser->expr->arena, char, end - start + 1), start, end - start);
}

/* Appends a part after `last`, which is NULL for the first, and returns it. */
static orr_term *add_part(orr_term *whole, orr_term *last, orr_term *part) {
    *(last ? &last->next : &whole->first) = part;
    whole->count++;
    return part;
}

static orr_term *parse_level(orr_parser *parser, int level);

static orr_term *parse_enclosed(orr_parser *parser, char closer) {
    orr_term *inner = parse_level(parser, OR_LEVEL);
    if (!accept(parser, (char[]){closer, 0}))
        give_up(parser, closer == ')' ? "')'" : "']'");
    return inner;
}

static orr_term *parse_subscript(orr_parser *parser) {
    const char *start = parser->at;
    if (accept(parser, "*") && accept(parser, "]"))
        return orr_parser_term(parser, ORR_TERM_STAR, start);
    parser->at = start;
    return parse_enclosed(parser, ']');
}

orr_term *orr_parser_name(orr_parser *parser, const char *end) {
    orr_term *name = orr_parser_term(parser, ORR_TERM_NAME, parser->at);
    for (orr_term *last = NULL; parser->at;) {
        const char *from = MIN(parser->at, end), *open = memchr(from, '[', end - from);
        *(last ? &last->tail : &name->name) = keep_text(parser, from, open ?: end);
        parser->at = open ? open + 1 : end;
        if (!open)
            break;
        last = add_part(name, last, parse_subscript(parser));
    }
    if (parser->at && name->count <= ORR_MAX_NESTING)
        return name;
    return orr_parser_complain(parser, name->at, "a name can have at most %d indices", ORR_MAX_NESTING);
}

/* A first argument that is the name of a table is that name, however else it could be read. */
static orr_term *parse_first_argument(orr_parser *parser) {
    const orr_expr_scope *scope = parser->scope;
    size_t length = peek(parser) && scope->table ? strcspn(parser->at, "(,)") : 0;
    if (!length || parser->at[length] == '(')
        return parse_level(parser, OR_LEVEL);
    g_autofree char *word = g_strchomp(g_strndup(parser->at, length));
    return scope->table(scope->data, word) ? orr_parser_name(parser, parser->at + strlen(word))
                                           : parse_level(parser, OR_LEVEL);
}

static orr_term *parse_call(orr_parser *parser, orr_term *call) {
    const orr_expr_scope *scope = parser->scope;
    call->name = keep_text(parser, call->at, parser->at);
    call->own = scope->can_call && scope->can_call(scope->data, call->name);
    accept(parser, "(");
    for (orr_term *last = NULL; !accept(parser, ")");) {
        if (last && !accept(parser, ","))
            return give_up(parser, "',' or ')'");
        last = add_part(call, last, last ? parse_level(parser, OR_LEVEL) : parse_first_argument(parser));
    }
    return call;
}

static orr_term *parse_prefix(orr_parser *parser, orr_op op, int level) {
    orr_term *term = orr_parser_term(parser, ORR_TERM_PREFIX, parser->at);
    term->prefix = op;
    add_part(term, NULL, parse_level(parser, level));
    return term;
}

static orr_term *parse_operand(orr_parser *parser) {
    if (accept(parser, "("))
        return parse_enclosed(parser, ')');
    if (accept(parser, "+"))
        return parse_level(parser, POWER_LEVEL);
    if (accept(parser, "-"))
        return parse_prefix(parser, ORR_OP_NEG, POWER_LEVEL);
    if (is_next(parser, "not") && parser->at[3] != '-' && accept(parser, "not"))
        return parse_prefix(parser, ORR_OP_NOT, COMPARISON_LEVEL);
    if (!orr_is_name_byte(peek(parser)))
        return give_up(parser, "a value");
    orr_term *word = orr_parser_word(parser);
    return word->kind == ORR_TERM_CALL ? parse_call(parser, word) : word;
}

static const infix *next_infix(orr_parser *parser, int level) {
    char next = peek(parser);
    for (size_t i = 0; next && i < G_N_ELEMENTS(infixes); i++)
        if (next == *infixes[i].token && is_next(parser, infixes[i].token))
            return infixes[i].level >= level ? &infixes[i] : NULL;
    return NULL;
}

static orr_term *parse_infix(orr_parser *parser, const infix *symbol) {
    accept(parser, symbol->token);
    orr_term *right = parse_level(parser, MIN(symbol->level + 1, POWER_LEVEL));
    right->joiner = symbol->op;
    right->swapped = symbol->swapped;
    if (symbol->level == COMPARISON_LEVEL && next_infix(parser, COMPARISON_LEVEL))
        orr_parser_complain(parser, parser->at, "comparisons do not chain; write 'a < b and b < c'");
    return right;
}

static orr_term *parse_level(orr_parser *parser, int level) {
    if (++parser->depth > ORR_MAX_NESTING && parser->at) {
        orr_parser_complain(parser, parser->at, "the expression is nested more than %d deep",
                            ORR_MAX_NESTING);
        parser->at = NULL;
    }
    orr_term *whole = parse_operand(parser), *last = NULL;
    for (const infix *symbol; (symbol = next_infix(parser, level));) {
        if (!last) {
            orr_term *chain = orr_parser_term(parser, ORR_TERM_CHAIN, whole->at);
            last = add_part(chain, NULL, whole);
            whole = chain;
        }
        last = add_part(whole, last, parse_infix(parser, symbol));
    }
    parser->depth--;
    return whole;
}

static orr_term *parse_text(orr_parser *parser, bool is_name) {
    const char *text = parser->at;
    if (!g_utf8_validate(text, -1, NULL))
        return orr_parser_complain(parser, text, "the expression is not UTF-8");
    size_t length = strlen(text);
    if (length == strlen("yyyy-mm-dd") && text[strlen("yyyy")] == '-' &&
        g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d$", text, 0, 0))
        return orr_parser_complain(parser, text,
                                   "a date cannot stand here; give the time since the start, as in 30d");
    g_autofree orr_name_scan *readings = g_try_new0(orr_name_scan, length + 1);
    if (!readings)
        return orr_parser_complain(parser, text, "the expression is too long to fit in memory");
    parser->readings = readings;
    orr_term *root = is_name ? orr_parser_name(parser, text + length) : parse_level(parser, OR_LEVEL);
    if (peek(parser))
        give_up(parser, "an operator");
    parser->readings = NULL;
    return root;
}

static orr_expr *read_text(const orr_expr_scope *scope, const char *text, orr_place place, bool is_name) {
    orr_expr *expr = g_memdup2(&(orr_expr){text, place}, sizeof(orr_expr));
    expr->root = parse_text(&(orr_parser){scope, expr, text}, is_name);
    return expr;
}

orr_expr *orr_expr_read(const orr_expr_scope *scope, const char *text, orr_place place) {
    return read_text(scope, text, place, false);
}

orr_expr *orr_expr_read_name(const orr_expr_scope *scope, const char *text, orr_place place) {
    return read_text(scope, text, place, true);
}

size_t orr_expr_size(const orr_expr *expr) {
    return expr->size;
}

void orr_expr_free(orr_expr *expr) {
    if (!expr)
        return;
    orr_arena_clear(&expr->arena);
    g_clear_error(&expr->slips);
    g_free(expr);
}
