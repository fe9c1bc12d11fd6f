/* The slopes of a plant's equations become A, B, C and D once the signals are eliminated. Sampled states and
 * dead times get continuous stand-ins with the same steady gains. */
#include "environments/linear/state_space.h"

#include "environments/runtime/continuous/flow.h"
#include "environments/runtime/run.h"
#include "environments/runtime/values.h"

#include <orrery/limits.h>

typedef struct {
    const orr_equations *eq;
    const orr_operating_point *at;
    uint32_t first_input, first_output;
    ORR_ARRAY(uint32_t) states; /* the unknowns that are kept */
    double *changes;            /* by unknown, when one state or input changes by 1 */
    orr_lu *followers;          /* the factors that give those of the signals and the implicit unknowns */
} reduction;

static double own_slope(const reduction *self, uint32_t i) {
    return self->at->slopes[self->eq->unknowns.at[i].row.first];
}

static double change_of_row(const reduction *self, uint32_t i) {
    double sum = 0;
    ORR_EACH_SLOPE(k, &self->eq->unknowns.at[i]) {
        sum += self->at->slopes[k] * self->changes[self->eq->jacobian.at[k].column];
    }
    return sum;
}

static double change_of_stage(const reduction *self, uint32_t i) {
    uint32_t k = (i - self->eq->stages) % ORR_DELAY_STAGES, first = i - k;
    orr_pade_gains gains = orr_pade_stage(k);
    double per_dead_time = -own_slope(self, i) / ORR_DELAY_STAGES,
           feed = self->changes[self->eq->unknowns.at[first].index],
           output = self->changes[first + ORR_DELAY_STAGES - 1], before = k ? self->changes[i - 1] : 0;
    return (gains.before * (before - output) + gains.feed * (feed - output)) * per_dead_time;
}

/* What turns an unknown's change per tick into its rate. A state that keeps a share `a` of itself on each
 * turn gets the pole log(a) / period, so that a sampled lag has its own time constant. */
static double per_second(const reduction *self, uint32_t i) {
    const orr_unknown *unknown = &self->eq->unknowns.at[i];
    double loss = unknown->kind == ORR_UNKNOWN_STATE ? own_slope(self, i) * unknown->turn.period : 0;
    return (loss != 0 && loss > -1 ? log1p(loss) / loss : 1) / self->eq->dt;
}

static void fill_column(const reduction *self, uint32_t moved, double *rates, double *outputs,
                        size_t stride) {
    const orr_equations *eq = self->eq;
    memset(self->changes, 0, eq->count * sizeof *self->changes);
    self->changes[moved] = 1;
    orr_lu_solve(self->followers, self->changes);
    for (size_t row = 0; row < self->states.length; row++) {
        uint32_t i = self->states.at[row];
        rates[row * stride] =
            (i < eq->states ? change_of_stage(self, i) : change_of_row(self, i)) * per_second(self, i);
    }
    for (uint32_t i = self->first_output; i < eq->count; i++)
        outputs[(i - self->first_output) * stride] = change_of_row(self, i) / eq->dt;
}

/* An operator's state is left out if it is constant, or if it reaches no continuous variable and no output,
 * as that of a controller does whose loop has been cut. */
static void choose_states(reduction *self) {
    const orr_equations *eq = self->eq;
    g_auto(orr_digraph) reads = orr_digraph_new(eq->count);
    g_autofree bool *matters = g_new0(bool, eq->count);
    ORR_EACH(place, &eq->jacobian)
        orr_digraph_link(&reads, place->row, place->column);
    memset(matters + eq->continuous, true, eq->count - eq->continuous);
    if (self->first_output == eq->count)
        memset(matters, true, eq->count);
    orr_digraph_spread(&reads, matters);
    for (uint32_t i = eq->stages; i < self->first_input; i++) {
        bool is_constant = i < eq->continuous && eq->unknowns.at[i].row.count == 1 && own_slope(self, i) == 0;
        if (matters[i] && !is_constant && !eq->unknowns.at[i].is_implicit)
            *orr_array_push(&self->states) = i;
    }
}

static char *name_of(const orr_equations *eq, uint32_t i) {
    const char *name = eq->unknowns.at[i].name;
    uint32_t stage = i < eq->states ? (i - eq->stages) % ORR_DELAY_STAGES + 1 : eq->unknowns.at[i].pade;
    return stage ? g_strdup_printf("%s.pade%u", name, stage) : g_strdup(name);
}

static orr_linear_model *allocate(size_t states, size_t inputs, size_t outputs) {
    orr_linear_model made = {states,
                             inputs,
                             outputs,
                             g_new0(char *, states + 1),
                             g_new0(char *, inputs + 1),
                             g_new0(char *, outputs + 1)};
    double **arrays[] = {&made.a, &made.b, &made.c,     &made.d,     &made.x,
                         &made.u, &made.y, &made.rates, &made.poles, &made.gains};
    size_t sizes[] = {states * states, states * inputs, outputs * states, outputs * inputs, states,
                      inputs,          outputs,         states,           2 * states,       outputs * inputs};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        *arrays[i] = g_new0(double, sizes[i] + 1);
    return g_memdup2(&made, sizeof made);
}

void orr_linear_model_free(orr_linear_model *model) {
    if (!model)
        return;
    g_strfreev(model->states);
    g_strfreev(model->inputs);
    g_strfreev(model->outputs);
    void *memory[] = {model->a, model->b,     model->c,     model->d,     model->x, model->u,
                      model->y, model->rates, model->poles, model->gains, model};
    for (size_t i = 0; i < G_N_ELEMENTS(memory); i++)
        g_free(memory[i]);
}

static orr_linear_model *reduce(const reduction *self) {
    const orr_equations *eq = self->eq;
    orr_linear_model *model =
        allocate(self->states.length, self->first_output - self->first_input, eq->count - self->first_output);
    for (size_t k = 0; k < model->state_count; k++) {
        uint32_t i = self->states.at[k];
        model->states[k] = name_of(eq, i);
        model->x[k] = self->at->slots[i];
        model->rates[k] = self->at->rates[i] * per_second(self, i);
        model->sampled_states += eq->unknowns.at[i].kind == ORR_UNKNOWN_STATE;
        model->dead_times +=
            (i < eq->states && (i - eq->stages) % ORR_DELAY_STAGES == 0) || eq->unknowns.at[i].pade == 1;
        fill_column(self, i, model->a + k, model->c + k, model->state_count);
    }
    for (uint32_t k = 0; k < model->input_count; k++) {
        model->inputs[k] = name_of(eq, self->first_input + k);
        model->u[k] = self->at->slots[self->first_input + k];
        fill_column(self, self->first_input + k, model->b + k, model->d + k, model->input_count);
    }
    for (uint32_t k = 0; k < model->output_count; k++) {
        model->outputs[k] = name_of(eq, self->first_output + k);
        model->y[k] = self->at->rates[self->first_output + k] / eq->dt;
    }
    return model;
}

/* Solves for the changes of what is no state, from those of the rest. */
static orr_linear_model *eliminate(reduction *self, GError **error) {
    const orr_equations *eq = self->eq;
    orr_partials entries = {0};
    g_autofree bool *implicit = g_new0(bool, eq->count);
    for (uint32_t i = 0; i < eq->count; i++) {
        implicit[i] = eq->unknowns.at[i].is_implicit;
        ORR_EACH_SLOPE(k, &eq->unknowns.at[i]) {
            if (i < eq->stages || implicit[i])
                *orr_array_push(&entries) = (orr_partial){i, eq->jacobian.at[k].column, self->at->slopes[k]};
        }
    }
    g_autoptr(orr_pattern) pattern = orr_pattern_new(eq->count, &entries);
    g_autoptr(orr_lu) lu = self->followers = pattern ? orr_lu_new(pattern) : NULL;
    bool is_regular = lu && orr_lu_factor_pencil(lu, &entries, 1, 0, implicit);
    g_free(entries.at);
    if (!is_regular)
        orr_error_add(
            error, ORR_ERROR_SCENARIO, ORR_NOWHERE,
            "the plant cannot be linearised here, since the equations of its unknowns are singular");
    return is_regular ? reduce(self) : NULL;
}

static bool check_point(const reduction *self, GError **error) {
    const orr_equations *eq = self->eq;
    for (uint32_t i = eq->states; i < eq->count; i++)
        if (!isfinite(self->at->rates[i]))
            return orr_error_add(error, ORR_ERROR_SCENARIO, eq->unknowns.at[i].place,
                                 "the plant cannot be linearised here, since %s'%s' is not finite",
                                 i < self->first_output ? "the rate of " : "", eq->unknowns.at[i].name);
    return self->states.length + eq->count - self->first_input <= ORR_MAX_LINEAR_SIZE ||
           orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE,
                         "a linear model has at most %d states, inputs and outputs, and this has %u states",
                         ORR_MAX_LINEAR_SIZE, self->states.length);
}

/* The equations have only what the model declares. */
static bool has_undeclared_rates(orr_run *run) {
    if (!run->continuous.flow.length)
        return false;
    const orr_flow *flow = orr_flow_of(run);
    bool found = flow->additions.length > 0;
    ORR_EACH(job, &flow->jobs)
        found |= job->task && job->subsystem && flow->network.subsystems.at[job->subsystem].feeds.length;
    return found;
}

static double *read_point(const orr_equations *eq, orr_run *run, const orr_equations_request *request) {
    uint32_t first_input = eq->count - request->output_count - request->input_count;
    ORR_EACH(given, &eq->cells)
        orr_run_pull(run, given->source);
    for (uint32_t i = eq->continuous; i < first_input; i++)
        if (eq->unknowns.at[i].cell != ORR_NO_INDEX)
            orr_run_pull(run, eq->unknowns.at[i].cell);
    double *slots = orr_equations_read(eq, run);
    for (uint32_t i = 0; i < request->input_count; i++) {
        const orr_symbol *input = request->inputs[i];
        slots[first_input + i] = input->kind == ORR_SYMBOL_SETTING
                                     ? orr_engine_parameter(run->engine, run->lane, input->index)
                                     : orr_run_read(run, input->cell);
    }
    return slots;
}

/* With the slides that are under way. */
static orr_equations *equations_now(orr_run *run, orr_equations_request request) {
    const orr_network *network = run->continuous.flow.length ? &orr_flow_of(run)->network : NULL;
    for (uint32_t id = 1; network && id < network->guards.length; id++) {
        const orr_guard *guard = &network->guards.at[id];
        if (guard->slide.leader != id || guard->owner > run->model->continuous->blocks.length)
            continue;
        const orr_link *pivot = &guard->binding.links.at[guard->slide.pivot];
        *orr_array_push(&request.slides) =
            (orr_equations_slide){guard->binding.code.rhs->source,
                                  network->subsystems.at[pivot->subsystem].variables.at[pivot->index].cell};
    }
    orr_equations *eq = orr_equations_new(run->model, &request);
    g_free(request.slides.at);
    return eq;
}

orr_linear_model *orr_state_space_new(orr_run *run, const orr_equations_request *request, GError **error) {
    if (has_undeclared_rates(run)) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                      "a run cannot be linearised while a process's work feeds a continuous variable, or "
                      "once C code has added some");
        return NULL;
    }
    for (const orr_symbol *const *input = request->inputs;
         input && input < request->inputs + request->input_count; input++)
        if (orr_continuous_row(run, (*input)->cell).kind == ORR_ROW_UNKNOWN) {
            orr_error_add(error, ORR_ERROR_MISUSE, orr_spec_place((*input)->spec),
                          "'%s' is an unknown, which its equation fixes, so it cannot be an input",
                          (*input)->name);
            return NULL;
        }
    g_autoptr(orr_equations) eq = equations_now(run, *request);
    if (!eq || !eq->count) {
        orr_error_add(
            error, ORR_ERROR_SCENARIO, ORR_NOWHERE,
            "there is nothing to linearise: the model has no operators and no continuous variables");
        return NULL;
    }
    g_autofree double *slots = read_point(eq, run, request), *changes = g_new(double, eq->count);
    g_auto(orr_operating_point) at = orr_operating_point_new(eq, slots);
    g_auto(orr_evaluator) evaluator;
    orr_evaluator_init(&evaluator, eq, run);
    orr_evaluate_dead_times(&evaluator, &at, run->engine, run->lane, false);
    orr_evaluate(&evaluator, &at, true);
    uint32_t first_output = eq->count - request->output_count;
    reduction self = {eq, &at, first_output - request->input_count, first_output, .changes = changes};
    choose_states(&self);
    orr_linear_model *model = check_point(&self, error) ? eliminate(&self, error) : NULL;
    g_free(self.states.at);
    return model;
}
