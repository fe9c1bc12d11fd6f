#include "environments/model/discrete.h"

#include "environments/model/arrays.h"
#include "environments/model/expression.h"
#include "environments/model/failures.h"
#include "environments/model/launch_plan.h"
#include "environments/model/outputs.h"

enum { DEFAULT_BINS = 20 };

typedef struct {
    orr_compiler *compiler;
    orr_env *env;
    orr_symbol *symbol;
    const char *name;
} declaration;

static void declare_reading(const declaration *self, const char *figure, orr_variable variable) {
    g_autofree char *name = g_strconcat(self->name, ".", figure, NULL);
    orr_symbol *reading =
        orr_declare(self->compiler, self->symbol->scope, name, ORR_SYMBOL_READING, self->symbol->spec);
    orr_symbol_bind(self->compiler, reading, variable.id);
}

static uint32_t make_variable(const declaration *self) {
    orr_variable variable = orr_variable_new(self->env, self->name, 0);
    orr_symbol_bind(self->compiler, self->symbol, variable.id);
    return variable.id;
}

static uint32_t make_tally(const declaration *self) {
    orr_variable tally = orr_tally_new(self->env, self->name);
    declare_reading(self, "count", tally);
    return tally.id;
}

static void declare_shares(const declaration *self, orr_resource resource) {
    static const char *const names[ORR_RESOURCE_SHARES] = {"down", "busy_share", "idle_share", "down_share",
                                                           "off_share"};
    for (orr_share share = 0; share < ORR_RESOURCE_SHARES; share++)
        declare_reading(self, names[share], orr_resource_share(self->env, resource, share));
}

static uint32_t make_resource(const declaration *self) {
    orr_resource resource = orr_resource_new(self->env, self->name, 1);
    const orr_spec *spec = self->symbol->spec;
    if (!resource.id)
        return 0;
    declare_reading(self, "busy", orr_resource_busy(self->env, resource));
    declare_reading(self, "queue", orr_resource_queue(self->env, resource));
    declare_reading(self, "utilization", orr_resource_utilization(self->env, resource));
    declare_reading(self, "capacity", orr_resource_capacity(self->env, resource));
    if (orr_spec_says(spec, "overtake", "true"))
        orr_resource_set_overtaking(self->env, resource, true);
    if (orr_spec_get(spec, "failures") || orr_spec_says(spec, "shares", "true"))
        declare_shares(self, resource);
    if (orr_spec_get(spec, "failures"))
        orr_failures_declare(self->compiler, self->symbol, resource);
    return resource.id;
}

static uint32_t make_store(const declaration *self) {
    orr_order by = orr_spec_says(self->symbol->spec, "order", "lifo") ? ORR_LIFO : ORR_FIFO;
    if (orr_spec_says(self->symbol->spec, "order", "priority"))
        by = ORR_BY_PRIORITY;
    size_t fields = orr_spec_length(orr_spec_get(self->symbol->spec, "fields"));
    orr_store store = orr_store_new(self->env, self->name, INFINITY, by, MAX(fields, 1));
    if (store.id)
        declare_reading(self, "size", orr_store_size(self->env, store));
    return store.id;
}

static uint32_t make_tank(const declaration *self) {
    orr_tank tank = orr_tank_new(self->env, self->name, INFINITY, 0);
    if (tank.id)
        declare_reading(self, "level", orr_tank_level(self->env, tank));
    return tank.id;
}

static uint32_t make_event(const declaration *self) {
    return orr_signal_new(self->env, self->name).id;
}

static uint32_t make_rendezvous(const declaration *self) {
    return orr_rendezvous_new(self->env, self->name).id;
}

typedef struct {
    const char *key;
    orr_symbol_kind kind;
    uint32_t (*make)(const declaration *self);
    const char *initials[3]; /* the keys of the values that a run starts it with; "" for the node itself */
} section;

static const section sections[] = {
    {"tallies", ORR_SYMBOL_TALLY, make_tally},
    {"variables", ORR_SYMBOL_VARIABLE, make_variable, {""}},
    {"resources", ORR_SYMBOL_RESOURCE, make_resource, {"capacity"}},
    {"stores", ORR_SYMBOL_STORE, make_store, {"capacity"}},
    {"tanks", ORR_SYMBOL_TANK, make_tank, {"capacity", "initial"}},
    {"events", ORR_SYMBOL_EVENT, make_event},
    {"rendezvous", ORR_SYMBOL_RENDEZVOUS, make_rendezvous},
};

static orr_symbol *declare(orr_compiler *compiler, uint32_t scope, const section *of, const char *name,
                           const orr_spec *spec) {
    orr_symbol *entry = orr_declare_entry(compiler, scope, name, of->kind, spec);
    ORR_EACH_ELEMENT(symbol, compiler, entry)
        symbol->index = of->make(&(declaration){compiler, orr_compiler_env(compiler, scope), symbol,
                                                orr_symbol_short_name(compiler->model, symbol)});
    orr_compiler_collect(compiler, spec);
    return entry;
}

void orr_declare_tally(orr_compiler *compiler, uint32_t scope, const char *name, const orr_spec *spec) {
    const orr_symbol *found = orr_model_find(compiler->model, scope, name);
    const char *dot = strrchr(name, '.');
    if (found && found->kind == ORR_SYMBOL_TALLY && (!found->implied || found->scope == scope || dot))
        return;
    g_autofree char *path = g_strndup(name, dot ? (size_t)(dot - name) : 0);
    uint32_t owner = dot ? orr_name_find(compiler->model->timeline, scope, ORR_NAME_ENV, path) : 0;
    orr_symbol *tally = declare(compiler, owner ? owner : scope, &sections[0], owner ? dot + 1 : name, spec);
    if (tally)
        tally->implied = true;
}

/* What has nothing but a name may be listed; the rest is keyed by its name, in a list or not. */
static void declare_listed(orr_compiler *compiler, uint32_t scope, const section *of, const orr_spec *node) {
    ORR_EACH_LISTED(entry, node) {
        if (orr_spec_key(entry) && entry != node)
            declare(compiler, scope, of, orr_spec_key(entry), entry);
        else if (orr_spec_text(entry))
            declare(compiler, scope, of, orr_spec_text(entry), entry);
        else
            declare_listed(compiler, scope, of, entry);
    }
}

void orr_discrete_declare(orr_compiler *compiler, uint32_t scope) {
    for (const section *each = sections; each < sections + G_N_ELEMENTS(sections); each++)
        declare_listed(compiler, scope, each, orr_scope_key(compiler->model, scope, each->key));
}

/* A variable's initial value may also read the variables that come before it. */
static bool reads_earlier(orr_compiler *compiler, const orr_symbol *symbol, orr_ref value,
                          const orr_spec *text) {
    if (!orr_reads_only(compiler, value, ORR_KIND(PARAMETER) | ORR_KIND(VARIABLE), text))
        return false;
    g_autoptr(GArray) loads = orr_ir_find(compiler->model->ir, &value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(compiler->model->ir, g_array_index(loads, orr_ref, i));
        const orr_symbol *read = orr_loaded_symbol(compiler->model, load);
        if (read->kind == ORR_SYMBOL_VARIABLE && read->number >= symbol->number)
            return orr_reject(compiler, text, "'%s' has no value yet; declare it before '%s'", read->name,
                              symbol->name);
    }
    return true;
}

static void compile_initial(orr_compiler *compiler, const section *of, const orr_symbol *symbol) {
    const orr_spec *entry = symbol->spec;
    uint32_t scope = symbol->scope;
    if (!symbol->index)
        return;
    for (const char *const *key = of->initials; *key; key++) {
        const orr_spec *text = **key ? orr_spec_get(entry, *key) : entry;
        bool capacity = g_str_equal(*key, "capacity");
        g_autofree char *site =
            g_strconcat(orr_symbol_short_name(compiler->model, symbol), capacity ? ".capacity" : "", NULL);
        orr_ref value = orr_compile(compiler, &(orr_context){scope, .site = site}, text);
        if (reads_earlier(compiler, symbol, value, text))
            orr_launch_plan_add_initial(compiler, symbol, capacity,
                                        orr_formula_new(compiler, value, orr_spec_place(text)));
        orr_compiler_collect(compiler, text);
    }
    if (symbol->kind == ORR_SYMBOL_RESOURCE) {
        orr_launch_plan_add_shifts(compiler, symbol);
        orr_failures_compile(compiler, symbol);
    }
    orr_compiler_collect(compiler, entry);
}

static void keep_statistics(orr_compiler *compiler, uint32_t scope, const char *name,
                            const orr_spec *wanted) {
    const unsigned sampled = ORR_SAMPLED | ORR_KIND(RESULT);
    const orr_symbol *symbol =
        orr_compiler_find(compiler, scope, name, orr_spec_key_place(wanted),
                          ORR_KIND(VARIABLE) | ORR_KIND(TALLY) | ORR_KIND(READING) | sampled);
    const orr_spec *histogram = orr_spec_get(wanted, "histogram");
    orr_keep keep = {.quantiles = orr_spec_get(wanted, "quantiles") != NULL,
                     .history = orr_spec_says(wanted, "history", "true")};
    double bins = DEFAULT_BINS;
    orr_compile_constant(compiler, scope, orr_spec_get(histogram, "bins"), &bins);
    if (!(bins >= 1 && bins <= ORR_MAX_HISTOGRAM_BINS && bins == floor(bins)))
        orr_reject(compiler, histogram, "bins must be a whole number from 1 to %d", ORR_MAX_HISTOGRAM_BINS);
    else if (histogram && (compiler->bins += (size_t)bins) > ORR_MAX_TOTAL_BINS)
        orr_error_add(compiler->error, ORR_ERROR_LIMIT, orr_spec_place(histogram),
                      "all histograms together have at most %d bins", ORR_MAX_TOTAL_BINS);
    else if (orr_compile_constant(compiler, scope, orr_spec_get(histogram, "lo"), &keep.low) &&
             orr_compile_constant(compiler, scope, orr_spec_get(histogram, "hi"), &keep.high))
        keep.bins = (size_t)bins;
    if (symbol && (!(sampled & 1U << symbol->kind) || orr_outputs_weigh(compiler, symbol, wanted)))
        orr_variable_keep(orr_compiler_env(compiler, scope), orr_symbol_variable(symbol), keep);
    orr_compiler_collect(compiler, wanted);
}

void orr_discrete_compile(orr_compiler *compiler, uint32_t scope) {
    for (const section *each = sections; each < sections + G_N_ELEMENTS(sections); each++)
        ORR_SPEC_EACH(entry, *each->initials ? orr_scope_key(compiler->model, scope, each->key) : NULL)
            ORR_EACH_ELEMENT(symbol, compiler, orr_find_entry(compiler, scope, orr_spec_key(entry), entry))
                compile_initial(compiler, each, symbol);
    ORR_SPEC_EACH(wanted, orr_scope_key(compiler->model, scope, "statistics")) {
        g_autoptr(GPtrArray) names = orr_model_spell_out(compiler->model, scope, orr_spec_key(wanted));
        for (unsigned i = 0; i < names->len && !(i && *compiler->error); i++)
            keep_statistics(compiler, scope, names->pdata[i], wanted);
    }
}
