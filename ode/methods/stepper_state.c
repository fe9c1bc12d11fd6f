/* A stepper's declared state, its options and its scratch memory. */
#include "ode/methods/methods.h"

static const orr_layout pointer_layout = {sizeof(void *)};

#define FIELD(member, kind) ORR_FIELD(orr_solver_options, member, orr_##kind##_layout)
const orr_layout orr_solver_options_layout = {
    ORR_RECORD(orr_solver_options, FIELD(method, u32), FIELD(rtol, f64), FIELD(atol, f64), FIELD(step, f64),
               FIELD(max_step, f64), ORR_FIELD_UNSAVED(orr_solver_options, custom, pointer_layout))};
#undef FIELD

static bool is_span(double span) {
    return span >= 0 && span < INFINITY;
}

static bool check_stride(void *state, GError **error) {
    const orr_stride *stride = state;
    return (is_span(stride->natural) && is_span(stride->gsl_step) && is_span(stride->life[0]) &&
            is_span(stride->life[1]) && is_span(stride->opening)) ||
           orr_state_refuse("stride", error);
}

const orr_layout orr_stride_layout = {ORR_RECORD(orr_stride, ORR_FIELD(orr_stride, natural, orr_f64_layout),
                                                 ORR_FIELD(orr_stride, gsl_step, orr_f64_layout),
                                                 ORR_FIELD(orr_stride, opening, orr_f64_layout),
                                                 ORR_FIELD_FIXED(orr_stride, life, orr_f64_layout),
                                                 ORR_FIELD(orr_stride, patience, orr_u8_layout),
                                                 ORR_FIELD(orr_stride, stiff, orr_u8_layout)),
                                      .loaded = check_stride};

static const orr_layout call_layout = {ORR_RECORD(orr_gsl_call, ORR_FIELD(orr_gsl_call, time, orr_f64_layout),
                                                  ORR_FIELD(orr_gsl_call, step, orr_f64_layout),
                                                  ORR_FIELD(orr_gsl_call, limit, orr_f64_layout))};

static const orr_layout scale_layout = {ORR_RECORD(orr_scale, ORR_FIELD(orr_scale, peak, orr_f64_layout),
                                                   ORR_FIELD(orr_scale, floor, orr_f64_layout))};

static void drop_gsl(void *state) {
    g_clear_pointer(&((orr_stepper *)state)->gsl, orr_gsl_free);
}

static void copy_stepper(void *to, const void *from) {
    (void)from;
    drop_gsl(to);
}

static bool check_stepper(void *state, GError **error) {
    const orr_stepper *stepper = state;
    bool sound = isfinite(stepper->cut_at) && stepper->cut_at <= stepper->start &&
                 stepper->start <= stepper->end && stepper->per_time >= 0 && stepper->fault < ORR_FAULTS &&
                 (!stepper->fault || stepper->culprit < stepper->curves.length) &&
                 (!stepper->calls.length || stepper->origin.length == stepper->curves.length);
    sound &= stepper->scales.length == stepper->curves.length;
    ORR_EACH(scale, &stepper->scales)
        sound &= is_span(scale->peak) && is_span(scale->floor);
    ORR_EACH(call, &stepper->calls)
        sound &= isfinite(call->time) && call->step > 0 && call->step < INFINITY && call->limit > call->time;
    return sound || orr_state_refuse("stepper", error);
}

#define FIELD(member, kind) ORR_FIELD(orr_stepper, member, orr_##kind##_layout)
const orr_layout orr_stepper_layout = {
    ORR_RECORD(orr_stepper, FIELD(start, f64), FIELD(end, f64), FIELD(per_time, f64),
               ORR_FIELD_ARRAY(orr_stepper, curves, orr_curve_layout),
               ORR_FIELD_ARRAY(orr_stepper, scales, scale_layout), FIELD(floors_left, u8),
               FIELD(longest, f64), FIELD(stride, stride), FIELD(cut_at, f64), FIELD(contraction, f64),
               FIELD(votes, u8), FIELD(fault, u8), FIELD(culprit, u32), FIELD(crawls, u32),
               FIELD(options, solver_options), ORR_FIELD_ARRAY(orr_stepper, origin, orr_f64_layout),
               ORR_FIELD_ARRAY(orr_stepper, calls, call_layout)),
    .copy = copy_stepper, .clear = drop_gsl, .loaded = check_stepper};
#undef FIELD

void orr_workspace_clear(orr_workspace *work) {
    ORR_EACH(matrix, &work->matrices)
        orr_newton_matrix_clear(matrix);
    ORR_EACH(box, &work->calm_boxes)
        g_free(box->sides);
    void *arrays[] = {work->calm_boxes.at,     work->matrices.at, work->y.at,     work->stages.at,
                      work->knots.at,          work->curves.at,   work->modes.at, work->jacobian.at,
                      work->other_jacobian.at, work->iterates.at, work->beside.at};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    *work = (orr_workspace){0};
}

bool orr_solver_options_check(const orr_solver_options *options, const char **why) {
    *why = NULL;
    if ((unsigned)options->method >= ORR_METHODS)
        *why = "there is no such method";
    else if (options->custom && !(options->custom->name && options->custom->name[0] && options->custom->step))
        *why = "a custom method needs a name and a step type";
    else if (!(options->rtol >= 0 && options->rtol < 1))
        *why = "rtol must be at least 0 and less than 1";
    else if (!(options->atol >= 0 && options->atol < INFINITY))
        *why = "atol must be finite and not negative";
    else if (options->rtol == 0 && options->atol == 0)
        *why = "with an rtol of 0, give an atol";
    else if (!(options->step >= 0 && options->step < INFINITY && options->max_step >= 0))
        *why = "step and max_step must be positive";
    else if (options->max_step && options->step > options->max_step)
        *why = "step must not be longer than max_step";
    return !*why;
}
