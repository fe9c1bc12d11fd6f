/* The grammar, by precedence climbing. Chains of operators are loops; only nesting recurses. */
#include "core/expr/parser.h"
#include <orrery/expression.h>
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

orr_ref orr_parser_complain(orr_parser *parser, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    orr_place place = parser->place;
    place.column += (uint32_t)g_utf8_strlen(parser->text, at - parser->text);
    if (parser->at) /* what follows a slip in the grammar is noise */
        orr_error_add(parser->error, parser->depth > ORR_MAX_NESTING ? ORR_ERROR_LIMIT : ORR_ERROR_SCENARIO,
                      place, "%s", text);
    parser->failed = true;
    return ORR_NO_REF;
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

static orr_ref give_up(orr_parser *parser, const char *wanted) {
    const char *before = peek(parser) ? parser->at : parser->text;
    while (before > parser->text && before[-1] == ' ')
        before--;
    bool is_unit = before > parser->text && g_ascii_isdigit(before[-1]) && orr_is_name_byte(*parser->at) &&
                   !g_ascii_isdigit(*parser->at);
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
    return ORR_NO_REF;
}

static orr_ref parse_level(orr_parser *parser, int level);

/* Parses a part that counts only where `condition` holds. */
static orr_ref parse_guarded(orr_parser *parser, int level, orr_ref condition) {
    orr_ref outer = parser->guard;
    if (condition != ORR_NO_REF)
        parser->guard = orr_ir_binary(parser->ir, ORR_OP_AND, outer, condition);
    orr_ref value = parse_level(parser, level);
    parser->guard = outer;
    return value;
}

static orr_ref parse_table_call(orr_parser *parser, const char *start, const char *name) {
    const char *end = strchr(parser->at, ')');
    if (!end)
        return give_up(parser, "the name of a table and ')'");
    g_autofree char *table = g_strstrip(g_strndup(parser->at, end - parser->at));
    parser->at = end + 1;
    return orr_parser_table_call(parser, start, name, table);
}

static orr_ref parse_call(orr_parser *parser, const char *start, const char *name) {
    accept(parser, "(");
    if (orr_takes_table(name))
        return parse_table_call(parser, start, name);
    g_autoptr(GArray) args = g_array_new(false, false, sizeof(orr_ref));
    while (!accept(parser, ")")) {
        if (args->len && !accept(parser, ","))
            return give_up(parser, "',' or ')'");
        orr_ref guard =
            args->len ? orr_parser_argument_guard(parser, name, g_array_index(args, orr_ref, 0), args->len)
                      : ORR_NO_REF;
        orr_ref arg = parse_guarded(parser, OR_LEVEL, guard);
        g_array_append_val(args, arg);
    }
    return orr_parser_call(parser, start, name, (const orr_ref *)(void *)args->data, args->len);
}

orr_ref orr_parser_enclosed(orr_parser *parser, char closer) {
    orr_ref value = parse_level(parser, OR_LEVEL);
    return accept(parser, (char[]){closer, 0}) ? value : give_up(parser, closer == ')' ? "')'" : "']'");
}

static orr_ref parse_operand(orr_parser *parser) {
    if (accept(parser, "("))
        return orr_parser_enclosed(parser, ')');
    if (accept(parser, "+"))
        return parse_level(parser, POWER_LEVEL);
    if (accept(parser, "-"))
        return orr_ir_unary(parser->ir, ORR_OP_NEG, parse_level(parser, POWER_LEVEL));
    if (is_next(parser, "not") && parser->at[3] != '-' && accept(parser, "not"))
        return orr_ir_unary(parser->ir, ORR_OP_NOT, parse_level(parser, COMPARISON_LEVEL));
    if (!orr_is_name_byte(peek(parser)))
        return give_up(parser, "a value");
    const char *start = parser->at;
    g_autofree char *callee = NULL;
    orr_ref value = orr_parser_word(parser, &callee);
    return callee ? parse_call(parser, start, callee) : value;
}

static const infix *next_infix(orr_parser *parser, int level) {
    char next = peek(parser);
    for (size_t i = 0; next && i < G_N_ELEMENTS(infixes); i++)
        if (next == *infixes[i].token && is_next(parser, infixes[i].token))
            return infixes[i].level >= level ? &infixes[i] : NULL;
    return NULL;
}

static orr_ref parse_infix(orr_parser *parser, const infix *symbol, orr_ref left) {
    orr_ref needed = symbol->op == ORR_OP_AND ? left : ORR_NO_REF;
    if (symbol->op == ORR_OP_OR)
        needed = orr_ir_unary(parser->ir, ORR_OP_NOT, left);
    accept(parser, symbol->token);
    orr_ref right = parse_guarded(parser, MIN(symbol->level + 1, POWER_LEVEL), needed);
    if (symbol->level == COMPARISON_LEVEL && next_infix(parser, COMPARISON_LEVEL))
        return orr_parser_complain(parser, parser->at, "comparisons do not chain; write 'a < b and b < c'");
    return orr_ir_binary(parser->ir, symbol->op, symbol->swapped ? right : left,
                         symbol->swapped ? left : right);
}

static orr_ref parse_level(orr_parser *parser, int level) {
    if (++parser->depth > ORR_MAX_NESTING && parser->at) {
        orr_parser_complain(parser, parser->at, "the expression is nested more than %d deep",
                            ORR_MAX_NESTING);
        parser->at = NULL;
    }
    orr_ref value = parse_operand(parser);
    for (const infix *symbol; (symbol = next_infix(parser, level));)
        value = parse_infix(parser, symbol, value);
    parser->depth--;
    return value;
}

static orr_ref parse(const orr_expr_scope *scope, const orr_expr_scope *targets, const char *noun,
                     const char *text, orr_place place, GError **error) {
    if (!g_utf8_validate(text, -1, NULL)) {
        orr_error_add(error, ORR_ERROR_SCENARIO, place, "the expression is not UTF-8");
        return ORR_NO_REF;
    }
    size_t length = strlen(text);
    g_autofree orr_name_scan *readings = g_try_new0(orr_name_scan, length + 1);
    orr_parser parser = {scope, scope->ir, text, text, place, error, readings, orr_ir_flag(scope->ir, true)};
    if (!readings)
        return orr_parser_complain(&parser, text, "the expression is too long to fit in memory");
    if (length == strlen("yyyy-mm-dd") && g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d$", text, 0, 0))
        return orr_parser_complain(&parser, text,
                                   "a date cannot stand here; give the time since the start, as in 30d");
    orr_ref value =
        targets ? orr_parser_name(&parser, text + length, targets, noun) : parse_level(&parser, OR_LEVEL);
    if (peek(&parser))
        give_up(&parser, "an operator");
    return parser.failed ? ORR_NO_REF : value;
}

orr_ref orr_expr_parse(const orr_expr_scope *scope, const char *text, orr_place place, GError **error) {
    return parse(scope, NULL, NULL, text, place, error);
}

orr_ref orr_expr_parse_target(const orr_expr_scope *scope, const orr_expr_scope *targets, const char *noun,
                              const char *text, orr_place place, GError **error) {
    return parse(scope, targets, noun, text, place, error);
}

typedef struct {
    orr_ir *ir;
    orr_expression_lookup lookup;
    void *data;
} named_values;

static orr_ref resolve_value(void *data, const char *name) {
    const named_values *self = data;
    double value;
    return self->lookup && self->lookup(self->data, name, &value) ? orr_ir_constant(self->ir, value)
                                                                  : ORR_NO_REF;
}

bool orr_expression_evaluate(const char *text, orr_place place, orr_expression_lookup lookup, void *data,
                             double *value, GError **error) {
    g_autoptr(orr_ir) ir = orr_ir_new();
    orr_expr_scope scope = {ir, &(named_values){ir, lookup, data}, resolve_value};
    return orr_ir_is_constant(ir, orr_expr_parse(&scope, text ? text : "", place, error), value);
}
