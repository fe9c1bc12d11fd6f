/* Evaluates and solves a plant's equations for WIDTH runs at once, a run to a lane. A lane's bits do not
 * depend on the width. Whatever is out of the ordinary in a lane is left to its run's own evaluator. */
#include "environments/linear/evaluator.h"

#include "core/vector.h"

#pragma GCC diagnostic ignored "-Wshadow" /* the macros of vector.h nest */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical" /* tests are masks at any width */
#endif

#if WIDTH > 1
#include "core/engine/program_lanes.inc.h"
#endif

#define ELEMENT VECTOR
#define TIMES(a, b) ((a) * (b))
#define LESS(a, b) ((a) - (b))
#define INVERSE(a) (1 / (a))
#define PUT(place, a) ((place) = (a))
#include "core/elimination.inc.h"

#define ZERO SPLAT(0.0)

#define NOT(test) ((test) == 0)
#define ALL_IF(holds) (SPLAT((holds) ? 1.0 : 0.0) != 0)
#define SET(place, wanted, value) ((place) = PICK(wanted, value, place))
#define SET_TEST(place, wanted, test) ((place) = ((wanted) & (test)) | (NOT(wanted) & (place)))
#define EACH_LANE(lane, wanted)                                                                              \
    for (int lane = 0; lane < WIDTH; lane++)                                                                 \
        if (AT(wanted, lane))

/* The macros of vector.h may work out an operand more than once. */
static inline VECTOR size_of(VECTOR x) {
    return CALL1(fabs, x);
}

static inline VECTOR lower(VECTOR x, VECTOR y) {
    return LOWER(x, y);
}

static inline VECTOR higher(VECTOR x, VECTOR y) {
    return HIGHER(x, y);
}

/* As an orr_operating_point. */
typedef struct {
    VECTOR *slots, *rates, *slopes;
} lane_point;

typedef struct {
    const orr_equations *eq;
    orr_evaluator *of[WIDTH];
    VECTOR *scale;  /* by unknown; it stands in for the evaluators' own */
    VECTOR *matrix; /* to be factored, laid out like the Jacobian */
    VECTOR *factors, *ranked, *registers, *outputs;
    MASK pivoted;              /* where the factors are the evaluator's */
    orr_operating_point alone; /* one lane of a point */
    double *lone_scale;
    GPtrArray *memory;
} lanes;

/* Zeroes, which last as long as the lanes. */
#define LANES_NEW(self, type, count) ((type *)lanes_alloc(self, count, sizeof(type)))
static void *lanes_alloc(lanes *self, size_t count, size_t size) {
    void *memory = g_aligned_alloc0(count + 1, size, sizeof(VECTOR));
    g_ptr_array_add(self->memory, memory);
    return memory;
}

static lane_point lane_point_new(lanes *self) {
    VECTOR *block = LANES_NEW(self, VECTOR, orr_operating_point_length(self->eq));
    return (lane_point){block, block + self->eq->slot_count, block + self->eq->slot_count + self->eq->count};
}

/* For lanes whose equations are set. Set the evaluators of those in use afterwards. */
static void lanes_init(lanes *self) {
    const orr_equations *eq = self->eq;
    self->memory = g_ptr_array_new_with_free_func(g_aligned_free);
    self->scale = LANES_NEW(self, VECTOR, eq->count);
    self->matrix = LANES_NEW(self, VECTOR, eq->jacobian.length);
    self->factors = LANES_NEW(self, VECTOR, eq->order ? eq->order->starts[eq->count] : 0);
    self->ranked = LANES_NEW(self, VECTOR, eq->count);
    self->registers = LANES_NEW(self, VECTOR, eq->registers);
    self->outputs = LANES_NEW(self, VECTOR, eq->widest);
    self->lone_scale = LANES_NEW(self, double, eq->count);
    self->alone = orr_operating_point_new(eq, NULL);
}

static void lanes_clear(lanes *self) {
    orr_operating_point_clear(&self->alone);
    g_ptr_array_unref(self->memory);
}

static inline void get_lane(double *to, const VECTOR *from, int lane, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = ((const double *)from)[i * WIDTH + lane];
}

static inline void put_lane(VECTOR *to, int lane, const double *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((double *)to)[i * WIDTH + lane] = from[i];
}

#if WIDTH > 1
/* Gives the lanes in which all came out finite. */
static MASK evaluate_together(const lanes *self, const lane_point *at, bool with_slopes) {
    const orr_equations *eq = self->eq;
    VECTOR *spaces[ORR_ALL_SPACES] = {at->slots, [ORR_SPACE_REGISTER] = self->registers, self->outputs};
    VECTOR sum = ZERO;
    bool has_run = !eq->has_c_code && !eq->has_implicit;
    for (uint32_t i = 0; has_run && i < eq->continuous; i++) {
        const orr_unknown *unknown = &eq->unknowns.at[i];
        has_run = run_in_lanes(unknown->program, spaces);
        sum += size_of((i < eq->stages ? at->slots : at->rates)[i] = self->outputs[0]);
        for (uint32_t k = 0; k < unknown->row.count; k++)
            sum += size_of(at->slopes[unknown->row.first + k] = self->outputs[k + 1]);
    }
    for (int entry = 0; has_run && eq->continuous < eq->count && entry <= with_slopes; entry++) {
        VECTOR *outputs = spaces[ORR_SPACE_OUTPUT] =
            entry ? at->slopes + eq->unknowns.at[eq->continuous].row.first : at->rates + eq->continuous;
        has_run = run_in_lanes(eq->entries[entry], spaces);
        for (uint32_t k = 0; k < eq->entries[entry]->outputs; k++)
            sum += size_of(outputs[k]);
    }
    return ALL_IF(has_run) & IS_FINITE(sum);
}
#else
#define evaluate_together(self, at, with_slopes) false
#endif

/* As orr_evaluate(). It may spoil the lanes that are not wanted. */
static MASK lanes_evaluate(lanes *self, const lane_point *at, MASK wanted, bool with_slopes) {
    const orr_equations *eq = self->eq;
    MASK is_done = ANY(wanted) ? evaluate_together(self, at, with_slopes) : wanted, is_finite = wanted;
    EACH_LANE(lane, wanted) {
        orr_evaluator *own = self->of[lane];
        if (AT(is_done, lane)) {
            own->evaluations++;
            continue;
        }
        get_lane(self->alone.slots, at->slots, lane, eq->slot_count);
        double *own_scale = own->scale;
        get_lane(own->scale = self->lone_scale, self->scale, lane, eq->count);
        AT(is_finite, lane) = -orr_evaluate(own, &self->alone, with_slopes);
        own->scale = own_scale;
        put_lane(at->slots, lane, self->alone.slots, orr_operating_point_length(eq));
    }
    return is_finite;
}

/* Gives the lanes in which a pivot is 0, or has grown enough to cost six digits. No choice of units changes
 * that. */
static MASK factor_together(const lanes *self) {
    const double most_growth = 1e6;
    const orr_equations *eq = self->eq;
    const orr_elimination *order = eq->order;
    memset(self->factors, 0, order->starts[eq->count] * sizeof(VECTOR));
    for (uint32_t k = 0; k < eq->jacobian.length; k++)
        self->factors[order->places[k]] -= self->matrix[k];
    eliminate(order, self->factors, self->ranked);
    MASK is_sound = ALL_IF(true);
    for (uint32_t i = 0; i < eq->count; i++) {
        VECTOR kept = size_of(self->matrix[eq->unknowns.at[i].row.first] *
                              self->factors[order->pivots[order->rank[i]]]);
        is_sound &= (kept > 1 / most_growth) & (kept < INFINITY);
    }
    return NOT(is_sound);
}

/* As orr_evaluator_factor(), of `matrix`. */
static MASK lanes_factor(lanes *self, MASK wanted) {
    self->pivoted = self->eq->order ? wanted & factor_together(self) : wanted;
    EACH_LANE(lane, self->pivoted) {
        get_lane(self->alone.slopes, self->matrix, lane, self->eq->jacobian.length);
        if (!orr_evaluator_factor(self->of[lane], self->alone.slopes))
            AT(wanted, lane) = AT(self->pivoted, lane) = 0;
    }
    return wanted;
}

static void lanes_solve(const lanes *self, VECTOR *x) {
    const orr_elimination *order = self->eq->order;
    if (order && ANY(NOT(self->pivoted))) {
        for (uint32_t i = 0; i < order->size; i++)
            self->ranked[order->rank[i]] = x[i];
        substitute(order, self->factors, self->ranked);
        for (uint32_t i = 0; i < order->size; i++)
            x[i] = PICK(self->pivoted, x[i], self->ranked[order->rank[i]]);
    }
    EACH_LANE(lane, self->pivoted) {
        get_lane(self->alone.slots, x, lane, self->eq->count);
        orr_lu_solve(self->of[lane]->lu, self->alone.slots);
        put_lane(x, lane, self->alone.slots, self->eq->count);
    }
}
