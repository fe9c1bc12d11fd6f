/* Decides when a set of programs is compiled, and shares its kernel among teams. */
#include "core/engine/programs.h"

#include "core/engine/module.h"
#include "core/ir/instruction.h"

struct orr_program_set {
    orr_programs programs;
    pthread_mutex_t lock;
    double interpreted; /* seconds so far, over all teams */
    double length;      /* of the programs, at most, since those of one shape share their code */
    orr_module *module; /* or NULL */
    uint32_t *functions;
    size_t ops;
    orr_compiled *compiled;
};

static void call_out(const orr_callee *callee, uint32_t position, const double *a, const double *b,
                     double *results, size_t count) {
    const orr_instruction *at = &((const orr_program *)callee->program)->code[position];
    if (at->op != ORR_OP_TABLE)
        return ((const orr_machine *)callee->machine)->apply(at->op, a, b, results, count);
    for (size_t i = 0; i < count; i++)
        results[i] = orr_table_apply(at->data, at->index, a[i], b[i]);
}

orr_callee orr_callee_of(const orr_program *program, const orr_machine *machine) {
    return (orr_callee){program->constants, call_out, program, machine};
}

orr_program_set *orr_program_set_new(orr_programs programs) {
    orr_program_set *set = g_new0(orr_program_set, 1);
    set->programs = programs;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    ORR_EACH(program, &programs)
        set->length += *program && g_hash_table_add(seen, (void *)*program) ? (*program)->length : 0;
    pthread_mutex_init(&set->lock, NULL);
    return set;
}

void orr_program_set_free(orr_program_set *set) {
    g_clear_pointer(&set->module, orr_module_free);
    pthread_mutex_destroy(&set->lock);
    g_free(set->functions);
    g_free(set->compiled);
    g_free((void *)set->programs.at);
    g_free(set);
}

static void link_programs(orr_program_set *set, orr_native_scalar *const *functions) {
    set->compiled = g_new0(orr_compiled, set->programs.length);
    for (uint32_t i = 0; i < set->programs.length; i++)
        if (set->functions[i])
            set->compiled[i] = (orr_compiled){orr_callee_of(set->programs.at[i], orr_machine_pick(0)),
                                              functions[set->functions[i] - 1]};
}

const orr_compiled *orr_program_set_review(orr_program_set *set, double seconds,
                                           const orr_engine_options *options, bool *final) {
    *final = options->backend == ORR_BACKEND_INTERPRETED;
    if (*final)
        return NULL;
    pthread_mutex_lock(&set->lock);
    set->interpreted += seconds;
    if (!set->module && orr_module_is_worth_a_look(set->interpreted, set->length, options)) {
        set->functions = g_new(uint32_t, set->programs.length);
        set->module = orr_module_new(orr_programs_source(&set->programs, set->functions, &set->ops),
                                     orr_machine_pick(0)->flags);
    }
    const void *functions =
        set->module ? orr_module_review(set->module, set->interpreted, (double)set->ops, options, final)
                    : NULL;
    if (functions && !set->compiled)
        link_programs(set, functions);
    const orr_compiled *compiled = set->compiled;
    pthread_mutex_unlock(&set->lock);
    return compiled;
}
