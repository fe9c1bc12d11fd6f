/* Saying why a plant has no steady start. */

#include "environments/model/plant_part.h"
#include "environments/runtime/run.h"
#include "environments/start/steady/attempt.h"

enum { MOST_NAMED = 8 };
/* A state has run away if it has grown by the first factor, and faster than steadily if past the second. */
static const double RUNAWAY = 1e4, EXPLODED = 1e30;

static void append_listed(GString *text, int *listed, const char *item) {
    if (*listed < MOST_NAMED)
        g_string_append_printf(text, "%s%s", *listed ? ", " : "", item);
    else if (*listed == MOST_NAMED)
        g_string_append(text, " and more");
    ++*listed;
}

/* As opposed to the weight of a slide, or an inner stage of a delay. */
static bool is_declared(const orr_unknown *unknown) {
    return unknown->kind != ORR_UNKNOWN_CONTINUOUS ||
           (unknown->cell != ORR_NO_INDEX && unknown->pade % ORR_DELAY_STAGES == 0);
}

static const orr_unknown *describe_loop(const orr_attempt *t, GString *text) {
    const orr_equations *eq = t->s.eq;
    const orr_unknown *first = NULL;
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    int listed = 0;
    g_string_append(text, "the rest point of ");
    for (uint32_t k = 0; k < eq->count - eq->stages; k++) { /* the states, in written order, come first */
        uint32_t i = eq->stages + (k + eq->states - eq->stages) % (eq->count - eq->stages);
        if (t->blamed[i] && is_declared(&eq->unknowns.at[i]) &&
            g_hash_table_add(named, (char *)eq->unknowns.at[i].owner))
            append_listed(text, &listed, eq->unknowns.at[i].owner);
        first = first || !t->blamed[i] ? first : &eq->unknowns.at[i];
    }
    g_string_append(text, " is unstable; ");
    return first;
}

typedef struct {
    uint32_t unknown;
    double rate, badness; /* the second is relative to the state's size, and infinite for NaN */
} motion;

static int worst_first(const void *a, const void *b) {
    double p = ((const motion *)a)->badness, q = ((const motion *)b)->badness;
    return (p < q) - (p > q);
}

/* The states that swing or move, worst first; or only those that the short cut saw grow without end. */
static GArray *find_motions(const orr_attempt *t, bool only_runaways) {
    GArray *motions = g_array_new(false, false, sizeof(motion));
    for (uint32_t i = t->s.eq->states; i < t->s.eq->count; i++) {
        orr_track seen = t->tracks[i];
        double reach = fmax(fabs(seen.lo), fabs(seen.hi)), end = fabs(t->end.slots[i]);
        /* A steady drift is clearest at the end of the short cut, when the transient is over. */
        double rate =
            (only_runaways && end < EXPLODED ? t->end.rates[i] : t->plain.at.rates[i]) / t->s.eq->dt;
        bool moves = only_runaways ? end > RUNAWAY * reach && rate != 0
                     : t->swings   ? t->tracks[i].turns > 0
                                   : rate != 0;
        motion found = {i, rate, fmin((t->swings ? seen.hi - seen.lo : fabs(rate)) / reach, INFINITY)};
        if ((moves || !isfinite(rate)) && is_declared(&t->s.eq->unknowns.at[i]))
            g_array_append_val(motions, found);
    }
    g_array_sort(motions, worst_first);
    return motions;
}

static const orr_unknown *describe_motion(const orr_attempt *t, bool only_runaways, GString *text) {
    g_autoptr(GArray) motions = find_motions(t, only_runaways);
    const orr_unknown *unknowns = t->s.eq->unknowns.at;
    int listed = 0;
    for (unsigned i = 0; i < motions->len; i++) {
        motion each = g_array_index(motions, motion, i);
        orr_track seen = t->tracks[each.unknown];
        const char *name = unknowns[each.unknown].name;
        g_autofree char *item =
            t->swings ? g_strdup_printf("%s swings between %.4g and %.4g", name, seen.lo, seen.hi)
            : isnan(each.rate)
                ? g_strdup_printf("%s has no rate at %.4g", name, t->plain.at.slots[each.unknown])
                : g_strdup_printf("%s changes by %.3g per second", name, each.rate);
        append_listed(text, &listed, item);
    }
    return motions->len ? &unknowns[g_array_index(motions, motion, 0).unknown] : NULL;
}

static const char *advice_for(const orr_attempt *t) {
    const orr_graph *graph = t->s.eq->graph;
    bool is_stuck = t->heading.kind == ORR_HEADING_UNKNOWN && !t->swings && t->plain.stepper.curves.length;
    if (t->plain.stepper.fault ? t->plain.stepper.fault != ORR_FAULT_TOO_FAST : is_stuck)
        return "its rate is not finite or chatters, so it cannot be integrated";
    if (t->how == ORR_SETTLE_BY_STEPPING && orr_is_heading_for_rest(t) && !t->swings)
        return "that is too slow to settle step by step; use `init: steady`";
    for (uint32_t i = 0; graph && i < graph->states.length; i++)
        if (t->swings && t->tracks[t->s.eq->states + i].turns &&
            strcmp(graph->operators.at[graph->states.at[i].owner].type, "stiction") == 0)
            return "if the valve's friction makes it hunt, give the `stiction` `free_start: true`; or retune "
                   "it, or use `init: {burn_in: TIME}`";
    if (!t->stability.is_stable)
        return "retune it, or use `init: {unstable: allow}`, `init: none` or `init: {burn_in: TIME}`";
    return "retune or balance it, or use `init: none` or `init: {burn_in: TIME}`";
}

static bool refuse_unknowns(const orr_attempt *t, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    orr_place place = ORR_NOWHERE;
    uint32_t count = 0;
    ORR_EACH(unknown, &t->s.eq->unknowns) {
        if (!unknown->is_implicit)
            continue;
        place = count ? place : unknown->place;
        orr_unknowns_name(names, count++, unknown->name);
    }
    g_autofree char *message = orr_unknowns_explain(&t->plain.stepper, names->str, count, 0);
    return orr_error_add(error, ORR_ERROR_UNSTEADY, place, "while the plant settles, %s", message);
}

bool orr_attempt_refuse(orr_attempt *t, GError **error) {
    if (t->plain.stepper.fault >= ORR_FAULT_NO_SOLUTION)
        return refuse_unknowns(t, error);
    g_autoptr(GString) text = g_string_new("the plant has no steady start: ");
    const orr_unknown *culprit = t->stability.is_stable ? NULL : describe_loop(t, text);
    orr_evaluate(&t->s, &t->plain.at, false);
    const orr_unknown *moving = t->heading.kind == ORR_HEADING_AWAY ? describe_motion(t, true, text) : NULL;
    moving = moving ? moving : describe_motion(t, false, text);
    culprit = culprit ? culprit : moving;
    if (!culprit) {
        culprit = &t->s.eq->unknowns.at[t->s.eq->count - 1];
        g_string_append_printf(text, "%s does not come to rest; ", culprit->owner);
    }
    return orr_error_add(error, ORR_ERROR_UNSTEADY, culprit->place, "%s%s%s", text->str, moving ? "; " : "",
                         advice_for(t));
}

/* A continuous variable that is held at its `initial`, and would else be in a feedback loop with the
 * operator; or NULL. */
static const orr_symbol *find_held(const orr_model *model, const char *owner) {
    g_autoptr(orr_equations) eq = orr_equations_new(model, &(orr_equations_request){0});
    size_t count = 0;
    const orr_continuous_variable *variables = orr_continuous_variables(model, &count);
    for (uint32_t i = 0; i < eq->stages; i++)
        for (uint32_t k = eq->continuous; g_str_equal(eq->unknowns.at[i].owner, owner) && k < eq->count;
             k++) {
            const orr_continuous_variable *variable = &variables[eq->unknowns.at[k].index];
            if (eq->loops.of[k] == eq->loops.of[i] && variable->kind == ORR_VARIABLE_INTEGRATED &&
                !variable->guessed)
                return variable->symbol;
        }
    return NULL;
}

static bool refuse_fault(const orr_model *model, const orr_graph_fault *fault, GError **error) {
    const orr_graph_operator *owner = &model->plant->graph->operators.at[fault->owner];
    const orr_symbol *held = find_held(model, owner->name);
    if (!held)
        return orr_error_add(error, ORR_ERROR_UNSTEADY, owner->place,
                             "the plant has no steady start: '%s' %s", owner->name, fault->meaning);
    return orr_error_add(
        error, ORR_ERROR_UNSTEADY, orr_spec_place(held->spec),
        "the plant has no steady start: '%s' is held at its `initial` while the plant settles, "
        "so '%s' cannot bring it to its setpoint; give it a `guess` instead to start at rest, "
        "or use `init: none` to start from that value",
        held->name, owner->name);
}

void orr_attempt_check_faults(const orr_attempt *t, GError **error) {
    const orr_equations *eq = t->s.eq;
    if (!eq->faults)
        return;
    g_autofree double *found = g_new(double, eq->graph->faults.length);
    orr_program_run(eq->faults, &(orr_inputs){{t->end.slots}}, found);
    for (uint32_t i = 0; i < eq->graph->faults.length && !orr_error_is_full(*error); i++)
        if (found[i] != 0)
            refuse_fault(t->s.run->model, &eq->graph->faults.at[i], error);
}
