#include "environments/runtime/values.h"

typedef struct {
    orr_inputs inputs;
    orr_run *run;
    const orr_formula *formula;
    double (*element)(orr_run *run, const orr_formula *formula, const double *locals);
} evaluation;

static inline uint32_t count_pulls(const orr_run *run, const orr_formula *formula) {
    return formula->pull_count + (orr_timeline_has_ramps(&run->timeline) ? formula->variable_count : 0);
}

/* Most elements are a constant or a cell that is up to date, and need no evaluation. */
static double fetch(orr_inputs *inputs, const void *data, double index) {
    const orr_formula_array *from = data;
    const evaluation *self = (evaluation *)inputs;
    if (!orr_inputs_check_index(inputs, index, from->elements.length))
        return NAN;
    const orr_formula *element = from->elements.at[(uint32_t)index];
    const orr_program *program = element->program;
    if (program->form != ORR_FORM_OPERAND || count_pulls(self->run, element))
        return self->element(self->run, element, NULL);
    const double *spaces[ORR_ALL_SPACES];
    spaces[ORR_SPACE_CELL] = inputs->space[ORR_SPACE_CELL];
    spaces[ORR_SPACE_CONSTANT] = program->constants;
    return *ORR_OPERAND_AT(spaces, program->a);
}

static inline void pull_cells(orr_run *run, const orr_formula *formula) {
    uint32_t count = count_pulls(run, formula);
    for (uint32_t i = 0; i < count; i++)
        orr_run_pull(run, formula->pulls[i]);
}

void orr_formula_values(orr_run *run, const orr_formula *formula, double *values) {
    pull_cells(run, formula);
    orr_program_run(formula->program, &(orr_inputs){{run->timeline.cells.at}}, values);
}

static G_GNUC_NO_INLINE double report_fault(const evaluation *self, double value) {
    orr_timeline_fail(&self->run->timeline, ORR_ERROR_RUN, self->formula->place, "%s", self->inputs.fault);
    return value;
}

static inline double evaluate(orr_run *run, const orr_formula *formula, const double *locals,
                              bool as_process) {
    evaluation self;
    self.run = run;
    self.formula = formula;
    self.element = as_process ? orr_formula_read : orr_formula_value;
    self.inputs.space[ORR_SPACE_CELL] = run->timeline.cells.at;
    self.inputs.space[ORR_SPACE_LOCAL] = locals;
    self.inputs.streams = run->timeline.streams.at;
    self.inputs.fault = NULL;
    self.inputs.fetch = fetch;
    double value = orr_program_value(formula->program, &self.inputs);
    if (ORR_UNLIKELY(self.inputs.fault))
        return report_fault(&self, value);
    return value;
}

double orr_formula_value(orr_run *run, const orr_formula *formula, const double *locals) {
    pull_cells(run, formula);
    return evaluate(run, formula, locals, false);
}

/* Rates and the plant's watchers share the cell of a schedule, so it gets back what it held. */
static G_GNUC_NO_INLINE double read_signals(orr_run *run, const orr_formula *formula, const double *locals) {
    enum { FEW = 16 };
    double few[FEW], *cells = run->timeline.cells.at;
    g_autofree double *many = formula->pull_count > FEW ? g_new(double, formula->pull_count) : NULL;
    double *held = many ? many : few;
    const uint32_t count = formula->pull_count;
    for (uint32_t i = 0; i < count; i++) {
        held[i] = cells[formula->pulls[i]];
        cells[formula->pulls[i]] = orr_run_read(run, formula->pulls[i]);
    }
    for (uint32_t i = 0; orr_timeline_has_ramps(&run->timeline) && i < formula->variable_count; i++)
        orr_run_pull(run, formula->pulls[count + i]);
    double value = evaluate(run, formula, locals, true);
    for (uint32_t i = 0; i < count; i++)
        if (run->model->by_cell.at[formula->pulls[i]]->setting)
            cells[formula->pulls[i]] = held[i];
    return value;
}

static G_GNUC_NO_INLINE double pull_and_read(orr_run *run, const orr_formula *formula, const double *locals) {
    if (formula->pull_count && run->effective_ticks.length)
        return read_signals(run, formula, locals);
    pull_cells(run, formula);
    return evaluate(run, formula, locals, true);
}

double orr_formula_read(orr_run *run, const orr_formula *formula, const double *locals) {
    if (ORR_UNLIKELY(formula->pull_count || orr_timeline_has_ramps(&run->timeline)))
        return pull_and_read(run, formula, locals);
    return evaluate(run, formula, locals, true);
}
