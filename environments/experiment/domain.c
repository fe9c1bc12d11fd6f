#include "environments/experiment/domain.h"

#include "environments/model/plant_part.h"
#include "environments/runtime/results.h"
#include "environments/runtime/team.h"
#include "environments/runtime/ticks.h"
#include "environments/runtime/values.h"

/* An operator that does arithmetic of the user's, and that is not written to give NaN. */
typedef struct {
    const orr_graph_operator *owner;
    const orr_symbol *output;
    GArray *loads; /* These are the loads of all that the operator reads. */
    /* This computes its inputs and parameters. It is NULL if they draw. */
    orr_program *program;
} suspect;

struct orr_domain_check {
    ORR_ARRAY(suspect) suspects;
    ORR_ARRAY(const orr_symbol *) equations; /* those that are recorded, and compute something */
};

/* Of constants, only NaN counts. */
static bool has_op(const orr_model *model, const orr_ref *values, size_t count, orr_op op) {
    g_autoptr(GArray) found = orr_ir_find(model->ir, values, count, op);
    for (unsigned i = 0; i < found->len; i++)
        if (op != ORR_OP_CONSTANT || isnan(orr_ir_node(model->ir, g_array_index(found, orr_ref, i))->value))
            return true;
    return false;
}

static void consider(orr_domain_check *check, const orr_model *model, uint32_t number) {
    const orr_graph_operator *owner = &model->plant->graph->operators.at[number];
    const orr_plant_operator *own = &model->plant->operators.at[number];
    bool computes = g_str_equal(owner->type, "log_linear");
    ORR_EACH(read, &own->reads)
        computes |= orr_ir_node(model->ir, *read)->arity > 0;
    if (!computes || g_str_equal(owner->type, "gate") ||
        has_op(model, own->reads.at, own->reads.length, ORR_OP_CONSTANT))
        return;
    *orr_array_push(&check->suspects) =
        (suspect){owner, model->by_cell.at[model->plant->signal_cells.at[owner->signal]],
                  orr_ir_find(model->ir, own->reads.at, own->reads.length, ORR_OP_LOAD),
                  has_op(model, own->reads.at, own->reads.length, ORR_OP_DRAW)
                      ? NULL
                      : orr_program_new(model->ir, own->reads.at, own->reads.length)};
}

orr_domain_check *orr_domain_check_new(const orr_model *model) {
    orr_domain_check check = {0};
    const orr_graph *graph = model->plant ? model->plant->graph : NULL;
    for (uint32_t i = 0; graph && i < graph->steps.length; i++) {
        const orr_graph_step *step = &graph->steps.at[i];
        if (step->kind != ORR_STEP_CALL && step->signal == graph->operators.at[step->owner].signal)
            consider(&check, model, step->owner);
    }
    ORR_EACH(symbol, &model->symbols)
        if ((*symbol)->kind == ORR_SYMBOL_EQUATION && (*symbol)->recorded &&
            orr_ir_node(model->ir, (*symbol)->value)->arity)
            *orr_array_push(&check.equations) = *symbol;
    return check.suspects.length || check.equations.length ? g_memdup2(&check, sizeof check) : NULL;
}

void orr_domain_check_free(orr_domain_check *check) {
    ORR_EACH(each, &check->suspects) {
        g_array_unref(each->loads);
        g_clear_pointer(&each->program, orr_program_free);
    }
    g_free(check->suspects.at);
    g_free(check->equations.at);
    g_free(check);
}

/* The ticks since statistics began on which a recorded signal was NaN. */
static double missing_ticks(const orr_run *run, const orr_symbol *signal, double since) {
    double ticks = (double)run->work.steps - (double)orr_tick_at(run->model, since);
    return ticks - orr_engine_figures(run->engine, run->lane, signal->index).count;
}

/* The time since statistics began that their `weight` leaves out. */
static double missing_time(const orr_run *run, double weight, double since) {
    const double rounding = 1e-9;
    double span = orr_run_time(run) - since;
    return weight < span * (1 - rounding) ? span - weight : 0;
}

static bool may_have_been_missing(const orr_run *run, const orr_symbol *read, double since) {
    if (read->kind == ORR_SYMBOL_SIGNAL)
        return read->recorded ? missing_ticks(run, read, since) > 0
                              : run->model->plant->graph->signals.at[read->index].may_be_nan;
    return read->kind == ORR_SYMBOL_VARIABLE &&
           missing_time(run, orr_cell_weight(&run->timeline, read->cell, orr_run_time(run)), since) > 0;
}

/* A state holds while its input is NaN, so no signal need show that; the input itself does, if it lasts. */
static bool reads_nan(const suspect *each, const orr_run *run) {
    if (!each->program)
        return false;
    g_autofree double *values = g_new(double, each->program->outputs + 1);
    orr_program_run(each->program, &(orr_inputs){{run->timeline.cells.at}}, values);
    for (uint32_t i = 0; i < each->program->outputs; i++)
        if (isnan(values[i]))
            return true;
    return false;
}

static char *accuse(const suspect *each, orr_run *run, double since) {
    bool had_numbers = true;
    for (unsigned i = 0; i < each->loads->len; i++) {
        const orr_symbol *read = orr_loaded_symbol(
            run->model, orr_ir_node(run->model->ir, g_array_index(each->loads, orr_ref, i)));
        if (read && isnan(orr_run_pull(run, read->cell)))
            return NULL;
        had_numbers &= !read || !may_have_been_missing(run, read, since);
    }
    double missing = had_numbers && each->output->recorded ? missing_ticks(run, each->output, since) : 0;
    if (missing > 0)
        return g_strdup_printf("'%s' came to NaN on %.0f of its steps", each->owner->name, missing);
    return reads_nan(each, run) ? g_strdup_printf("an expression of '%s' came to NaN", each->owner->name)
                                : NULL;
}

static char *accuse_equation(const orr_symbol *equation, orr_run *run, double since) {
    const orr_model *model = run->model;
    double missing = missing_time(run, orr_path_weight(run, equation), since);
    if (!missing || has_op(model, &equation->value, 1, ORR_OP_CONSTANT))
        return NULL;
    g_autoptr(GArray) loads = orr_ir_find(model->ir, &equation->value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_symbol *read =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        if (read && may_have_been_missing(run, read, since))
            return NULL;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup_printf("'%s' came to NaN for %s s", equation->name,
                           g_ascii_formatd(digits, sizeof digits, "%.3g", missing));
}

char *orr_domain_check_run(const orr_domain_check *check, orr_run *run, double since) {
    char *found = NULL;
    for (uint32_t i = 0; !found && i < check->suspects.length; i++)
        found = accuse(&check->suspects.at[i], run, since);
    for (uint32_t i = 0; !found && i < check->equations.length; i++)
        found = accuse_equation(check->equations.at[i], run, since);
    return found;
}
