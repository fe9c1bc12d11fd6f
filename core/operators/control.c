/* Controllers and actuators: each reacts in the same step, and remembers what it did. */
#include "core/operators/builder.h"

#define INITIAL ORR_NUMBER("initial", 0, "0", "the output before it starts")
#define SIZE (ORR_KEY_NONNEGATIVE | ORR_KEY_INFINITE)

/* Outputs `y`, and keeps it as the state `last`. */
static void output_and_remember(orr_builder *b, const char *formula) {
    orr_let(b, "y", formula);
    orr_next(b, "last", "y");
    orr_output(b, "y");
}

static const orr_key stiction_keys[] = {
    ORR_PORT_U,
    ORR_NUMBER("fs", SIZE, "0", "static friction: how far the input must pull before the valve moves"),
    ORR_NUMBER("fd", SIZE, "0", "dynamic friction: how far short of the input it stops"),
    ORR_NUMBER("wear", SIZE, "0", "added to fs, and half of it to fd"),
    INITIAL,
    ORR_NUMBER("reset", 0, "0", "any change of this frees it, so that it jumps to its input"),
    ORR_FLAG("free_start", "a steady start leaves it at its input, as if it had no friction"),
    {NULL},
};

static bool stays_zero(orr_builder *b, const char *parameter) {
    return orr_build_constant(b, parameter) == 0 && !orr_build_will_be_set(b, parameter);
}

static void build_stiction(orr_builder *b) {
    orr_build_state(b, "last", "initial");
    if (stays_zero(b, "fs") && stays_zero(b, "fd") && stays_zero(b, "wear") && orr_build_in(b, "fs") &&
        orr_build_in(b, "fd") && orr_build_in(b, "wear")) {
        /* This folds to a plain wire where the input cannot be missing. */
        output_and_remember(b, "if(abs(u) < inf, u, last)");
        return;
    }
    orr_let(b, "fs", b->settling ? "if(free_start, 0, fs + wear)" : "fs + wear");
    if (!stays_zero(b, "reset") || !orr_build_in(b, "reset")) {
        orr_build_state(b, "resets", "reset");
        orr_next(b, "resets", b->settling ? "reset" : "if(abs(u) < inf, reset, resets)");
        if (!b->settling)
            orr_let(b, "fs", "if(reset != resets, 0, fs)");
    }
    orr_let(b, "slip", "min(fd + wear / 2, fs)");
    /* With no friction the first test always holds, so that the valve is a wire at rest too. */
    output_and_remember(b,
                        "if(u - last > if(fs > 0, fs, -inf), u - slip, if(last - u > fs, u + slip, last))");
}

static const orr_key rate_limit_keys[] = {
    ORR_PORT_U,
    ORR_NUMBER("up", SIZE, "inf", "the fastest rise, per second"),
    ORR_NUMBER("down", SIZE, "inf", "the fastest fall, per second"),
    INITIAL,
    {NULL},
};

static void build_rate_limit(orr_builder *b) {
    orr_build_state(b, "last", "initial");
    output_and_remember(b, "min(max(u, last - down * h), last + up * h)");
}

static const orr_key relay_keys[] = {
    ORR_PORT_U,
    ORR_NEEDED("on", 0, "the input at which it switches on: rising if above `off`, else falling"),
    ORR_NEEDED("off", 0, "the input at which it switches off"),
    ORR_NUMBER("high", 0, "1", "the output while on"),
    ORR_NUMBER("low", 0, "0", "the output while off"),
    ORR_FLAG("initial", "whether it starts on"),
    {NULL},
};

static void build_relay(orr_builder *b) {
    orr_build_state(b, "was_on", "initial");
    orr_let(b, "side", "if(on >= off, 1, -1)");
    orr_let(b, "is_on", "side * u >= side * on or (was_on > 0.5 and not (side * u <= side * off))");
    orr_next(b, "was_on", "is_on");
    orr_output(b, "if(is_on, high, low)");
}

static const orr_key pid_keys[] = {
    ORR_PORTS(ORR_NEEDED("pv", 0, "the measurement"), ORR_NEEDED("sp", 0, "the setpoint"),
              ORR_NUMBER("rsp", 0, NULL, "the remote setpoint, used in CAS"),
              ORR_NUMBER("mode", 0, "1", "0 for MAN, 1 for AUTO, 2 for CAS"),
              ORR_NUMBER("man_out", 0, NULL, "the output in MAN; it holds without one"),
              ORR_NUMBER("ff", 0, NULL, "feed-forward, which is added to the output before the limits"),
              ORR_NUMBER("track", 0, NULL, "the output that is really applied, which the integral tracks")),
    ORR_NUMBER("Kc", 0, "1", "the gain"),
    ORR_NUMBER("Ti", ORR_KEY_POSITIVE | ORR_KEY_INFINITE, "inf", "the integral time"),
    ORR_NUMBER("Td", ORR_KEY_NONNEGATIVE, "0", "the derivative time, which acts on pv"),
    ORR_NUMBER("alpha", ORR_KEY_NONNEGATIVE, "0.1", "the derivative's filter, as a share of Td"),
    ORR_NUMBER("Tt", SIZE, "0", "the anti-windup tracking time; 0 means Ti"),
    ORR_LIMITS("0", "100"),
    ORR_NUMBER("bias", 0, "0", "added to the output"),
    ORR_FLAG("direct", "the output rises with pv"),
    ORR_NUMBER("scan", ORR_KEY_NONNEGATIVE | ORR_KEY_FIXED | ORR_KEY_PERIOD, NULL, "its period"),
    ORR_FLAG("may_saturate", "a steady start may leave it at a limit"),
    {NULL},
};

/* Adds the slope of the filtered measurement, which starts at the first reading, to `action`. */
static void add_derivative(orr_builder *b) {
    orr_build_state(b, "filtered", "0");
    orr_build_state(b, "primed", "0");
    orr_let(b, "follows", "1 - exp(-h / (alpha * Td))");
    orr_let(b, "lead", "if(primed > 0.5, pv - filtered, 0)");
    orr_next(b, "filtered", "if(primed > 0.5, filtered + follows * (pv - filtered), pv)");
    orr_next(b, "primed", "abs(pv) < inf");
    orr_let(b, "action", "action - gain * Td * follows / h * lead");
}

/* In MAN, and on the turn when the mode changes, the integral is whatever gives the output in hand. */
static void add_modes(orr_builder *b) {
    orr_build_state(b, "last_mode", "-1");
    orr_let(b, "tracks", "manual or (last_mode > -0.5 and abs(mode - last_mode) > 0.5)");
    orr_next(b, "last_mode", "if(manual or valid, mode, last_mode)");
    orr_let(b, "held", "if(manual and abs(man_out) < inf, min(max(man_out, lo), hi), last)");
    orr_let(b, "base", "if(tracks, held - action, integral)");
}

/* An optional port that nothing drives is a constant NaN. */
static bool is_driven(orr_builder *b, const char *port) {
    double fixed = 0;
    return !orr_ir_is_constant(b->ir, orr_formula_of(b, port), &fixed) || !isnan(fixed);
}

/* Back-calculation from an external signal (external reset). `overridden`
 * is exactly 0 while this controller's output is the one applied, so that it then acts as a plain one. */
static void add_tracking(orr_builder *b) {
    orr_let(b, "overridden", "if(abs(track) < inf, track - limited, 0)");
    orr_let(b, "cut", "cut + overridden");
    /* An idle controller is meant to rest short of its setpoint. The margin allows for a `track` that has
     * settled only to the steady start's tolerance. */
    orr_let(b, "may_saturate", "may_saturate or abs(overridden) > 1e-6 * (abs(limited) + min(hi - lo, 1))");
}

static void build_pid(orr_builder *b) {
    orr_build_state(b, "integral", "0");
    orr_build_state(b, "last", "min(max(bias, lo), hi)");
    orr_let(b, "gain", "if(direct, -Kc, Kc)");
    orr_let(b, "manual", "mode < 0.5");
    orr_let(b, "error", is_driven(b, "rsp") ? "if(mode >= 1.5, rsp, sp) - pv" : "sp - pv");
    orr_let(b, "action", is_driven(b, "ff") ? "bias + gain * error + ff" : "bias + gain * error");
    if (orr_build_constant(b, "Td") != 0 || !orr_build_in(b, "Td"))
        add_derivative(b);
    orr_let(b, "valid", "abs(action) < inf");
    orr_let(b, "held", "last");
    orr_let(b, "base", "integral");
    double fixed = 0;
    if (!orr_ir_is_constant(b->ir, orr_formula_of(b, "mode"), &fixed) || fixed < 0.5)
        add_modes(b);
    orr_let(b, "wanted", "action + base");
    orr_let(b, "limited", "min(max(wanted, lo), hi)");
    /* As a difference of limits, so that its slope is exactly 0 between them. */
    orr_let(b, "cut", b->settling ? "min(max(0, lo - wanted), hi - wanted)" : "limited - wanted");
    if (is_driven(b, "track"))
        add_tracking(b);
    orr_let(b, "tracking", "min(1, h / if(Tt > 0, Tt, Ti))");
    orr_next(b, "integral", "if(manual, base, base + (h * gain / Ti * error + tracking * cut))");
    output_and_remember(b, "if(valid and not manual, limited, held)");
    b->graph->signals.at[b->block->signals.first].may_be_nan =
        orr_build_parameter(b, "lo")->frozen ||
        orr_build_parameter(b, "hi")->frozen; /* A live limit may be NaN. */
    orr_build_fault(
        b,
        "not may_saturate and not manual and abs(cut) > 1e-9 * (abs(action) + abs(base) + abs(gain * pv))"
        " + 1e-15 * min(hi - lo, 1e3)",
        "rests at a limit, short of its setpoint; if that is meant, give it `may_saturate: true`");
}

const orr_block_type orr_control_types[] = {
    {"stiction", "a sticking valve (He and others, 2007)", stiction_keys, build_stiction},
    {"rate_limit", "the input, followed at a limited speed", rate_limit_keys, build_rate_limit},
    {"relay", "an on-off switch with hysteresis", relay_keys, build_relay},
    {"pid", "a PID controller with anti-windup, bumpless modes, feed-forward and tracking", pid_keys,
     build_pid},
    {NULL},
};
