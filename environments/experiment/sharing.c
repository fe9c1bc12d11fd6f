#include "environments/experiment/sharing.h"

#include "environments/model/launch_plan.h"
#include "environments/model/outputs.h"
#include "environments/runtime/loop/teams.h"
#include "environments/start/start.h"

#include <math.h>
#include <string.h>

enum {
    /* A model of its own has a point's numbers built in, so it runs a little faster. That is worth its
     * compiling in a small sweep. */
    LEAST_POINTS = 64,
    LEAST_POINTS_WITHOUT_LANES = 1000, /* There, sharing saves only the compiling. */
    LEAST_SHARERS = 8,                 /* Sharing a model takes a few compilations. */
};

typedef struct {
    orr_design *design;
    const orr_sweep *sweep;
    char **parameters; /* For each swept name, this has the parameter that stands for it, or NULL. */
    bool *is_extreme;  /* This says of each point whether it has the least or the greatest of some name. */
} sharer;

/* Compiling a shared model. */

/* Makes the stand-ins wait for their values, and leaves only the parameters of `plain` as drawn. */
static void open_parameters(const sharer *self, orr_model *model, const orr_model *plain) {
    size_t count = self->sweep->names->len;
    uint32_t *cells = orr_model_take(model, uint32_t, count), kept = 0;
    g_autoptr(GHashTable) given = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        orr_symbol *symbol = self->parameters[i] ? orr_model_symbol_named(model, self->parameters[i]) : NULL;
        cells[i] = symbol ? symbol->cell : 0;
        g_hash_table_add(given, symbol);
    }
    model->swept_cells = cells;
    model->swept_count = (uint32_t)count;
    ORR_EACH(initial, &model->launch->initials)
        if (!g_hash_table_contains(given, initial->symbol))
            model->launch->initials.at[kept++] = *initial;
    model->launch->initials.length = kept;

    orr_selection *drawn = &model->outputs->drawn;
    GHashTable *truly = plain->outputs->drawn.listed;
    kept = 0;
    for (uint32_t i = 0; truly && i < drawn->names.length; i++) {
        if (!g_hash_table_contains(truly, drawn->names.at[i]))
            continue;
        drawn->names.at[kept] = drawn->names.at[i];
        drawn->symbols.at[kept++] = drawn->symbols.at[i];
    }
    model->facts.drawn_count = drawn->names.length = drawn->symbols.length = kept;
}

static bool are_same_names(const char *const *a, size_t a_count, const char *const *b, size_t b_count) {
    bool same = a_count == b_count;
    for (size_t i = 0; same && i < a_count; i++)
        same = g_str_equal(a[i], b[i]);
    return same;
}

/* Passes over parameters, which may be declared elsewhere for a value that is not constant. */
static uint32_t next_part(const orr_model *model, uint32_t from) {
    while (from < model->symbols.length && model->symbols.at[from]->kind == ORR_SYMBOL_PARAMETER)
        from++;
    return from;
}

/* A template may choose other parts for a value that is not constant, or for some of the values. */
static bool are_alike(const orr_model *shared, const orr_model *plain) {
    uint32_t i = next_part(shared, 0), k = next_part(plain, 0);
    for (; i < shared->symbols.length && k < plain->symbols.length;
         i = next_part(shared, i + 1), k = next_part(plain, k + 1))
        if (shared->symbols.at[i]->kind != plain->symbols.at[k]->kind ||
            !g_str_equal(shared->symbols.at[i]->name, plain->symbols.at[k]->name))
            return false;
    const orr_model_facts *a = &shared->facts, *b = &plain->facts;
    return i == shared->symbols.length && k == plain->symbols.length && a->row_every == b->row_every &&
           are_same_names(a->series, a->series_count, b->series, b->series_count) &&
           are_same_names(a->results, a->result_count, b->results, b->result_count) &&
           are_same_names(a->drawn, a->drawn_count, b->drawn, b->drawn_count);
}

/* `plain` is the point's own model. Gives NULL if the stand-ins do not make the same one. Whatever needs a
 * constant refuses them, as it would a drawn parameter. */
static orr_model *compile_shared(const sharer *self, size_t point, const orr_model *plain) {
    g_autoptr(orr_spec) source = orr_spec_copy(self->design->unswept);
    for (size_t i = 0; i < self->sweep->names->len; i++)
        if (self->parameters[i])
            orr_spec_set(orr_spec_map(source, "parameters"), self->parameters[i], "uniform(0, 1)");
    g_autoptr(orr_model) model =
        orr_sweep_apply(self->sweep, point, (const char *const *)self->parameters, source, NULL)
            ? orr_model_compile(g_steal_pointer(&source), NULL)
            : NULL;
    if (!model || model->coarse || !orr_design_can_read(model))
        return NULL;
    open_parameters(self, model, plain);
    return are_alike(model, plain) ? g_steal_pointer(&model) : NULL;
}

/* Choosing the names. */

/* Gives whether the name has a number at every point, and not always the same. */
static bool mark_extremes(const sharer *self, size_t name) {
    const double *values = self->sweep->values + name;
    size_t least = 0, greatest = 0, stride = self->sweep->names->len;
    for (size_t point = 0; point < self->sweep->point_count; point++) {
        if (!isfinite(values[point * stride]))
            return false;
        least = values[point * stride] < values[least * stride] ? point : least;
        greatest = values[point * stride] > values[greatest * stride] ? point : greatest;
    }
    self->is_extreme[least] = self->is_extreme[greatest] = true;
    return least != greatest;
}

static bool can_share(const sharer *self) {
    g_autoptr(orr_model) model = compile_shared(self, 0, self->design->first_model);
    return model;
}

/* Tries all the names at once, and failing that adds them one by one. Gives whether any has a stand-in. */
static bool choose_names(const sharer *self) {
    size_t count = self->sweep->names->len, chosen = 0;
    for (size_t i = 0; i < count; i++)
        if (mark_extremes(self, i))
            self->parameters[i] = g_strdup_printf("_swept_value_%zu", chosen++);
    if (!chosen || can_share(self))
        return chosen;
    g_autofree char **waiting = g_memdup2(self->parameters, count * sizeof *waiting);
    for (size_t i = 0; i < count; i++)
        self->parameters[i] = NULL;
    for (size_t i = 0; i < count; i++) {
        self->parameters[i] = waiting[i];
        if (waiting[i] && !can_share(self)) {
            g_clear_pointer(&self->parameters[i], g_free);
            chosen--;
        }
    }
    return chosen;
}

/* Grouping the points. */

/* Each group is an array of the points that agree in the names that have no stand-in. */
static GPtrArray *group_points(const sharer *self) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    for (uint32_t point = 0; point < self->sweep->point_count; point++) {
        g_string_truncate(key, 0);
        for (size_t i = 0; i < self->sweep->names->len; i++) {
            const char *setting = self->parameters[i] ? NULL : orr_sweep_setting(self->sweep, point, i);
            if (setting)
                g_string_append_printf(key, "%zu %s", strlen(setting), setting);
        }
        GArray *group = g_hash_table_lookup(by_settings, key->str);
        if (!group) {
            g_ptr_array_add(groups, group = g_array_new(false, false, sizeof point));
            g_hash_table_insert(by_settings, g_strdup(key->str), group);
        }
        g_array_append_val(group, point);
    }
    return groups;
}

/* The extreme points are compiled too, so that a value out of range is refused before anything runs. */
static bool share_group(const sharer *self, const uint32_t *points, size_t count, GError **error) {
    g_autoptr(orr_model) shared = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i && !self->is_extreme[points[i]])
            continue;
        g_autoptr(orr_model) plain = orr_design_compile_point(self->design, points[i], error);
        if (!plain)
            return false;
        shared = shared ?: compile_shared(self, points[i], plain);
        if (!shared || !are_alike(shared, plain))
            return true;
    }
    for (size_t i = 0; i < count; i++)
        self->design->points[points[i]] = (orr_sweep_point){orr_model_ref(shared), .leader = points[0]};
    return true;
}

static bool is_worthwhile(const orr_design *design) {
    size_t points = design->sweep.point_count;
    return orr_model_tile(design->first_model) > 1
               ? points >= LEAST_POINTS
               : points >= LEAST_POINTS_WITHOUT_LANES && (double)points > design->first_model->runs;
}

bool orr_share_models(orr_design *design, GError **error) {
    if (!is_worthwhile(design))
        return true;
    const orr_sweep *sweep = &design->sweep;
    g_autofree char **parameters = g_new0(char *, sweep->names->len);
    g_autofree bool *is_extreme = g_new0(bool, sweep->point_count);
    sharer self = {design, sweep, parameters, is_extreme};
    g_autoptr(GPtrArray) groups = choose_names(&self) ? group_points(&self) : g_ptr_array_new();
    bool good = true;
    for (unsigned i = 0; good && i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        good = group->len < LEAST_SHARERS ||
               share_group(&self, &g_array_index(group, uint32_t, 0), group->len, error);
    }
    for (size_t i = 0; i < sweep->names->len; i++)
        g_free(parameters[i]);
    return good;
}
