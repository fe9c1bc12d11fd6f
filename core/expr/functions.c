/* What an expression can call: the table of functions, distributions, and the scenario's tables. */
#include "core/expr/calls.h"
#include <orrery/describe.h>
#include <string.h>

enum { MANY = 0 };

/* OP(name, parameters, arity, op, summary) is one op.
 * FORMULA(name, parameters, arity, definition, summary) calls its arguments x, y and z.
 * REDUCER(name, reducer, summary) takes MANY, or one argument with [*] in it.
 * SPECIAL(name, parameters, arity, translate, summary) has a function that reads its arguments. */
#define FUNCTIONS(OP, FORMULA, REDUCER, SPECIAL)                                                             \
    OP("if", "c, a, b", 3, SELECT, "a where c holds, else b; only the branch taken draws")                   \
    SPECIAL("choose", "i, a, b, ...", MANY, call_choose, "the value at position i, counting from 0")         \
    REDUCER("min", MIN, "the least; NaN if any is")                                                          \
    REDUCER("max", MAX, "the greatest; NaN if any is")                                                       \
    REDUCER("sum", SUM, "the total")                                                                         \
    REDUCER("mean", MEAN, "the average")                                                                     \
    REDUCER("argmin", ARGMIN, "the position of the first that is least")                                     \
    REDUCER("argmax", ARGMAX, "the position of the first that is greatest")                                  \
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
    SPECIAL("truncated", "draw, low, high", 3, orr_call_truncated,                                           \
            "a distribution's draw, given that it lies in that range")                                       \
    SPECIAL("empirical", "table", 1, orr_call_empirical,                                                     \
            "draws one of the table's x, with its y as the weight")                                          \
    SPECIAL("arrivals", "table, factor", 2, orr_call_arrivals,                                               \
            "draws the wait for the next arrival, at the rate y times any factor")

typedef struct {
    const char *name, *parameters;
    unsigned arity;
    orr_op op;
    const char *definition;
    bool reduces;
    orr_reducer reducer;
    orr_ref (*translate)(orr_call *call);
} function;

static orr_ref call_choose(orr_call *call) {
    orr_ir *ir = call->translator->ir;
    g_autofree orr_ref *args = orr_call_arguments(call);
    if (!orr_call_takes(call, "i, a, b, ...", MANY))
        return ORR_NO_REF;
    return orr_ir_choose(
        ir, orr_ir_select(ir, orr_translator_use_guard(call->translator), args[0], orr_ir_constant(ir, 0)),
        args + 1, call->count - 1);
}

#define OP_ROW(name, parameters, arity, op, summary) {name, parameters, arity, ORR_OP_##op},
#define FORMULA_ROW(name, parameters, arity, definition, summary) {name, parameters, arity, 0, definition},
#define REDUCER_ROW(name, how, summary)                                                                      \
    {name, "a, b, ...", MANY, .reduces = true, .reducer = ORR_REDUCE_##how},
#define SPECIAL_ROW(name, parameters, arity, how, summary) {name, parameters, arity, .translate = (how)},
static const function functions[] = {FUNCTIONS(OP_ROW, FORMULA_ROW, REDUCER_ROW, SPECIAL_ROW)};

#define KEY(name, parameters, arity, how, summary)                                                           \
    {name, ORR_SHAPE_EXPRESSION, name "(" parameters "): " summary},
#define REDUCER_KEY(name, how, summary) KEY(name, "a, b, ...", MANY, how, summary "; also " name "(x[*])")

const orr_key *orr_function_keys(void) {
    static const orr_key keys[] = {FUNCTIONS(KEY, KEY, REDUCER_KEY, KEY){NULL}};
    return keys;
}

static const function *find_function(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (*functions[i].name == *name && g_str_equal(functions[i].name, name))
            return &functions[i];
    return NULL;
}

bool orr_scope_can_call(const orr_expr_scope *scope, const char *name) {
    return find_function(name) || orr_distribution_find(name) || orr_scope_table(scope, name) ||
           (scope->can_call && scope->can_call(scope->data, name));
}

static orr_ref resolve_argument(void *args, const char *name) {
    return name[0] >= 'x' && name[0] <= 'z' && !name[1] ? ((const orr_ref *)args)[name[0] - 'x'] : ORR_NO_REF;
}

static orr_ref call_function(orr_call *call, const function *callee, const orr_ref *args) {
    orr_ir *ir = call->translator->ir;
    if (callee->definition)
        return orr_expr_parse(&(orr_expr_scope){ir, (void *)args, resolve_argument}, callee->definition,
                              ORR_NOWHERE, NULL);
    return orr_ir_apply(ir, callee->op, args);
}

orr_ref orr_call_complain_unknown(orr_call *call, const char *noun, const char *name) {
    const orr_expr_scope *scope = call->translator->scope;
    orr_nearest nearest = {name};
    size_t count;
    const orr_distribution *distributions = orr_distributions(&count);
    for (size_t i = 0; i < count; i++)
        orr_nearest_offer(&nearest, distributions[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        orr_nearest_offer(&nearest, functions[i].name);
    if (scope->offer)
        scope->offer(scope->data, &nearest);
    if (nearest.best && g_str_equal(nearest.best, name))
        return orr_call_fail(call, "'%s' is not a %s", name, noun);
    g_autofree char *hint = orr_nearest_hint(&nearest);
    return orr_call_fail(call, "unknown %s '%s'%s", noun, name, hint);
}

orr_ref orr_call_builtin(orr_call *call) {
    const function *callee = find_function(call->name);
    const orr_table *table = orr_scope_table(call->translator->scope, call->name);
    /* A table may be called `arrivals`, and arrivals(arrivals) then draws from it. */
    g_autofree char *first =
        table && callee && callee->translate && call->count ? orr_call_spelling(call, 0) : NULL;
    if (table && !(first && orr_scope_table(call->translator->scope, first)))
        return orr_call_look_up(call, table);
    if (callee && callee->translate)
        return callee->translate(call);
    if (callee && callee->reduces)
        return orr_call_takes(call, callee->parameters, MANY) ? orr_translate_reduction(call, callee->reducer)
                                                              : ORR_NO_REF;
    g_autofree orr_ref *args = orr_call_arguments(call);
    if (callee)
        return orr_call_takes(call, callee->parameters, callee->arity) ? call_function(call, callee, args)
                                                                       : ORR_NO_REF;
    const orr_distribution *distribution = orr_distribution_find(call->name);
    if (!distribution)
        return orr_call_complain_unknown(call, "function", call->name);
    return orr_call_takes(call, distribution->parameters, distribution->arity)
               ? orr_call_draw(call, distribution, args, call->count)
               : ORR_NO_REF;
}
