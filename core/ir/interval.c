/* Interval evaluation. It bounds the rounded results, not the exact ones: rounding is monotonic, so the
 * correctly rounded ops need no margin, and only the elementary functions get one. */
#include "core/ir/instruction.h"
#include <float.h>

static const orr_interval anything = {-INFINITY, INFINITY, true}, only_nan = {NAN, NAN, true};

static orr_interval point(double x) {
    return (orr_interval){x, x, isnan(x)};
}

static bool is_point(orr_interval x) {
    return x.lo == x.hi ? !x.nan && !signbit(x.lo) == !signbit(x.hi) : isnan(x.lo);
}

/* A zero that came from a range may have either sign, which a division would show. */
static orr_interval either_zero(orr_interval x) {
    return x.lo == 0 && x.hi == 0 ? (orr_interval){-0.0, 0, x.nan} : x;
}

static bool holds(orr_interval x, double value) {
    return x.lo <= value && value <= x.hi;
}

static bool unbounded(orr_interval x) {
    return isinf(x.lo) || isinf(x.hi);
}

static orr_interval hull(orr_interval a, orr_interval b) {
    return (orr_interval){a.lo < b.lo || isnan(b.lo) ? a.lo : b.lo, a.hi > b.hi || isnan(b.hi) ? a.hi : b.hi,
                          a.nan || b.nan};
}

/* An end that is NaN, such as inf - inf, could have been anything. */
static orr_interval between(double lo, double hi, bool nan) {
    return isnan(lo) || isnan(hi) ? anything : (orr_interval){MIN(lo, hi), MAX(lo, hi), nan};
}

static orr_interval truth(bool always, bool sometimes) {
    return (orr_interval){always, sometimes, false};
}

/* Allows for a function that is within one unit in the last place, and so not quite monotonic. */
static orr_interval widened(orr_interval x) {
    return (orr_interval){x.lo * (x.lo > 0 ? 1 - 4 * DBL_EPSILON : 1 + 4 * DBL_EPSILON),
                          x.hi * (x.hi > 0 ? 1 + 4 * DBL_EPSILON : 1 - 4 * DBL_EPSILON), x.nan};
}

static orr_interval magnitude(orr_interval x) {
    orr_interval ends = between(fabs(x.lo), fabs(x.hi), x.nan);
    return (orr_interval){holds(x, 0) ? 0 : ends.lo, ends.hi, x.nan};
}

/* For an op that is monotonic from `lo` to `hi`, and NaN elsewhere. */
static orr_interval monotonic(orr_op op, orr_interval x, double lo, double hi) {
    if (x.hi < lo || x.lo > hi)
        return only_nan;
    orr_interval y = between(orr_op_apply(op, MAX(x.lo, lo), 0, 0), orr_op_apply(op, MIN(x.hi, hi), 0, 0),
                             x.nan || x.lo < lo || x.hi > hi);
    return op >= ORR_OP_EXP ? widened(y) : y;
}

/* For an op that is monotonic in each operand. */
static orr_interval corners(orr_op op, orr_interval a, orr_interval b) {
    return hull(between(orr_op_apply(op, a.lo, b.lo, 0), orr_op_apply(op, a.lo, b.hi, 0), a.nan),
                between(orr_op_apply(op, a.hi, b.lo, 0), orr_op_apply(op, a.hi, b.hi, 0), b.nan));
}

static orr_interval product(orr_interval a, orr_interval b) {
    orr_interval y = hull(between(a.lo * b.lo, a.lo * b.hi, a.nan), between(a.hi * b.lo, a.hi * b.hi, b.nan));
    y.nan |= (unbounded(a) && holds(b, 0)) || (unbounded(b) && holds(a, 0));
    return y;
}

/* Whether x may hold `phase` plus a multiple of `period`. */
static bool passes(orr_interval x, double phase, double period) {
    double slack = 8 * DBL_EPSILON * (1 + MAX(fabs(x.lo), fabs(x.hi)));
    return ceil((x.lo - slack - phase) / period) <= (x.hi + slack - phase) / period;
}

static orr_interval wave(orr_op op, orr_interval x, double crest) {
    orr_interval y = monotonic(op, x, -INFINITY, INFINITY);
    y.lo = passes(x, crest + M_PI, 2 * M_PI) ? -1 : MAX(y.lo, -1);
    y.hi = passes(x, crest, 2 * M_PI) ? 1 : MIN(y.hi, 1);
    return y;
}

static orr_interval power(orr_interval base, orr_interval exponent) {
    if (base.nan || exponent.nan)
        return anything;
    if (base.lo > 0)
        return widened(corners(ORR_OP_POW, base, exponent));
    if (!is_point(exponent) || isinf(base.lo))
        return base.lo == 0 && exponent.lo >= 0 ? widened(corners(ORR_OP_POW, magnitude(base), exponent))
                                                : anything;
    orr_interval y = corners(ORR_OP_POW, magnitude(base), exponent);
    if (exponent.lo != floor(exponent.lo))
        y.nan = base.lo < 0;
    else if (fabs(fmod(exponent.lo, 2)) == 1)
        y = exponent.lo < 0 && base.hi >= 0 ? anything : corners(ORR_OP_POW, base, exponent);
    return widened(y);
}

static orr_interval angle(orr_interval y, orr_interval x) {
    if (x.lo <= 0 && holds(y, 0))
        return widened((orr_interval){-M_PI, M_PI, x.nan || y.nan});
    return widened(corners(ORR_OP_ATAN2, y, x));
}

static orr_interval bound_logic(orr_op op, orr_interval a, orr_interval b) {
    bool numbers = !a.nan && !b.nan;
    bool same = numbers && a.lo == b.hi && a.hi == b.lo, overlap = a.lo <= b.hi && b.lo <= a.hi;
    switch (op) {
    case ORR_OP_LT:
        return truth(numbers && a.hi < b.lo, a.lo < b.hi);
    case ORR_OP_LE:
        return truth(numbers && a.hi <= b.lo, a.lo <= b.hi);
    case ORR_OP_EQ:
        return truth(same, overlap);
    case ORR_OP_NE:
        return truth(!overlap, !same);
    case ORR_OP_ISNAN:
        return truth(isnan(a.lo), a.nan);
    case ORR_OP_AND:
        return truth(a.lo && b.lo, a.hi && b.hi);
    case ORR_OP_OR:
        return truth(a.lo || b.lo, a.hi || b.hi);
    default:
        return truth(!a.hi, !a.lo);
    }
}

static orr_interval bound_arithmetic(orr_op op, orr_interval a, orr_interval b, bool same_operand) {
    bool nan = a.nan || b.nan;
    if (isnan(a.lo) || isnan(b.lo))
        return op == ORR_OP_POW ? anything : only_nan;
    switch (op) {
    case ORR_OP_ADD:
        return between(a.lo + b.lo, a.hi + b.hi, nan || isnan(a.lo + b.hi) || isnan(a.hi + b.lo));
    case ORR_OP_SUB:
        return between(a.lo - b.hi, a.hi - b.lo, nan || isnan(a.lo - b.lo) || isnan(a.hi - b.hi));
    case ORR_OP_MUL:
        return same_operand ? product(magnitude(a), magnitude(a)) : product(a, b);
    case ORR_OP_DIV:
        return holds(b, 0) ? anything : corners(op, a, b);
    case ORR_OP_MIN:
        return (orr_interval){MIN(a.lo, b.lo), MIN(a.hi, b.hi), nan};
    case ORR_OP_MAX:
        return (orr_interval){MAX(a.lo, b.lo), MAX(a.hi, b.hi), nan};
    case ORR_OP_ABS:
        return magnitude(a);
    case ORR_OP_COSH:
        return monotonic(op, magnitude(a), 0, INFINITY);
    case ORR_OP_SQRT:
    case ORR_OP_LOG:
    case ORR_OP_LOG2:
    case ORR_OP_LOG10:
        return monotonic(op, a, 0, INFINITY);
    case ORR_OP_LOG1P:
        return monotonic(op, a, -1, INFINITY);
    case ORR_OP_ASIN:
    case ORR_OP_ACOS:
        return monotonic(op, a, -1, 1);
    case ORR_OP_SIN:
    case ORR_OP_COS:
        return wave(op, a, op == ORR_OP_SIN ? M_PI_2 : 0);
    case ORR_OP_TAN:
        return passes(a, M_PI_2, M_PI) ? anything : monotonic(op, a, -INFINITY, INFINITY);
    case ORR_OP_POW:
        return power(a, b);
    case ORR_OP_ATAN2:
        return angle(a, b);
    default:
        return monotonic(op, a, -INFINITY, INFINITY);
    }
}

typedef struct {
    const double *values[ORR_ALL_SPACES];
    const orr_interval *bounds[ORR_ALL_SPACES];
} spaces;

static inline orr_interval fetch(const spaces *from, orr_operand operand) {
    return from->bounds[operand & 15] ? *ORR_OPERAND_AT(from->bounds, operand)
                                      : point(*ORR_OPERAND_AT(from->values, operand));
}

static orr_interval bound_table(const orr_instruction *at, orr_interval x, orr_interval b) {
    if (is_point(x) && is_point(b))
        return point(orr_table_apply(at->data, at->index, x.lo, b.lo));
    if (at->index > ORR_TABLE_SLOPE)
        return anything;
    double range[2];
    orr_table_range(at->data, at->index, x.lo, x.hi, range);
    return (orr_interval){range[0], range[1], x.nan || unbounded(x)};
}

static orr_interval bound_choice(const orr_instruction *at, const spaces *from, orr_interval index) {
    orr_interval y = only_nan;
    y.nan = !is_point(index) || !(index.lo >= 0 && index.lo < at->count && index.lo == floor(index.lo));
    if (index.lo < at->count)
        for (uint32_t i = (uint32_t)ceil(MAX(index.lo, 0)); i < at->count && i <= index.hi; i++)
            y = hull(y, fetch(from, orr_instruction_list(at)[i]));
    return y;
}

static orr_interval bound_instruction(const orr_instruction *at, const spaces *from) {
    orr_interval a = fetch(from, at->a);
    switch (at->op) {
    case ORR_INSTRUCTION_COPY:
        return a;
    case ORR_OP_DRAW:
        return anything;
    case ORR_OP_CHOOSE:
        return bound_choice(at, from, a);
    case ORR_OP_TABLE:
        return bound_table(at, a, fetch(from, at->b));
    case ORR_OP_SELECT:
        return a.lo == a.hi ? fetch(from, a.lo ? at->b : at->c)
                            : either_zero(hull(fetch(from, at->b), fetch(from, at->c)));
    case ORR_OP_LT ... ORR_OP_NOT:
        return bound_logic(at->op, a, fetch(from, at->b));
    default: {
        orr_interval b = fetch(from, at->b);
        if (is_point(a) && is_point(b))
            return point(orr_op_apply(at->op, a.lo, b.lo, 0));
        return either_zero(bound_arithmetic(at->op, a, b, at->a == at->b));
    }
    }
}

static inline void bound(const orr_program *program, const orr_inputs *inputs,
                         const orr_interval *const bounds[ORR_SPACES], bool rounds, orr_interval *outputs) {
    orr_interval few[ORR_STACK_REGISTERS];
    g_autofree orr_interval *many =
        program->registers > ORR_STACK_REGISTERS ? g_new(orr_interval, program->registers) : NULL;
    spaces from = {.values[ORR_SPACE_CONSTANT] = program->constants,
                   .bounds = {[ORR_SPACE_REGISTER] = many ? many : few, [ORR_SPACE_OUTPUT] = outputs}};
    for (int space = 0; space < ORR_SPACES; space++) {
        from.values[space] = inputs->space[space];
        from.bounds[space] = bounds[space];
    }
    for (const orr_instruction *at = program->code; at->op != ORR_INSTRUCTION_RETURN; at++) {
        orr_interval y = bound_instruction(at, &from);
        if (rounds && at->op == ORR_OP_TABLE && at->index == ORR_TABLE_VALUE) {
            orr_interval x = fetch(&from, at->a);
            double rounding = MAX(orr_table_rounding(at->data, x.lo), orr_table_rounding(at->data, x.hi));
            y = (orr_interval){y.lo - rounding, y.hi + rounding, y.nan};
        }
        bool absorbs = at->op == ORR_OP_ADD || at->op == ORR_OP_SUB ||
                       (at->op >= ORR_OP_EXP && at->op < ORR_OP_CONSTANT);
        *(orr_interval *)ORR_OPERAND_AT(from.bounds, at->to) = rounds && absorbs ? widened(y) : y;
    }
}

void orr_program_bound(const orr_program *program, const orr_inputs *inputs,
                       const orr_interval *const bounds[ORR_SPACES], orr_interval *outputs) {
    bound(program, inputs, bounds, false, outputs);
}

void orr_program_bound_rounding(const orr_program *program, const orr_inputs *inputs,
                                const orr_interval *const bounds[ORR_SPACES], orr_interval *outputs) {
    bound(program, inputs, bounds, true, outputs);
}
