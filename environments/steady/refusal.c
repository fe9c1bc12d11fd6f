/* Saying why a part has no steady start. */
#include "core/operators/digraph.h"
#include "environments/continuous/continuous.h"
#include "environments/plant_part.h"
#include "environments/steady/attempt.h"

enum { MOST_NAMED = 8 };

static void append_listed(GString *text, int *listed, const char *item) {
    if (*listed < MOST_NAMED)
        g_string_append_printf(text, "%s%s", *listed ? ", " : "", item);
    else if (*listed == MOST_NAMED)
        g_string_append(text, " and more");
    ++*listed;
}

static const orr_steady_node *describe_loop(const orr_attempt *t, GString *text) {
    const orr_steady_node *nodes = t->s->network->nodes.at, *member = &nodes[t->stability.unstable_node];
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    int listed = 0;
    g_string_append(text, "the rest point of ");
    for (int taps = 0; taps <= 1; taps++) /* after the states, which are in written order */
        ORR_EACH_NODE(i, t->s->part)
            if (nodes[i].loop == member->loop &&
                (taps ? nodes[i].kind == ORR_NODE_TAP : nodes[i].kind >= ORR_NODE_STATE) &&
                g_hash_table_add(named, (char *)nodes[i].owner))
                append_listed(text, &listed, nodes[i].owner);
    g_string_append(text, " is unstable; ");
    return member;
}

static double relative_swing(orr_interval seen) {
    return (seen.hi - seen.lo) / fmax(fabs(seen.lo), fabs(seen.hi));
}

typedef struct {
    uint32_t node;
    double rate, badness; /* the second is relative to the state's size, and infinite for NaN */
} motion;

static int worst_first(const void *a, const void *b) {
    double p = ((const motion *)a)->badness, q = ((const motion *)b)->badness;
    return (p < q) - (p > q);
}

/* The states that are moving, worst first; or, if only some grow without end, those. */
static GArray *find_motions(const orr_attempt *t, bool only_runaways) {
    orr_settler *s = t->s;
    GArray *motions = g_array_new(false, false, sizeof(motion));
    double least = 1e-13;
    for (uint32_t k = 0; k < s->part.end - s->part.states; k++)
        least = fmax(least, 1e-3 * relative_swing(t->ranges[k]));
    for (uint32_t i = s->part.states; i < s->part.end; i++) {
        orr_interval seen = t->ranges[i - s->part.states];
        double reach = fmax(fabs(seen.lo), fabs(seen.hi));
        /* A steady drift is clearest at the end of the short cut, when the transient is over. */
        double *at = only_runaways && fabs(s->rest[i]) < 1e30 ? s->rest : s->stepped.slots;
        double rate = orr_node_linearise(s, i, at) / (s->network->nodes.at[i].turn.period * s->network->dt);
        bool moves = only_runaways ? fabs(s->rest[i]) > 1e4 * reach : relative_swing(seen) > least;
        motion found = {i, rate, fmin(t->lively ? relative_swing(seen) : fabs(rate) / reach, INFINITY)};
        if (!isfinite(rate) || (moves && (t->lively || rate != 0)))
            g_array_append_val(motions, found);
    }
    g_array_sort(motions, worst_first);
    return motions;
}

static const orr_steady_node *describe_motion(const orr_attempt *t, bool only_runaways, GString *text) {
    g_autoptr(GArray) motions = find_motions(t, only_runaways);
    const orr_steady_node *nodes = t->s->network->nodes.at;
    int listed = 0;
    for (unsigned i = 0; i < motions->len; i++) {
        motion each = g_array_index(motions, motion, i);
        orr_interval seen = t->ranges[each.node - t->s->part.states];
        const char *name = nodes[each.node].name;
        g_autofree char *item =
            t->lively ? g_strdup_printf("%s swings between %.4g and %.4g", name, seen.lo, seen.hi)
                      : g_strdup_printf("%s changes by %.3g per second", name, each.rate);
        append_listed(text, &listed, item);
    }
    return motions->len ? &nodes[g_array_index(motions, motion, 0).node] : NULL;
}

static const char *advice_for(const orr_attempt *t) {
    const orr_network *network = t->s->network;
    if (t->stalled)
        return "its rate is not finite or chatters, so it cannot be integrated";
    if (orr_is_certain(t))
        return "that is too slow to settle step by step; use `init: steady`";
    for (uint32_t i = t->s->part.states; i < t->s->part.continuous && t->lively; i++) {
        const orr_graph *graph = network->graph;
        const orr_graph_operator *owner =
            &graph->operators.at[graph->states.at[network->nodes.at[i].index].owner];
        if (t->heading.kind != ORR_HEADING_AWAY && strcmp(owner->type, "stiction") == 0)
            return "if the valve's friction makes it hunt, give the `stiction` `free_start: true`; or retune "
                   "it, or use `init: {burn_in: TIME}`";
    }
    return "retune or balance it, or use `init: none` or `init: {burn_in: TIME}`";
}

bool orr_attempt_refuse(const orr_attempt *t, GError **error) {
    orr_settler *s = t->s;
    g_autoptr(GString) text = g_string_new("the plant has no steady start: ");
    const orr_steady_node *culprit = NULL;
    if (!t->stalled && t->heading.kind == ORR_HEADING_REST && !orr_is_heading_for_rest(t))
        culprit = describe_loop(t, text);
    orr_part_refresh(s, &s->stepped);
    const orr_steady_node *moving =
        t->heading.kind == ORR_HEADING_AWAY ? describe_motion(t, true, text) : NULL;
    moving = moving ? moving : describe_motion(t, false, text);
    culprit = culprit ? culprit : moving;
    if (!culprit) {
        culprit = &s->network->nodes.at[s->part.first];
        g_string_append_printf(text, "%s does not come to rest; ", culprit->owner);
    }
    return orr_error_add(error, ORR_ERROR_UNSTEADY, culprit->place, "%s%s%s", text->str, moving ? "; " : "",
                         advice_for(t));
}

/* Operators are numbered after the symbols. */
static void link_reads(orr_digraph *reads, const orr_model *model, uint32_t reader, const orr_ref *refs,
                       size_t count) {
    g_autoptr(GArray) loads = orr_ir_find(model->ir, refs, count, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_symbol *read =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        if (read && read->kind == ORR_SYMBOL_SIGNAL)
            orr_digraph_link(reads, reader,
                             model->symbols.length + model->plant->graph->signals.at[read->index].owner);
        else if (read)
            orr_digraph_link(reads, reader, read->number);
    }
}

/* A continuous variable that is held at its `initial`, in a feedback loop with the operator; or NULL. */
static const orr_symbol *find_held(const orr_model *model, uint32_t owner) {
    size_t count = 0;
    const orr_continuous_variable *variables = orr_continuous_variables(model, &count);
    const orr_plant_part *plant = model->plant;
    g_auto(orr_digraph) reads = orr_digraph_new(model->symbols.length + plant->operators.length);
    for (uint32_t i = 0; i < plant->operators.length; i++)
        link_reads(&reads, model, model->symbols.length + i, plant->operators.at[i].reads.at,
                   plant->operators.at[i].reads.length);
    for (size_t i = 0; i < count; i++)
        link_reads(&reads, model, variables[i].symbol->number, &variables[i].rate,
                   variables[i].rate != ORR_NO_REF);
    g_autofree uint32_t *loop = g_new(uint32_t, reads.count), *order = g_new(uint32_t, reads.count);
    orr_digraph_components(&reads, loop, order);
    for (size_t i = 0; i < count; i++)
        if (!variables[i].guessed && loop[variables[i].symbol->number] == loop[model->symbols.length + owner])
            return variables[i].symbol;
    return NULL;
}

bool orr_fault_refuse(const orr_model *model, const orr_graph_fault *fault, GError **error) {
    const orr_graph_operator *owner = &model->plant->graph->operators.at[fault->owner];
    const orr_symbol *held = find_held(model, fault->owner);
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
