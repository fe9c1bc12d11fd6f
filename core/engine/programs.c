/* Decides when a set of programs is compiled, and shares its kernels among teams. */
#include "core/engine/programs.h"

#include "core/engine/module.h"
#include "core/ir/instruction.h"

static const double worth_a_look = 0.5e-3; /* seconds of interpreting after which the cache is searched */

typedef struct {
    const orr_machine *machine;
    bool alone;
    orr_module *module;
    uint32_t *functions;
    size_t ops;
    orr_compiled *compiled;
} kernel;

struct orr_program_set {
    orr_kernel_entries entries;
    pthread_mutex_t lock;
    double interpreted; /* seconds so far, over all teams */
    ORR_ARRAY(kernel) kernels;
};

static void serve(const orr_callee *callee, uint32_t position, const double *a, const double *b,
                  double *results, size_t count) {
    const orr_instruction *at = &((const orr_program *)callee->program)->code[position];
    if (at->op != ORR_OP_TABLE)
        return ((const orr_machine *)callee->machine)->apply(at->op, a, b, results, count);
    for (size_t i = 0; i < count; i++)
        results[i] = orr_table_apply(at->data, at->index, a[i], b[i]);
}

orr_callee orr_callee_of(const orr_program *program, const orr_machine *machine) {
    return (orr_callee){program->constants, serve, program, machine};
}

orr_program_set *orr_program_set_new(orr_kernel_entries entries) {
    orr_program_set *set = g_new0(orr_program_set, 1);
    set->entries = entries;
    pthread_mutex_init(&set->lock, NULL);
    return set;
}

void orr_program_set_free(orr_program_set *set) {
    if (!set)
        return;
    ORR_EACH(each, &set->kernels) {
        orr_module_free(each->module);
        g_free(each->functions);
        g_free(each->compiled);
    }
    pthread_mutex_destroy(&set->lock);
    g_free(set->kernels.at);
    g_free(set->entries.at);
    g_free(set);
}

static kernel *kernel_for(orr_program_set *set, const orr_machine *machine, bool alone) {
    ORR_EACH(each, &set->kernels)
        if (each->machine == machine && each->alone == alone)
            return each;
    kernel *added = orr_array_push(&set->kernels);
    *added = (kernel){machine, alone, .functions = g_new(uint32_t, set->entries.length)};
    GString *source =
        orr_programs_source(&set->entries, alone ? 1 : machine->width, added->functions, &added->ops);
    added->module = orr_module_new(source, machine->flags);
    return added;
}

static void link_entries(const orr_program_set *set, kernel *self, orr_native_scalar *const *functions) {
    self->compiled = g_new0(orr_compiled, set->entries.length);
    for (uint32_t i = 0; i < set->entries.length; i++)
        if (self->functions[i])
            self->compiled[i] = (orr_compiled){orr_callee_of(set->entries.at[i].program, self->machine),
                                               {functions[self->functions[i] - 1]}};
}

const orr_compiled *orr_program_set_review(orr_program_set *set, const orr_machine *machine, bool alone,
                                           double seconds, const orr_engine_options *options, bool *final) {
    bool wait = options->backend == ORR_BACKEND_COMPILED;
    const orr_compiled *compiled = NULL;
    *final = options->backend == ORR_BACKEND_INTERPRETED;
    pthread_mutex_lock(&set->lock);
    set->interpreted += seconds;
    if (!*final && (wait || set->interpreted > worth_a_look)) {
        kernel *self = kernel_for(set, machine, alone);
        if (wait || set->interpreted > ORR_COMPILE_START + (double)self->ops * ORR_COMPILE_OP)
            orr_module_build(self->module);
        const void *functions = orr_module_poll(self->module, wait, options->halt, final);
        if (functions && !self->compiled)
            link_entries(set, self, functions);
        compiled = self->compiled;
    }
    pthread_mutex_unlock(&set->lock);
    return compiled;
}
