#include "environments/model/checks.h"

#include "environments/model/expression.h"
#include "environments/model/loops.h"
#include "environments/model/plant_part.h"
#include "environments/model/regimes.h"

#include <string.h>

enum {
    DEFAULT_HOLD = 600,
    READABLE = ORR_KIND(VARIABLE) | ORR_KIND(READING) | ORR_KIND(TALLY) | ORR_KIND(SIGNAL) |
               ORR_KIND(CONTINUOUS) | ORR_KIND(EQUATION) | ORR_KIND(PARAMETER) | ORR_KIND(SETTING),
};

typedef struct {
    orr_compiler *compiler;
    const GArray *loops;
    uint32_t scope;
    const orr_spec *spec;
    orr_check *check;
} entry;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *text_of(const entry *self, const char *key) {
    return orr_spec_text(orr_spec_get(self->spec, key));
}

static void read_number(const entry *self, const char *key, double least, double *value) {
    const orr_spec *text = orr_spec_get(self->spec, key);
    if (orr_compile_constant(self->compiler, self->scope, text, value) && !(*value >= least))
        orr_reject(self->compiler, text, "'%s' must be %s", key, least == 0 ? "0 or more" : "a number");
}

static orr_window read_window(const entry *self, const char *key) {
    orr_window window = {-INFINITY, INFINITY};
    const orr_spec *ends = orr_spec_get(self->spec, key);
    orr_compile_constant(self->compiler, self->scope, orr_spec_item(ends, 0), &window.from);
    orr_compile_constant(self->compiler, self->scope, orr_spec_item(ends, 1), &window.to);
    if (ends && (orr_spec_length(ends) != 2 || !(window.from < window.to)))
        orr_reject(self->compiler, ends, "'%s' must be [from, to], with 'from' before 'to'", key);
    return window;
}

static G_GNUC_PRINTF(2, 3) const char *keep_text(const entry *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(self->compiler->model->names, text);
}

static orr_check_probe *add_probe(const entry *self, orr_symbol *signal) {
    orr_checks *checks = self->compiler->model->checks;
    if (signal)
        orr_symbol_value(self->compiler, signal);
    self->check->probe_count++;
    orr_check_probe *probe = orr_array_push(&checks->probes);
    *probe = (orr_check_probe){(uint32_t)(self->check - checks->all.at), signal};
    return probe;
}

static void add_signal(const entry *self) {
    const orr_spec *name = orr_spec_get(self->spec, "signal");
    add_probe(self, orr_compiler_find(self->compiler, self->scope, orr_spec_text(name), orr_spec_place(name),
                                      READABLE));
    if (!text_of(self, "at_least") && !text_of(self, "at_most"))
        orr_reject(self->compiler, self->spec, "this check needs a bound; add 'at_least' or 'at_most'");
}

static void compile_stat(const entry *self) {
    static const char *const words[ORR_STATISTICS] = {"", "count", "mean", "std", "min", "max"};
    const char *word = text_of(self, "stat");
    for (orr_statistic each = ORR_COUNT; each < ORR_STATISTICS; each++)
        if (g_str_equal(word, words[each]))
            self->check->statistic = each;
    self->check->blank.figure = keep_text(self, "%s of %s", word, text_of(self, "signal"));
    add_signal(self);
}

static void compile_shift(const entry *self) {
    orr_check *check = self->check;
    check->windows[0] = read_window(self, "before");
    check->windows[1] = read_window(self, "after");
    check->absolute = orr_spec_says(self->spec, "absolute", "true");
    check->blank.figure =
        keep_text(self, "%sshift of %s", check->absolute ? "absolute " : "", text_of(self, "signal"));
    add_signal(self);
}

static const orr_loop *find_loop(const entry *self) {
    const orr_spec *written = orr_spec_get(self->spec, "loop");
    const char *name = orr_full_name(self->compiler, self->scope, orr_spec_text(written));
    const orr_symbol *symbol = orr_model_find(self->compiler->model, self->scope, orr_spec_text(written));
    orr_nearest nearest = {name};
    for (unsigned i = 0; i < self->loops->len; i++) {
        const orr_loop *loop = &g_array_index(self->loops, orr_loop, i);
        if (g_str_equal(loop->name, name) || loop->controller == symbol)
            return loop;
        orr_nearest_offer(&nearest, loop->name);
    }
    g_autofree char *hint = orr_nearest_hint(&nearest);
    orr_reject(self->compiler, written, "there is no loop '%s'%s", name,
               *hint ? hint : "; name a pid, or a unit that has one");
    return NULL;
}

/* A limit that follows an expression is not kept in its parameter. */
static const orr_formula *limit_of(const entry *self, const orr_symbol *controller, const char *key) {
    const orr_model *model = self->compiler->model;
    orr_symbol *limit = orr_model_symbol_named(model, keep_text(self, "%s.%s", controller->name, key));
    if (!limit || model->plant->settings.at[limit->index].live)
        return orr_compile_formula(self->compiler, &(orr_context){controller->scope},
                                   orr_spec_get(controller->spec, key));
    return orr_formula_new(self->compiler, orr_symbol_value(self->compiler, limit),
                           orr_spec_place(self->spec));
}

static void compile_saturation(const entry *self) {
    const orr_loop *loop = find_loop(self);
    if (!loop)
        return;
    self->check->statistic = ORR_MEAN;
    self->check->blank.figure = keep_text(self, "share of rows with %s at a limit", loop->name);
    orr_check_probe *probe = add_probe(self, loop->controller);
    probe->limits[0] = limit_of(self, loop->controller, "lo");
    probe->limits[1] = limit_of(self, loop->controller, "hi");
}

/* The plan is the nearest one, from the check's environment outwards, that has both regimes. */
static void find_transition(const entry *self, const orr_spec *transition) {
    const orr_model *model = self->compiler->model;
    orr_check *check = self->check;
    g_auto(GStrv) names = g_strsplit(orr_spec_text(transition), "->", 2);
    for (uint32_t scope = self->scope; names[0] && names[1] && scope != ORR_NO_INDEX && !check->regime;
         scope = model->scopes.at[scope].parent) {
        const orr_regimes *regimes = model->scopes.at[scope].regimes;
        check->from = orr_regime_number(regimes, g_strstrip(names[0]));
        check->to = orr_regime_number(regimes, g_strstrip(names[1]));
        check->regime = isnan(check->from + check->to) ? NULL : regimes->current;
    }
    if (!check->regime)
        orr_reject(self->compiler, transition, "'%s' is no transition; write A->B, with two of the 'regimes'",
                   orr_spec_text(transition));
}

static void add_response(const entry *self, const orr_loop *loop) {
    if (!loop->setpoint || !loop->regulated)
        return;
    orr_symbol_value(self->compiler, loop->setpoint);
    add_probe(self, loop->regulated)->setpoint = loop->setpoint;
}

static void compile_settles(const entry *self) {
    orr_check *check = self->check;
    const char *transition = text_of(self, "transition");
    read_number(self, "within", 0, &check->blank.at_most);
    read_number(self, "band", 0, &check->band);
    read_number(self, "hold", 0, &check->hold);
    if (transition)
        find_transition(self, orr_spec_get(self->spec, "transition"));
    check->names_loop = text_of(self, "loop");
    const orr_loop *loop = check->names_loop ? find_loop(self) : NULL;
    if (check->names_loop && !loop)
        return;
    for (unsigned i = 0; i < (loop ? 1 : self->loops->len); i++)
        add_response(self, loop ?: &g_array_index(self->loops, orr_loop, i));
    if (!check->probe_count)
        orr_reject(self->compiler, self->spec, "'settles' needs a pid whose 'sp' and 'pv' are each one name");
    check->blank.figure = keep_text(self, "longest settling time%s%s%s%s", loop ? " of " : "",
                                    loop ? loop->name : "", transition ? " after " : "", transition ?: "");
}

static const struct {
    const char *name;
    void (*compile)(const entry *self);
    const char *const *needs, *const *takes;
} kinds[] = {
    [ORR_CHECK_STAT] = {"stat", compile_stat, WORDS("signal", "stat"),
                        WORDS("window", "at_least", "at_most")},
    [ORR_CHECK_SHIFT] = {"shift", compile_shift, WORDS("signal", "before", "after"),
                         WORDS("absolute", "at_least", "at_most")},
    [ORR_CHECK_SATURATION] = {"saturation", compile_saturation, WORDS("loop", "at_most"), WORDS("window")},
    [ORR_CHECK_SETTLES] = {"settles", compile_settles, WORDS("within"),
                           WORDS("transition", "loop", "band", "hold")},
};

static bool has_its_keys(const entry *self, orr_check_kind kind) {
    bool has = true;
    for (const char *const *key = kinds[kind].needs; *key; key++)
        if (!orr_spec_get(self->spec, *key))
            has = orr_reject(self->compiler, self->spec, "a '%s' check needs '%s'", kinds[kind].name, *key);
    ORR_SPEC_EACH(given, self->spec) {
        const char *key = orr_spec_key(given);
        if (!g_strv_contains(WORDS("kind", "id", "note", "lane"), key) &&
            !g_strv_contains(kinds[kind].needs, key) && !g_strv_contains(kinds[kind].takes, key))
            has = orr_reject(self->compiler, given, "a '%s' check takes no '%s'", kinds[kind].name, key);
    }
    return has;
}

static void compile_check(entry *self, orr_check_kind kind, size_t position) {
    orr_checks *checks = self->compiler->model->checks;
    const char *id = text_of(self, "id") ?: keep_text(self, "expect[%zu]", position);
    orr_check *check = self->check = orr_array_push(&checks->all);
    *check = (orr_check){kind,
                         {orr_full_name(self->compiler, self->scope, id), kinds[kind].name,
                          text_of(self, "note"), .at_least = -INFINITY, .at_most = INFINITY},
                         .lane = NAN,
                         .windows = {read_window(self, "window")},
                         .first_probe = checks->probes.length,
                         .band = NAN,
                         .hold = DEFAULT_HOLD};
    read_number(self, "at_least", -INFINITY, &check->blank.at_least);
    read_number(self, "at_most", -INFINITY, &check->blank.at_most);
    if (check->blank.at_least > check->blank.at_most)
        orr_reject(self->compiler, self->spec, "'at_least' is above 'at_most', so this check cannot pass");
    read_number(self, "lane", 0, &check->lane);
    if (check->lane > floor(check->lane))
        orr_reject(self->compiler, orr_spec_get(self->spec, "lane"), "'lane' must be a whole number");
    checks->read_rows |= kind != ORR_CHECK_SETTLES;
    kinds[kind].compile(self);
}

static void checks_free(void *data) {
    orr_checks *checks = data;
    g_free(checks->all.at);
    g_free(checks->probes.at);
    g_free(checks);
}

void orr_checks_compile(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    g_autoptr(GArray) loops = NULL;
    for (uint32_t scope = 0; scope < model->scopes.length; scope++) {
        size_t position = 0;
        ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "expect")) {
            model->checks = model->checks ?: orr_model_own(model, g_new0(orr_checks, 1), checks_free);
            loops = loops ?: orr_model_loops(model);
            entry self = {compiler, loops, scope, spec};
            for (orr_check_kind kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
                if (orr_spec_says(spec, "kind", kinds[kind].name) && has_its_keys(&self, kind))
                    compile_check(&self, kind, position);
            position++;
        }
    }
}
