/* Follows `time` through every assignment in a model's steps. */
#include "environments/start/handover/stamps.h"

#include "core/digraph.h"
#include "environments/model/steps/code.h"
#include "events/access.h"

/* The slope of what does not come from the clock at all. It takes that of whatever it meets. */
#define TIMELESS NAN
#define MIXED INFINITY

typedef struct {
    uint32_t to;
    uint32_t from; /* It is copied from this holder, unless it has a value. */
    const orr_formula *value;
    uint32_t kind; /* The value reads this one's locals. */
} assignment;

typedef struct {
    const orr_model *model;
    GHashTable *numbers; /* from a holder's key to its place in `holders` */
    ORR_ARRAY(orr_stamp) holders;
    ORR_ARRAY(assignment) assignments;
} analysis;

static uint32_t holder(analysis *self, orr_stamp_home home, uint32_t owner, uint32_t slot) {
    gint64 key = (gint64)owner << 31 | (gint64)slot << 2 | home;
    void *number = NULL;
    if (g_hash_table_lookup_extended(self->numbers, &key, NULL, &number))
        return GPOINTER_TO_UINT(number);
    g_hash_table_insert(self->numbers, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(self->holders.length));
    double first = home == ORR_IN_CELL ? self->model->timeline->cells.at[owner] : 0;
    *orr_array_push(&self->holders) = (orr_stamp){home, owner, slot, TIMELESS, first < 0 ? first : NAN};
    return self->holders.length - 1;
}

static uint32_t holder_loaded(analysis *self, const orr_node *load, uint32_t kind) {
    return load->space == ORR_SPACE_CELL ? holder(self, ORR_IN_CELL, load->index, 0)
                                         : holder(self, ORR_IN_FRAME, kind, load->index);
}

/* The assignments. */

static void assign(analysis *self, uint32_t to, const orr_formula *value, uint32_t kind) {
    double constant = 0;
    if (value && !orr_ir_is_constant(self->model->ir, value->value, &constant))
        *orr_array_push(&self->assignments) = (assignment){to, ORR_NO_INDEX, value, kind};
    else if (constant < 0)
        self->holders.at[to].marker = constant;
}

static void add_candidates(const orr_model *model, orr_ref choice, GPtrArray *symbols) {
    const orr_node *node = orr_ir_node(model->ir, choice);
    if (node->op == ORR_OP_CONSTANT && !isnan(node->value))
        g_ptr_array_add(symbols, model->symbols.at[(uint32_t)node->value]);
    else if (node->op == ORR_OP_FETCH)
        ORR_EACH(element, &((const orr_formula_array *)node->array)->elements)
            add_candidates(model, (*element)->value, symbols);
    else
        for (uint32_t i = 1; i < node->arity; i++)
            add_candidates(model, node->arg[i], symbols);
}

static GPtrArray *candidates_of(const orr_model *model, orr_target target) {
    GPtrArray *symbols = g_ptr_array_new();
    if (target.choice)
        add_candidates(model, target.choice->number->value, symbols);
    else
        g_ptr_array_add(symbols, (void *)target.symbol);
    return symbols;
}

static void note_set(analysis *self, const orr_pair *pair, uint32_t kind) {
    if (!pair->target.symbol)
        return assign(self, holder(self, ORR_IN_FRAME, kind, pair->slot), pair->value, kind);
    g_autoptr(GPtrArray) symbols = candidates_of(self->model, pair->target);
    for (unsigned i = 0; i < symbols->len; i++) {
        const orr_symbol *symbol = symbols->pdata[i];
        if (symbol->kind == ORR_SYMBOL_VARIABLE)
            assign(self, holder(self, ORR_IN_CELL, symbol->cell, 0), pair->value, kind);
    }
}

/* `other` is the kind that the step spawns, or the store that it uses. */
static void note_passing(analysis *self, const orr_step *step, uint32_t kind, uint32_t other) {
    bool puts = step->op == ORR_DO_PUT_ITEM || step->op == ORR_DO_PUT_VALUE;
    for (uint32_t i = 0; i < step->pairs.length; i++) {
        const orr_pair *pair = &step->pairs.at[i];
        if (step->op == ORR_DO_SPAWN)
            assign(self, holder(self, ORR_IN_FRAME, other, pair->slot), pair->value, kind);
        else if (puts)
            assign(self, holder(self, ORR_IN_ITEM, other, i), pair->value, kind);
        else if (step->slot != ORR_NO_SLOT)
            *orr_array_push(&self->assignments) = (assignment){
                holder(self, ORR_IN_FRAME, kind, step->slot + i), holder(self, ORR_IN_ITEM, other, i)};
    }
    if (puts)
        assign(self, holder(self, ORR_IN_ITEM, other, step->pairs.length),
               step->priority
                   ?: step->slot ? step->value
                                 : NULL,
               kind);
}

static void note_step(analysis *self, const orr_step *step, uint32_t kind) {
    switch (step->op) {
    case ORR_DO_SET_LOCALS:
    case ORR_DO_SET_ANY:
        ORR_EACH(pair, &step->pairs)
            note_set(self, pair, kind);
        break;
    case ORR_DO_READ_ARRIVAL:
        *orr_array_push(&self->assignments) =
            (assignment){holder(self, ORR_IN_FRAME, kind, step->slot), holder(self, ORR_IN_CELL, 0, 0)};
        break;
    case ORR_DO_SPAWN:
    case ORR_DO_PUT_VALUE:
    case ORR_DO_PUT_ITEM:
    case ORR_DO_GET_VALUE:
    case ORR_DO_GET_ITEM: {
        g_autoptr(GPtrArray) others = candidates_of(self->model, step->target);
        for (unsigned i = 0; i < others->len; i++)
            note_passing(self, step, kind, ((const orr_symbol *)others->pdata[i])->index);
        break;
    }
    default:
        break;
    }
}

/* Their slopes. */

static double either(double a, double b) {
    const double rounding = 1e-9;
    return isnan(a) ? b : isnan(b) || fabs(a - b) <= rounding * fmin(fabs(a), fabs(b)) ? a : MIXED;
}

static double sum(double a, double b) {
    const double rounding = 1e-9;
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    return isinf(a) || isinf(b) ? MIXED : fabs(a + b) <= rounding * fabs(a) ? 0 : a + b;
}

typedef struct {
    analysis *all;
    uint32_t kind;
    GArray *read; /* If it is not NULL, it gets the holders that are read. */
} evaluation;

static double slope_of(const evaluation *self, orr_ref value);

static double slope_of_node(const evaluation *self, const orr_node *node, const double *args) {
    const orr_ir *ir = self->all->model->ir;
    double slope = TIMELESS, factor = 0;
    switch (node->op) {
    case ORR_OP_LOAD: {
        uint32_t number = holder_loaded(self->all, node, self->kind);
        if (self->read)
            g_array_append_val(self->read, number);
        return self->all->holders.at[number].slope;
    }
    case ORR_OP_ADD:
        return sum(args[0], args[1]);
    case ORR_OP_SUB:
        return sum(args[0], -args[1]);
    case ORR_OP_NEG:
        return -args[0];
    case ORR_OP_MUL:
        return orr_ir_is_constant(ir, node->arg[0], &factor)   ? factor * args[1]
               : orr_ir_is_constant(ir, node->arg[1], &factor) ? args[0] * factor
                                                               : TIMELESS;
    case ORR_OP_DIV:
        return orr_ir_is_constant(ir, node->arg[1], &factor) ? args[0] / factor : TIMELESS;
    case ORR_OP_FLOOR:
    case ORR_OP_RINT:
        return args[0];
    case ORR_OP_MIN:
    case ORR_OP_MAX:
        return either(args[0], args[1]);
    case ORR_OP_SELECT:
    case ORR_OP_CHOOSE:
        for (uint32_t i = 1; i < node->arity; i++)
            slope = either(slope, args[i]);
        return slope;
    case ORR_OP_FETCH:
        ORR_EACH(element, &((const orr_formula_array *)node->array)->elements)
            slope = either(slope, slope_of(self, (*element)->value));
        return slope;
    default:
        return TIMELESS;
    }
}

static double slope_of(const evaluation *self, orr_ref value) {
    const orr_ir *ir = self->all->model->ir;
    g_autoptr(GArray) reached = orr_ir_reach(ir, &value, 1);
    g_autofree double *slopes = g_new0(double, reached->len);
    for (unsigned i = 0; i < reached->len; i++) {
        const orr_node *node = orr_ir_node(ir, g_array_index(reached, orr_ref, i));
        g_autofree double *args = g_new0(double, node->arity + 2);
        for (uint32_t k = 0; k < node->arity; k++)
            args[k] = slopes[orr_ir_position(reached, node->arg[k])];
        slopes[i] = slope_of_node(self, node, args);
    }
    return slopes[orr_ir_position(reached, value)];
}

/* Returns whether that has changed the holder's slope, which happens at most twice. */
static bool carry_out(analysis *self, const assignment *each) {
    double slope = each->value ? slope_of(&(evaluation){self, each->kind}, each->value->value)
                               : self->holders.at[each->from].slope;
    orr_stamp *to = &self->holders.at[each->to];
    slope = isinf(slope) || isinf(to->slope) ? MIXED : either(to->slope, slope);
    if (isnan(slope) || slope == to->slope)
        return false;
    to->slope = slope;
    to->place = each->value ? each->value->place : self->holders.at[each->from].place;
    return true;
}

/* Numbers the holders so that each comes after those that it is worked out from, but for circles. */
static uint32_t *rank_holders(analysis *self) {
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *ends = g_new0(uint32_t, self->assignments.length);
    for (uint32_t i = 0; i < self->assignments.length; i++) {
        const assignment *each = &self->assignments.at[i];
        if (each->value)
            slope_of(&(evaluation){self, each->kind, read}, each->value->value);
        else
            g_array_append_vals(read, &each->from, 1);
        ends[i] = read->len;
    }
    g_auto(orr_digraph) graph = orr_digraph_new(self->holders.length);
    for (uint32_t i = 0, k = 0; i < self->assignments.length; i++)
        for (; k < ends[i]; k++)
            orr_digraph_link(&graph, self->assignments.at[i].to, g_array_index(read, uint32_t, k));
    uint32_t *ranks = g_new(uint32_t, graph.count);
    g_autofree uint32_t *order = g_new(uint32_t, graph.count);
    orr_digraph_components(&graph, ranks, order);
    return ranks;
}

static int by_rank(const void *a, const void *b, void *ranks) {
    uint32_t first = ((uint32_t *)ranks)[((const assignment *)a)->to],
             second = ((uint32_t *)ranks)[((const assignment *)b)->to];
    return (first > second) - (first < second);
}

/* In that order, `time - arrived` is never taken for a time while `arrived` has yet to be seen. */
static void find_slopes(analysis *self) {
    g_autofree uint32_t *ranks = rank_holders(self);
    assignment *all = self->assignments.at;
    g_qsort_with_data(all, (int)self->assignments.length, sizeof *all, by_rank, ranks);
    for (uint32_t first = 0, end = 0; first < self->assignments.length; first = end) {
        for (bool changed = true; changed;) {
            changed = false;
            for (end = first; end < self->assignments.length && !by_rank(&all[first], &all[end], ranks);
                 end++)
                changed |= carry_out(self, &all[end]);
        }
    }
}

GArray *orr_stamps_find(const orr_model *model) {
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    analysis self = {model, numbers};
    uint32_t clock = holder(&self, ORR_IN_CELL, 0, 0);
    self.holders.at[clock].slope = 1;
    for (uint32_t kind = 1; kind < orr_kind_count(model->timeline); kind++) {
        const orr_script *script = orr_script_of(model->timeline, kind);
        for (uint32_t i = 0; script && i < script->defaults.length; i++)
            assign(&self, holder(&self, ORR_IN_FRAME, kind, i), script->defaults.at[i], kind);
        for (uint32_t i = 0; script && i < script->steps.length; i++)
            note_step(&self, script->steps.at[i], kind);
    }
    find_slopes(&self);
    GArray *stamps = g_array_new(false, false, sizeof(orr_stamp));
    for (uint32_t i = clock + 1; i < self.holders.length; i++) {
        const orr_stamp *each = &self.holders.at[i];
        bool is_priority =
            each->home == ORR_IN_ITEM && each->slot == orr_store_fields(model->timeline, each->owner);
        /* What falls as time passes, as `horizon - time` does, is a length of time, unless it orders items.
         */
        if (each->slope > 0 || (each->slope < 0 && is_priority))
            g_array_append_vals(stamps, each, 1);
    }
    g_free(self.holders.at);
    g_free(self.assignments.at);
    return stamps;
}
