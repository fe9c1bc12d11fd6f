/* Saying why a part has no steady start. */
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

/* Lists the states that moved most in the last window; or, if only some grow without end, those. */
static const orr_steady_node *describe_motion(const orr_attempt *t, bool only_runaways, GString *text) {
    orr_settler *s = t->s;
    const orr_steady_node *first = NULL;
    int listed = 0;
    double least = 1e-13;
    for (uint32_t k = 0; k < s->part.end - s->part.states; k++)
        least = fmax(least, 1e-3 * relative_swing(t->ranges[k]));
    for (uint32_t i = s->part.states; i < s->part.end; i++) {
        const orr_steady_node *node = &s->network->nodes.at[i];
        orr_interval seen = t->ranges[i - s->part.states];
        double reach = fmax(fabs(seen.lo), fabs(seen.hi));
        /* A steady drift is clearest at the end of the short cut, when the transient is over. */
        double *at = only_runaways && fabs(s->rest[i]) < 1e30 ? s->rest : s->stepped.slots;
        double rate = orr_node_linearise(s, i, at) / (node->turn.period * s->network->dt);
        bool moved = relative_swing(seen) > least || !isfinite(rate);
        if (only_runaways ? !(fabs(s->rest[i]) > 1e4 * reach) && isfinite(rate) : !moved)
            continue;
        g_autofree char *item =
            t->lively ? g_strdup_printf("%s swings between %.4g and %.4g", node->name, seen.lo, seen.hi)
                      : g_strdup_printf("%s changes by %.3g per second", node->name, rate);
        append_listed(text, &listed, item);
        first = first ? first : node;
    }
    return first;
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
