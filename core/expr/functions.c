/* What an expression can call: the table of functions, distributions, and the scenario's tables. */
#include "core/expr/parser.h"
#include <orrery/describe.h>
#include <string.h>

enum { MANY = 0 };

/* OP(name, parameters, arity, op, summary) is one op, folded over the arguments if there are MANY.
 * FORMULA(name, parameters, arity, definition, summary) calls its arguments x, y and z.
 * SPECIAL(name, parameters, arity, summary) has code below. */
#define FUNCTIONS(OP, FORMULA, SPECIAL)                                                                      \
    OP("if", "c, a, b", 3, SELECT, "a where c holds, else b; only the branch taken draws")                   \
    SPECIAL("choose", "i, a, b, ...", MANY, "the value at position i, counting from 0")                      \
    OP("min", "a, b, ...", MANY, MIN, "the least; NaN if any is")                                            \
    OP("max", "a, b, ...", MANY, MAX, "the greatest; NaN if any is")                                         \
    FORMULA("clip", "x, lo, hi", 3, "min(max(x, y), z)", "x, limited to the range from lo to hi")            \
    FORMULA("clamp", "x, lo, hi", 3, "clip(x, y, z)", "the same as clip")                                    \
    OP("abs", "x", 1, ABS, "the magnitude")                                                                  \
    FORMULA("sign", "x", 1, "if(x > 0, 1, if(x < 0, -1, x))", "-1, 0 or 1")                                  \
    OP("floor", "x", 1, FLOOR, "rounds down")                                                                \
    FORMULA("ceil", "x", 1, "0 - floor(-x)", "rounds up")                                                    \
    FORMULA("trunc", "x", 1, "if(x < 0, ceil(x), floor(x))", "rounds towards 0")                             \
    FORMULA("round", "x", 1, "if(abs(x - trunc(x)) == 0.5, trunc(x) + sign(x), rint(x))",                    \
            "the nearest whole number; halves go away from 0")                                               \
    OP("rint", "x", 1, RINT, "the nearest whole number; halves go to the even one")                          \
    FORMULA("mod", "x, y", 2, "x - y * floor(x / y)", "the remainder, with the sign of y")                   \
    OP("isnan", "x", 1, ISNAN, "whether x is NaN, as a missing reading is")                                  \
    OP("sqrt", "x", 1, SQRT, "the square root")                                                              \
    OP("cbrt", "x", 1, CBRT, "the cube root")                                                                \
    OP("pow", "x, y", 2, POW, "x^y")                                                                         \
    FORMULA("hypot", "x, y", 2, "sqrt(x^2 + y^2)", "the length of (x, y)")                                   \
    OP("exp", "x", 1, EXP, "e^x")                                                                            \
    OP("expm1", "x", 1, EXPM1, "e^x - 1, accurate near 0")                                                   \
    OP("log", "x", 1, LOG, "the natural logarithm")                                                          \
    OP("ln", "x", 1, LOG, "the same as log")                                                                 \
    OP("log1p", "x", 1, LOG1P, "log(1 + x), accurate near 0")                                                \
    OP("log2", "x", 1, LOG2, "the logarithm to base 2")                                                      \
    OP("log10", "x", 1, LOG10, "the logarithm to base 10")                                                   \
    OP("sin", "x", 1, SIN, "the sine, of radians")                                                           \
    OP("cos", "x", 1, COS, "the cosine, of radians")                                                         \
    OP("tan", "x", 1, TAN, "the tangent, of radians")                                                        \
    OP("asin", "x", 1, ASIN, "the inverse sine")                                                             \
    OP("acos", "x", 1, ACOS, "the inverse cosine")                                                           \
    OP("atan", "x", 1, ATAN, "the inverse tangent")                                                          \
    OP("atan2", "y, x", 2, ATAN2, "the angle of the point (x, y), from -pi to pi")                           \
    OP("sinh", "x", 1, SINH, "the hyperbolic sine")                                                          \
    OP("cosh", "x", 1, COSH, "the hyperbolic cosine")                                                        \
    OP("tanh", "x", 1, TANH, "the hyperbolic tangent")                                                       \
    OP("erf", "x", 1, ERF, "the error function")                                                             \
    SPECIAL("empirical", "table", 1, "draws one of the table's x, with its y as the weight")                 \
    SPECIAL("arrivals", "table", 1, "draws the wait for the next arrival, where y is the rate at time x")

typedef struct {
    const char *name, *parameters;
    unsigned arity;
    orr_op op;
    const char *definition;
} function;

#define OP_ROW(name, parameters, arity, op, summary) {name, parameters, arity, ORR_OP_##op},
#define FORMULA_ROW(name, parameters, arity, definition, summary) {name, parameters, arity, 0, definition},
#define SPECIAL_ROW(name, parameters, arity, summary) {name, parameters, arity, ORR_OP_CHOOSE},
static const function functions[] = {FUNCTIONS(OP_ROW, FORMULA_ROW, SPECIAL_ROW)};

#define SPECIAL_KEY(name, parameters, arity, summary)                                                        \
    {name, ORR_SHAPE_EXPRESSION, name "(" parameters "): " summary},
#define KEY(name, parameters, arity, how, summary) SPECIAL_KEY(name, parameters, arity, summary)

const orr_key *orr_function_keys(void) {
    static const orr_key keys[] = {FUNCTIONS(KEY, KEY, SPECIAL_KEY){NULL}};
    return keys;
}

static const function *find_function(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_str_equal(functions[i].name, name))
            return &functions[i];
    return NULL;
}

static const orr_table *find_table(const orr_parser *parser, const char *name) {
    return parser->scope->table ? parser->scope->table(parser->scope->data, name) : NULL;
}

bool orr_parser_can_call(const orr_parser *parser, const char *name) {
    return find_function(name) || orr_distribution_find(name) || find_table(parser, name);
}

orr_ref orr_parser_argument_guard(orr_parser *parser, const char *name, orr_ref first, unsigned position) {
    if (g_str_equal(name, "choose"))
        return orr_ir_binary(parser->ir, ORR_OP_EQ, first, orr_ir_constant(parser->ir, position - 1));
    if (g_str_equal(name, "if"))
        return position == 1 ? first : orr_ir_unary(parser->ir, ORR_OP_NOT, first);
    return ORR_NO_REF;
}

static orr_ref resolve_argument(void *args, const char *name) {
    return name[0] >= 'x' && name[0] <= 'z' && !name[1] ? ((const orr_ref *)args)[name[0] - 'x'] : ORR_NO_REF;
}

static orr_ref call_function(orr_parser *parser, const function *callee, const orr_ref *args,
                             unsigned count) {
    orr_ir *ir = parser->ir;
    if (callee->definition)
        return orr_expr_parse(&(orr_expr_scope){ir, (void *)args, resolve_argument}, callee->definition,
                              ORR_NOWHERE, NULL);
    if (callee->op == ORR_OP_CHOOSE)
        return orr_ir_choose(ir, orr_ir_select(ir, parser->guard, args[0], orr_ir_constant(ir, 0)), args + 1,
                             count - 1);
    if (callee->arity != MANY)
        return orr_ir_apply(ir, callee->op, args);
    orr_ref value = args[0];
    for (unsigned i = 1; i < count; i++)
        value = orr_ir_binary(ir, callee->op, value, args[i]);
    return value;
}

/* Whether the arguments are constants that a draw would refuse. */
static bool is_refused(orr_parser *parser, const orr_distribution *distribution, const orr_ref *args,
                       unsigned count) {
    g_autofree double *values = g_new(double, count);
    for (unsigned i = 0; i < count; i++)
        if (!orr_ir_is_constant(parser->ir, args[i], &values[i]))
            return false;
    return parser->guard == orr_ir_flag(parser->ir, true) &&
           !orr_distribution_accepts(distribution, values, count);
}

static orr_ref call_distribution(orr_parser *parser, const char *at, const orr_distribution *distribution,
                                 const orr_ref *args, unsigned count) {
    const orr_expr_scope *scope = parser->scope;
    if (!scope->stream)
        return orr_parser_complain(parser, at, "nothing can be drawn at random here; %s",
                                   "draw it into a parameter, a variable or a local, and use that");
    if (is_refused(parser, distribution, args, count))
        return orr_parser_complain(parser, at, "%s(%s) needs %s", distribution->name,
                                   distribution->parameters, distribution->domain);
    return orr_ir_draw(parser->ir, distribution, scope->stream(scope->data), parser->guard, args, count);
}

static bool check_arity(orr_parser *parser, const char *at, const char *name, const char *parameters,
                        unsigned arity, unsigned count) {
    if (arity == MANY ? count > 0 : count == arity)
        return true;
    orr_parser_complain(parser, at, "%s(%s) cannot take %u argument%s", name, parameters, count,
                        count == 1 ? "" : "s");
    return false;
}

static bool check_curve(orr_parser *parser, const char *at, const char *name, const orr_table *table) {
    if (!table->sorted || !table->has_y)
        orr_parser_complain(parser, at, "table '%s' cannot be looked up, as %s", name,
                            table->has_y ? "its x is not in rising order" : "it has no y");
    return table->sorted && table->has_y;
}

static orr_ref complain_unknown(orr_parser *parser, const char *at, const char *noun, const char *name) {
    orr_nearest nearest = {name};
    size_t count;
    const orr_distribution *distributions = orr_distributions(&count);
    for (size_t i = 0; i < count; i++)
        orr_nearest_offer(&nearest, distributions[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        orr_nearest_offer(&nearest, functions[i].name);
    if (parser->scope->offer)
        parser->scope->offer(parser->scope->data, &nearest);
    if (nearest.best && g_str_equal(nearest.best, name))
        return orr_parser_complain(parser, at, "'%s' is not a %s", name, noun);
    g_autofree char *hint = orr_nearest_hint(&nearest);
    return orr_parser_complain(parser, at, "unknown %s '%s'%s", noun, name, hint);
}

orr_ref orr_parser_call(orr_parser *parser, const char *at, const char *name, const orr_ref *args,
                        unsigned count) {
    const orr_table *table = find_table(parser, name);
    if (table)
        return check_arity(parser, at, name, "x", 1, count) && check_curve(parser, at, name, table)
                   ? orr_ir_table(parser->ir, table, ORR_TABLE_VALUE, args[0], args[0])
                   : ORR_NO_REF;
    const function *callee = find_function(name);
    if (callee)
        return check_arity(parser, at, name, callee->parameters, callee->arity, count)
                   ? call_function(parser, callee, args, count)
                   : ORR_NO_REF;
    const orr_distribution *distribution = orr_distribution_find(name);
    if (!distribution)
        return complain_unknown(parser, at, "function", name);
    return check_arity(parser, at, name, distribution->parameters, distribution->arity, count)
               ? call_distribution(parser, at, distribution, args, count)
               : ORR_NO_REF;
}

bool orr_takes_table(const char *name) {
    const function *callee = find_function(name);
    return callee && g_str_equal(callee->parameters, "table");
}

orr_ref orr_parser_table_call(orr_parser *parser, const char *at, const char *name, const char *table_name) {
    const orr_expr_scope *scope = parser->scope;
    const orr_table *table = find_table(parser, table_name);
    if (!table)
        return complain_unknown(parser, at, "table", table_name);
    bool empirical = g_str_equal(name, "empirical");
    if (!table->nonnegative || (empirical && table->weight[table->count - 1] == 0))
        return orr_parser_complain(parser, at, "%s(%s) needs every y to be 0 or more%s", name, table_name,
                                   empirical ? ", and one to be above 0" : "");
    size_t count;
    const orr_distribution *distributions = orr_distributions(&count);
    orr_ref unit[] = {orr_ir_constant(parser->ir, 0), orr_ir_constant(parser->ir, 1)};
    if (empirical) {
        orr_ref share = call_distribution(parser, at, &distributions[ORR_UNIFORM], unit, 2);
        return orr_ir_table(parser->ir, table, ORR_TABLE_SAMPLE, share, share);
    }
    if (table->lacks_per)
        return orr_parser_complain(parser, at,
                                   "the rates in table '%s' could count in any unit of time; give the table "
                                   "per: 1h, or whichever unit they count in",
                                   table_name);
    orr_ref now = scope->resolve ? scope->resolve(scope->data, "time") : ORR_NO_REF;
    if (now == ORR_NO_REF)
        return orr_parser_complain(parser, at, "arrivals() needs the time, which cannot be read here");
    orr_ref area = call_distribution(parser, at, &distributions[ORR_EXPONENTIAL], unit + 1, 1);
    return check_curve(parser, at, table_name, table)
               ? orr_ir_table(parser->ir, table, ORR_TABLE_GAP, now, area)
               : ORR_NO_REF;
}
