/* Regimes and the production plans that move between them, as processes. */
#include "expansion.h"

#include <string.h>

static const char current[] = "plan.regime"; /* This variable holds the number of the regime. */

typedef struct {
    orr_expansion *expansion;
    orr_level *level;
    const orr_spec *regimes, *production;
    orr_spec *known;   /* It maps each regime to its `number` and its `process`. */
    orr_spec *process; /* This carries out the entry in `production`. */
} planner;

static const orr_spec *find_regime(const planner *self, const char *name, orr_place place) {
    const orr_spec *regime = orr_spec_get(self->known, name);
    orr_nearest nearest = {name};
    if (!regime) {
        orr_tree_offer_keys(&nearest, self->regimes);
        orr_tree_unknown(self->expansion->error, place, &nearest, "there is no regime '%s'", name);
    }
    return regime;
}

/* A regime may be called anything, but what is named after it has to be readable in expressions. */
static char *as_name(const char *text) {
    char *name = g_strdup(text);
    for (char *letter = name; *letter; letter++)
        if (!g_ascii_isalnum(*letter) && !(*letter & 0x80))
            *letter = '_';
    return name;
}

/* A value that is not literal becomes a parameter: it is drawn once per run, and a sweep can reach it. */
static char *value_text(orr_level *level, const char *owner, const char *target, const orr_spec *value) {
    if (orr_is_literal(orr_spec_text(value)))
        return g_strdup(orr_spec_text(value));
    g_autofree char *name = g_strconcat(owner, ".", target, NULL);
    if (g_regex_match_simple("\\[\\D|]$", target, G_REGEX_RAW, 0)) /* It is no element of an array. */
        g_strdelimit(name, "[]", '_');
    orr_tree_put_copy(orr_spec_map(level->spec, "parameters"), name, value);
    return orr_level_full_name(level, name);
}

/* Where a target gets its first value. */
typedef struct {
    const orr_declared_name *found; /* NULL if it is unknown, which is reported when the regime is compiled */
    const char *key;                /* An operator has the value under this key. */
    const char *subscripts;         /* These name one element, if it is an array. */
} origin;

static origin origin_of(const planner *self, const char *target) {
    orr_level *level = self->level;
    const orr_declared_name *found = orr_level_resolve(self->expansion, &level, &target);
    const char *dot = strrchr(target, '.'), *open = found ? NULL : strchr(dot ?: target, '[');
    g_autofree char *stem = open ? g_strndup(target, (size_t)(open - target)) : NULL;
    const orr_declared_name *array = stem ? orr_level_find(self->expansion->declared, level, stem) : NULL;
    if (array && orr_is_array(array->node))
        return (origin){array, "value", open};
    if (found || !dot)
        return (origin){found, "value"};
    g_autofree char *block = g_strndup(target, (size_t)(dot - target));
    return (origin){orr_level_find(self->expansion->declared, level, block), dot + 1};
}

/* What was set from outside for the target, under whichever of its names; or NULL. */
static const orr_spec *setting_at(origin at) {
    if (!at.found || orr_was_set(at.found->level->spec))
        return NULL;
    const orr_spec *node = at.found->node;
    if (at.found->kind == ORR_DECLARED_OPERATOR)
        node = orr_spec_get(node, at.key);
    else if (at.found->kind == ORR_DECLARED_CONTINUOUS)
        node = orr_spec_get(node, "guess") ?: orr_spec_get(node, "initial");
    return orr_spec_text(node) && orr_was_set(node) ? node : NULL;
}

/* Writes the value into the target's declaration, so that the plant settles on it. */
static void start_from(const planner *self, origin start, const char *value, const orr_spec *at) {
    const orr_declared_name *found = start.found;
    for (const orr_level *inner = found ? found->level : NULL; inner && inner != self->level;
         inner = inner->parent)
        if (orr_spec_get(orr_spec_get(inner->spec, "parameters"), value))
            ORR_FAIL(self->expansion->error, at, "a regime of this name in '%s' sets this too; rename one",
                     inner->path);
    orr_spec *node = orr_tree_at(orr_spec_new_text(value), at);
    if (found && found->kind == ORR_DECLARED_OPERATOR) {
        orr_tree_put_parameter(found->node, start.key, node);
        return;
    }
    g_autofree char *name = found ? g_strconcat(orr_spec_key(found->node), start.subscripts, NULL) : NULL;
    if (found && found->kind == ORR_DECLARED_VARIABLE) {
        orr_level *owner = found->level;
        orr_spec_put(orr_spec_get(owner->spec, "variables"), name, node);
        orr_level_declare(self->expansion, owner, ORR_DECLARED_VARIABLE, node);
        return;
    }
    if (found && found->kind == ORR_DECLARED_CONTINUOUS)
        orr_override_start(orr_spec_get(found->level->spec, "continuous"), name, node);
    orr_spec_free(node);
}

static void add_change(const planner *self, orr_spec *process, const orr_spec *value, bool is_start) {
    g_autofree char *target =
        orr_plan_target(self->expansion, self->level, orr_spec_key(value), orr_spec_key_place(value));
    origin start = origin_of(self, target);
    const orr_spec *setting = is_start && !orr_was_set(value) ? setting_at(start) : NULL;
    g_autofree char *owner = setting ? g_strconcat("set.", self->level->path, orr_spec_key(process), NULL)
                                     : g_strdup(orr_spec_key(process));
    g_autofree char *text =
        value_text(setting ? start.found->level : self->level, owner, orr_spec_key(value), setting ?: value);
    bool is_switch = g_str_has_suffix(target, ".mode") || g_str_has_suffix(target, ".installed") ||
                     orr_is_mode(self->expansion, self->level, orr_spec_text(value));
    orr_spec *ramp = orr_spec_add(orr_plan_step(orr_spec_get(process, "steps")), "ramp", "target", target,
                                  "to", text, "over", is_switch ? "0" : "_over", NULL);
    orr_spec_locate(ramp, orr_spec_key_place(value), ORR_NOWHERE);
    if (is_start)
        start_from(self, start, text, setting ?: value);
}

static void add_regime(const planner *self, const orr_spec *regime, bool is_start) {
    g_autofree char *name = as_name(orr_spec_key(regime));
    orr_spec *process = orr_plan_process(self->expansion, self->level, NULL, "plan", "regime.%s", name);
    orr_spec *steps = orr_spec_get(orr_tree_at(process, regime), "steps");
    double number = (double)orr_spec_length(self->known);
    orr_spec *known = orr_spec_add(self->known, orr_spec_key(regime), "process", orr_spec_key(process), NULL);
    const char *number_text = orr_spec_text(orr_spec_set_number(known, "number", number));
    orr_spec_add(process, "locals", "_over", "0", NULL);
    orr_spec_set(process, "note", orr_spec_key(regime)); /* The model knows the regime by this. */
    orr_spec_add(orr_plan_step(steps), "set", current, number_text, NULL);
    ORR_SPEC_EACH(value, regime)
        add_change(self, process, value, is_start);
}

/* Whether the plan waits for a change to end before it counts the campaign that follows. */
static bool waits_for_ramp(const planner *self) {
    return orr_spec_get(self->production, "campaign") && orr_spec_get(self->production, "over") &&
           !orr_tree_says(orr_spec_get(self->production, "includes_over"), "true");
}

static void change_to(const planner *self, const orr_spec *regime, orr_spec *steps) {
    if (!regime)
        return;
    const char *written = orr_tree_text(self->production, "over");
    g_autofree char *over = written ? g_strdup_printf("max(0, %s)", written) : NULL;
    if (waits_for_ramp(self)) /* One draw serves the ramp and the wait. */
        orr_plan_set_local(self->process, steps, "_ramp", over);
    orr_spec *spawn =
        orr_spec_add(orr_plan_step(steps), "spawn", "process", orr_tree_text(regime, "process"), NULL);
    g_autofree char *logged = orr_level_full_name(self->level, current);
    orr_spec *event = orr_spec_add(spawn, "event", "kind", "regime", "target", logged, "text",
                                   orr_spec_key(regime), "lasts", "_over", NULL);
    orr_tree_put_copy(event, "id", orr_spec_get(self->production, "id"));
    if (over)
        orr_spec_set(orr_spec_map(spawn, "with"), "_over", waits_for_ramp(self) ? "_ramp" : over);
}

/* `position` is the regime's in the cycle or the chain, whose order a list of campaigns follows. */
static void wait_out(const planner *self, const char *regime, size_t position, orr_spec *steps) {
    const orr_spec *campaigns = orr_spec_get(self->production, "campaign");
    const orr_spec *campaign = orr_tree_is(campaigns, ORR_SPEC_LIST) ? orr_spec_item(campaigns, position)
                               : orr_spec_text(campaigns)            ? campaigns
                                                                     : orr_spec_get(campaigns, regime);
    if (campaign)
        orr_tree_at(orr_tree_printf(orr_plan_step(steps), "wait", "%smax(0, %s)",
                                    waits_for_ramp(self) ? "_ramp + " : "", orr_spec_text(campaign)),
                    campaign);
    else
        ORR_FAIL(self->expansion->error, campaigns ? campaigns : self->production,
                 "the regime '%s' needs a 'campaign': how long it lasts", regime);
}

/* The cycle goes on from the starting regime's place in it, or from its beginning if it has none. */
static void lower_cycle(const planner *self, const orr_spec *cycle, const char *start, orr_spec *steps) {
    size_t length = orr_spec_length(cycle), first = 0;
    while (first < length && !orr_tree_says(orr_spec_item(cycle, first), start))
        first++;
    wait_out(self, start, first, steps);
    orr_spec *loop = orr_spec_list(orr_plan_step(steps), "loop");
    for (size_t i = 0; i < length; i++) {
        size_t position = (first + (first < length) + i) % length;
        const orr_spec *name = orr_spec_item(cycle, position);
        const orr_spec *regime = find_regime(self, orr_spec_text(name), orr_spec_place(name));
        change_to(self, regime, loop);
        if (regime)
            wait_out(self, orr_spec_text(name), position, loop);
    }
}

/* A regime with no successors ends the plan. */
static void lower_chain(const planner *self, const orr_spec *next, const char *start, orr_spec *process) {
    if (!orr_spec_get(next, start))
        ORR_FAIL(self->expansion->error, next, "'next' does not say what follows '%s', the first regime",
                 start);
    orr_spec_set(orr_spec_map(process, "locals"), "_regime", current);
    orr_spec *loop = orr_spec_list(orr_plan_step(orr_spec_get(process, "steps")), "loop");
    for (size_t i = 0; i < orr_spec_length(next); i++) {
        const orr_spec *weights = orr_spec_item(next, i);
        const orr_spec *from = find_regime(self, orr_spec_key(weights), orr_spec_key_place(weights));
        if (!from)
            continue;
        orr_spec *step = orr_plan_step(loop);
        orr_tree_printf(step, "if", "_regime == %s", orr_tree_text(from, "number"));
        orr_spec *steps = orr_spec_list(step, "then");
        wait_out(self, orr_spec_key(weights), i, steps);
        orr_plan_pick(self->expansion, self->level, process, steps, weights);
        size_t position = 0;
        ORR_SPEC_EACH(weight, weights) {
            const orr_spec *to = find_regime(self, orr_spec_key(weight), orr_spec_key_place(weight));
            orr_spec *chosen = orr_plan_branch(steps, position++);
            change_to(self, to, chosen);
            if (to && orr_spec_get(next, orr_spec_key(weight)))
                orr_spec_add(orr_plan_step(chosen), "set", "_regime", orr_tree_text(to, "number"), NULL);
            else
                orr_spec_set(chosen, NULL, "exit");
        }
    }
}

static void lower_entry(planner *self, const char *start) {
    const orr_spec *entry = self->production, *campaigns = orr_spec_get(entry, "campaign");
    const orr_spec *at = orr_spec_get(entry, "at"), *to = orr_spec_get(entry, "to");
    const orr_spec *cycle = orr_spec_get(entry, "cycle"), *next = orr_spec_get(entry, "next");
    if (!at != !to || !!at + !!orr_spec_length(cycle) + !!orr_spec_length(next) != 1 || (at && campaigns) ||
        (!at && !start)) {
        ORR_FAIL(self->expansion->error, entry,
                 "production is a list of {at, to, over}, or one 'cycle' or 'next' with a 'campaign'");
        return;
    }
    if (orr_tree_is(campaigns, ORR_SPEC_LIST) &&
        orr_spec_length(campaigns) > orr_spec_length(cycle ? cycle : next))
        ORR_FAIL(self->expansion->error, campaigns, "there are more campaigns than regimes");
    ORR_SPEC_EACH(campaign, orr_tree_is(campaigns, ORR_SPEC_MAP) ? campaigns : NULL)
        find_regime(self, orr_spec_key(campaign), orr_spec_key_place(campaign));
    orr_spec *process = self->process =
        orr_plan_process(self->expansion, self->level, entry, "plan", "plan.production");
    orr_spec *steps = orr_spec_get(process, "steps");
    if (at) {
        orr_plan_start(self->level, process, entry);
        change_to(self, find_regime(self, orr_spec_text(to), orr_spec_place(to)), steps);
        return;
    }
    orr_plan_recur(self->level, process);
    if (orr_spec_length(cycle))
        lower_cycle(self, cycle, start, steps);
    else
        lower_chain(self, next, start, process);
}

const char *orr_starting_regime(const orr_spec *plan) {
    const orr_spec *production = orr_spec_get(plan, "production");
    if (orr_spec_get(plan, "start"))
        return orr_tree_text(plan, "start");
    if (orr_spec_get(production, "cycle"))
        return orr_spec_text(orr_spec_item(orr_spec_get(production, "cycle"), 0));
    return orr_spec_key(orr_spec_item(orr_spec_get(production, "next"), 0));
}

static void declare_current(const planner *self, const orr_spec *start) {
    g_autoptr(GString) legend = g_string_new(NULL);
    ORR_SPEC_EACH(regime, self->known)
        g_string_append_printf(legend, legend->len ? ", %s %s" : "%s %s", orr_tree_text(regime, "number"),
                               orr_spec_key(regime));
    orr_spec_set(orr_spec_map(self->level->spec, "variables"), current,
                 start ? orr_tree_text(start, "number") : "-1");
    orr_spec_add(orr_spec_map(self->level->spec, "labels"), current, "role", "regime", "note", legend->str,
                 NULL);
}

void orr_lower_regimes(orr_expansion *expansion, orr_level *level) {
    const orr_spec *plan = orr_spec_get(level->spec, "plan"), *regimes = orr_spec_get(level->spec, "regimes");
    const char *start = orr_starting_regime(plan);
    if (!regimes && !start && !orr_spec_get(plan, "production"))
        return;
    g_autoptr(orr_spec) known = orr_spec_new();
    planner self = {expansion, level, regimes, NULL, known};
    ORR_SPEC_EACH(regime, regimes)
        add_regime(&self, regime, g_strcmp0(start, orr_spec_key(regime)) == 0);
    const orr_spec *named = orr_spec_get(plan, "start");
    const orr_spec *first = start ? find_regime(&self, start, orr_spec_place(named ? named : plan)) : NULL;
    declare_current(&self, first);
    if (start && !first)
        return;
    ORR_TREE_EACH(entry, orr_spec_get(plan, "production")) {
        self.production = entry;
        lower_entry(&self, start);
    }
}
