/* Lags, integrators and dead times. */
#include "core/operators/builder.h"

#include <gsl/gsl_statistics_double.h>
#include <orrery/limits.h>

/* The history of a dead time that the scenario changes, unless it has a `max_delay`: the whole run, up to
 * 512 kB. A hand-over's past is not flat, so a short run keeps some more. */
#define SPARE_HISTORY "max(4 * written, clip(span + h, 1024 * h, 65534 * h))"

/* This is the room of a plug flow with no `max_delay`, which thins its parcels rather than lose any. */
enum { DEFAULT_PARCELS = 4096 };

#define GAIN ORR_NUMBER("K", 0, "1", "the gain")
#define TIME_CONSTANT ORR_NEEDED("tau", ORR_KEY_NONNEGATIVE | ORR_KEY_INFINITE, "the time constant")
#define INITIAL ORR_NUMBER("initial", 0, "0", "the output before it starts")
#define DEAD_TIME                                                                                            \
    ORR_NEEDED("theta", ORR_KEY_NONNEGATIVE, "the dead time"),                                               \
        ORR_NUMBER("max_delay", ORR_KEY_POSITIVE | ORR_KEY_FIXED, NULL,                                      \
                   "how much history to keep for a dead time that changes")

static const orr_key lag_keys[] = {
    ORR_PORT_U,
    GAIN,
    TIME_CONSTANT,
    INITIAL,
    ORR_FLAG("same_step", "output the updated state, so that a tau of 0 is a wire"),
    {NULL},
};

/* While settling, a lag is written as its increment, which resolves a creep too slow to change x. */
static void build_lag(orr_builder *b) {
    orr_build_state(b, "x", "initial");
    orr_let(b, "a", "exp(-h / tau)");
    orr_let(b, "moved", b->settling ? "x + (1 - a) * (K * u - x)" : "a * x + (1 - a) * K * u");
    orr_next(b, "x", "moved");
    orr_output(b, "if(same_step, moved, x)");
}

static const orr_key integrator_keys[] = {
    ORR_PORT_U, ORR_NUMBER("k", 0, "1", "the gain, per second"), ORR_LIMITS("-inf", "inf"), INITIAL, {NULL},
};

static void build_integrator(orr_builder *b) {
    orr_build_state(b, "x", "initial");
    orr_next(b, "x", "min(max(x + k * h * u, lo), hi)");
    orr_output(b, "x");
}

static const orr_key ageing_keys[] = {
    ORR_PORTS(ORR_NUMBER("u", 0, "1", "multiplies the rate")),
    ORR_NUMBER("rate", 0, "1", "the growth per second"),
    ORR_LIMITS("-inf", "inf"),
    ORR_NUMBER("initial", 0, "0", "the value when new"),
    ORR_NUMBER("reset", 0, "0", "any change of this makes it new again"),
    {NULL},
};

static void build_ageing(orr_builder *b) {
    orr_build_state(b, "x", "initial");
    orr_build_state(b, "resets", "reset");
    orr_next(b, "resets", "reset");
    orr_let(b, "age", b->settling ? "x" : "if(reset != resets, initial, x)");
    orr_let(b, "older", b->settling ? "x" : "min(max(age + rate * h * u, lo), hi)");
    orr_next(b, "x", "if(abs(older) < inf, older, age)");
    orr_output(b, "age");
}

/* Dead times. */

static bool check_dead_time(orr_diagram *diagram, orr_block *block, GError **error) {
    orr_span theta = orr_block_settings(diagram, block, "theta");
    double max_delay = orr_block_constant(diagram, block, "max_delay");
    if (theta.count && diagram->settings.at[theta.first].value.kind == ORR_VALUE_LIVE && isnan(max_delay))
        return orr_block_error(block, "theta", error, "a dead time that follows a signal needs `max_delay`");
    double steps = fmax(orr_block_constant(diagram, block, "theta"), isinf(max_delay) ? 0 : max_delay) /
                   (block->turn.period * diagram->dt);
    return !(steps > ORR_MAX_DELAY_STEPS - 2) ||
           orr_block_error(block, NULL, error,
                           "its dead time is %g steps, and at most %d are allowed; give it a "
                           "longer `period`",
                           steps, ORR_MAX_DELAY_STEPS - 2);
}

/* Binds `part`, the fraction of a step in `theta`, and `newer` and `older`, the values of `u` just after
 * and just before `theta` ago. `theta` is at most `reach`. Returns whether `part` can be other than 0. */
static bool delay_input(orr_builder *b, const char *reach, const char *initial, bool at_least_a_step) {
    orr_let(b, "steps", "theta / h");
    orr_let(b, "whole", "floor(steps * (1 + 1e-12))");
    orr_ref part = orr_let(b, "part", "if(steps - whole < 1e-12 * steps, 0, steps - whole)");
    orr_let(b, "reach", reach);
    orr_let(b, "newer", "u");
    orr_let(b, "older", "u");
    double value, whole = 1;
    bool fractional = !orr_ir_is_constant(b->ir, part, &value) || value != 0;
    orr_ir_is_constant(b->ir, orr_formula_of(b, "whole"), &whole);
    if (whole == 0 && !fractional)
        return false;
    uint32_t line =
        orr_build_line(b, "u", initial, fractional ? "floor(reach / h * (1 + 1e-12)) + 1" : "whole");
    if (whole > 0)
        orr_bind(b, "newer", orr_build_tap(b, line, "max(whole, 1)"));
    if (!at_least_a_step)
        orr_let(b, "newer", "if(whole < 1, u, newer)");
    if (fractional)
        orr_bind(b, "older", orr_build_tap(b, line, "whole + 1"));
    return fractional;
}

static bool delay_by_theta(orr_builder *b, const char *initial, bool at_least_a_step) {
    orr_graph_parameter *theta = orr_build_parameter(b, "theta");
    bool bounded = !isnan(orr_build_constant(b, "max_delay"));
    if (orr_build_in(b, "theta"))
        return delay_input(b, "theta", initial, false);
    if (at_least_a_step)
        theta->lo = b->h;
    orr_bind(b, "least", orr_ir_constant(b->ir, theta->lo));
    if (theta->frozen) { /* A frozen dead time is a live one. */
        orr_let(b, "theta", "if(theta < max_delay, max(theta, least), max(max_delay, least))");
        return delay_input(b, "max(max_delay, least)", initial, at_least_a_step);
    }
    theta->hi = (ORR_MAX_DELAY_STEPS - 2) * b->h;
    orr_bind(b, "written", orr_ir_constant(b->ir, fmin(theta->value, theta->hi / 4)));
    if (bounded)
        return delay_input(b, "max(theta, max_delay)", initial, at_least_a_step);
    if (b->settling || !orr_build_will_be_set(b, "theta"))
        return delay_input(b, "theta", initial, at_least_a_step);
    double history = 0;
    orr_bind(b, "span", orr_ir_constant(b->ir, b->span));
    orr_ir_is_constant(b->ir, orr_let(b, "history", SPARE_HISTORY), &history);
    if (history < b->span) { /* a longer one would ask for what is forgotten */
        theta->hi = fmax(history, theta->value);
        theta->remedy = "give the operator a longer `max_delay`";
    }
    return delay_input(b, "max(theta, history)", initial, at_least_a_step);
}

#define INTERPOLATED "if(part == 0, newer, newer + part * (older - newer))"

static const orr_key delay_keys[] = {ORR_PORT_U, DEAD_TIME, INITIAL, {NULL}};

static void build_delay(orr_builder *b) {
    delay_by_theta(b, "initial", b->in_cycle);
    orr_output(b, INTERPOLATED);
}

static const orr_key fopdt_keys[] = {ORR_PORT_U, GAIN, TIME_CONSTANT, DEAD_TIME, INITIAL, {NULL}};

/* The older input drives the first `part` of the step, and the newer the rest. */
static void build_fopdt(orr_builder *b) {
    bool fractional = delay_by_theta(b, "0", false);
    orr_build_state(b, "x", "initial");
    orr_let(b, "a", "exp(-h / tau)");
    orr_let(b, "m", "exp(-h * (1 - part) / tau)");
    orr_let(b, "older", "if(part == 0, newer, older)");
    if (b->settling)
        orr_next(b, "x", "x + ((1 - m) * (K * newer - x) + (m - a) * (K * older - x))");
    else
        orr_next(b, "x",
                 fractional ? "a * x + ((1 - m) * K * newer + (m - a) * K * older)"
                            : "a * x + (1 - a) * K * newer");
    orr_output(b, "x");
}

/* Plug flow. */

static const orr_key plug_flow_keys[] = {
    ORR_PORTS(ORR_NEEDED("u", 0, "what enters"), ORR_NUMBER("rate", 0, "1", "the throughput per second")),
    ORR_NEEDED("capacity", ORR_KEY_NONNEGATIVE, "the throughput that it holds"),
    ORR_NUMBER("max_delay", ORR_KEY_POSITIVE | ORR_KEY_INFINITE | ORR_KEY_FIXED, "inf",
               "the longest transit, not counting standstills"),
    INITIAL,
    {NULL},
};

/* A ring with a parcel for each step that had flow. All zeroes is a pipe full of the present output. */
typedef struct {
    double oldest, count, throughput;
    struct parcel {
        double entered_at, value; /* the throughput before it, and what it carries */
    } ring[];
} pipeline;

enum { PIPE_HEADER = sizeof(pipeline) / sizeof(double) };

/* The area that the profile gains or loses without the middle parcel. The edge of a gap must stay. */
static double importance(struct parcel before, struct parcel middle, struct parcel after) {
    if (isnan(before.value) && isnan(middle.value) && isnan(after.value))
        return 0;
    double area = fabs((middle.value - before.value) * (after.entered_at - before.entered_at) -
                       (after.value - before.value) * (middle.entered_at - before.entered_at));
    return isnan(area) ? INFINITY : area;
}

/* Frees a quarter of a full ring or more: of every second parcel, the half that matter least (Visvalingam and
 * Whyatt, 1993). Steps and straight stretches of the profile stay as they were. */
static void thin_out(pipeline *p) {
    enum { CANDIDATES = DEFAULT_PARCELS / 2 - 1 };
#define PARCEL(i) p->ring[((uint32_t)p->oldest + (i)) % DEFAULT_PARCELS]
    double areas[CANDIDATES], ranked[CANDIDATES];
    for (uint32_t i = 0; i < CANDIDATES; i++)
        areas[i] = ranked[i] = importance(PARCEL(2 * i), PARCEL(2 * i + 1), PARCEL(2 * i + 2));
    double median = gsl_stats_select(ranked, 1, CANDIDATES, CANDIDATES / 2);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < DEFAULT_PARCELS - 1; i++)
        if (i % 2 == 0 || areas[i / 2] > median)
            PARCEL(kept++) = PARCEL(i);
    p->count = kept;
#undef PARCEL
}

static void pass_plug(const orr_graph_call *call, const double *arguments, double *result, double *memory) {
    double entering = arguments[0], volume = arguments[1], capacity = arguments[2];
    *result = arguments[3];
    if (!(volume > 0 && volume < INFINITY))
        return;
    pipeline *p = (pipeline *)memory;
    uint32_t size = (call->memory_length - PIPE_HEADER) / 2;
    if (!(p->count >= 1 && p->count < size && p->oldest >= 0 && p->oldest < size)) {
        *p = (pipeline){.count = 1};
        p->ring[0] = (struct parcel){-volume, *result};
    }
    uint32_t oldest = (uint32_t)p->oldest, count = (uint32_t)p->count;
    p->ring[oldest + count - (oldest + count >= size ? size : 0)] = (struct parcel){p->throughput, entering};
    p->throughput += volume;
    double leaving = p->throughput - capacity;
    double gone =
        leaving + MIN(1e-12 * (p->throughput + capacity), 1e-6 * volume); /* allowing for rounding */
    uint32_t second = oldest + 1 == size ? 0 : oldest + 1;
    for (count++; count > 1 && !(count < size && p->ring[second].entered_at > gone); count--) {
        oldest = second;
        second = oldest + 1 == size ? 0 : oldest + 1;
    }
    p->oldest = oldest;
    p->count = count;
    struct parcel first = p->ring[oldest], next = p->ring[second];
    double share = count > 1 ? (leaving - first.entered_at) / (next.entered_at - first.entered_at) : 0;
    *result = share > 0 ? first.value + share * (next.value - first.value) : first.value;
}

static void pass_plug_without_limit(const orr_graph_call *call, const double *arguments, double *result,
                                    double *memory) {
    pipeline *p = (pipeline *)memory;
    if (p->count == DEFAULT_PARCELS - 1 && p->oldest >= 0 && p->oldest < DEFAULT_PARCELS)
        thin_out(p);
    pass_plug(call, arguments, result, memory);
}

/* Parcels are placed by throughput, so they mean the same at any step. A smaller ring takes an even choice.
 */
static void adopt_pipe(const orr_graph_call *call, double *memory, const double *other, uint32_t length) {
    const pipeline *from = (const pipeline *)other;
    pipeline *p = (pipeline *)memory;
    uint32_t old_size = (length - PIPE_HEADER) / 2, size = (call->memory_length - PIPE_HEADER) / 2;
    *p = (pipeline){0};
    if (!(from->count >= 1 && from->count < old_size && from->oldest >= 0 && from->oldest < old_size))
        return;
    uint64_t old_count = (uint32_t)from->count, count = MIN(old_count, size - 1);
    *p = (pipeline){0, (double)count, from->throughput};
    for (uint64_t i = 0; i < count; i++)
        p->ring[i] =
            from->ring[((uint32_t)from->oldest + i * (old_count - 1) / MAX(count - 1, 1)) % old_size];
}

static void build_plug_flow(orr_builder *b) {
    double max_delay = orr_build_constant(b, "max_delay");
    orr_ref x = orr_build_state(b, "x", "initial");
    orr_output(b, "x");
    if (b->settling) { /* at a steady rate it is a dead time, of which the state is one step */
        if (isinf(max_delay))
            orr_bind(b, "max_delay", orr_ir_constant(b->ir, DEFAULT_PARCELS * b->h));
        orr_let(b, "theta",
                "max(if(rate > 0 and capacity / rate < max_delay, capacity / rate, max_delay) - h, 0)");
        delay_input(b, "max_delay", "initial", false);
        orr_next(b, "x", "if(rate > 0, " INTERPOLATED ", x)");
        return;
    }
    orr_ref arguments[] = {orr_formula_of(b, "u"), orr_formula_of(b, "rate * h"),
                           orr_formula_of(b, "capacity"), x};
    uint32_t parcels =
        isinf(max_delay) ? DEFAULT_PARCELS : (uint32_t)ceil(max_delay / b->h * (1 - 1e-12)) + 1;
    uint32_t result = orr_build_call(
        b, (orr_graph_call){"pipe", isinf(max_delay) ? pass_plug_without_limit : pass_plug, NULL, arguments,
                            G_N_ELEMENTS(arguments), 1, PIPE_HEADER + 2 * parcels, true, adopt_pipe});
    orr_build_next(b, x, orr_ir_load(b->ir, ORR_PLANT_SIGNAL, result));
}

const orr_block_type orr_dynamic_types[] = {
    {"first_order", "a first-order lag, which reacts one step later", lag_keys, build_lag},
    {"lag", "another name for first_order", lag_keys, build_lag},
    {"fopdt", "a first-order lag with a dead time", fopdt_keys, build_fopdt, check_dead_time},
    {"integrator", "the integral of the input, within limits", integrator_keys, build_integrator},
    {"ageing", "an integrator that is held while settling, and can be reset", ageing_keys, build_ageing},
    {"delay", "a dead time", delay_keys, build_delay, check_dead_time},
    {"variable_delay", "plug flow through a fixed capacity", plug_flow_keys, build_plug_flow,
     check_dead_time},
    {NULL},
};
