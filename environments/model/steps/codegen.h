/* Compiling the steps of one process. After a problem, the code that is built is never run. */
#pragma once

#include "environments/model/expression.h"
#include "environments/model/steps/code.h"

/* The written step that is being compiled. */
typedef struct {
    const orr_spec *spec;
    const orr_spec *argument; /* what follows the verb; NULL if nothing does */
    const char *verb;
    uint32_t number;
    uint32_t position;      /* among the steps of its own process, in pre-order from 1 */
    const orr_spec *stream; /* the `stream` of this step or of the nearest around it, or NULL */
    uint32_t stream_position;
    uint32_t depth; /* how many steps and calls it is in */
} orr_written;

typedef struct {
    orr_compiler *compiler;
    uint32_t scope;
    orr_script *script;
    GPtrArray *slots;   /* the name of each slot of the frame; "" if expressions cannot see it */
    GPtrArray *open;    /* the links that the next step to be emitted will fill */
    uint32_t remaining; /* its slot, in a handler */
    orr_written at;
    orr_procedure *procedure; /* whose steps are being compiled */
    uint32_t positions;       /* how many of them have been */
    GPtrArray *breaks;        /* the links that leave the innermost loop, or NULL outside one */
    bool in_handler;
} orr_codegen;

/* Adds a problem at a node. */
#define ORR_STEP_ERROR(gen, node, ...)                                                                       \
    orr_error_add((gen)->compiler->error, ORR_ERROR_SCENARIO, orr_spec_place(node), __VA_ARGS__)

/* Reading the written step. */

/* An entry of the argument's map, or one beside the verb. */
const orr_spec *orr_codegen_option(const orr_codegen *gen, const char *key);
/* The same, or else the argument itself if it is not a map. */
const orr_spec *orr_codegen_subject(const orr_codegen *gen, const char *key);
/* Which of the keys, ended by NULL, is given; an argument that is not a map counts as the first. NULL, and
 * a problem, unless exactly one is. */
const char *orr_codegen_one_of(orr_codegen *gen, const char *const *keys);
/* Adds a problem for each of the keys that is given, though it does not go with `chosen`. */
void orr_codegen_refuse(orr_codegen *gen, const char *chosen, const char *const *keys);
#define ORR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Names and expressions. A NULL node gives nothing, in silence. */

uint32_t orr_codegen_add_slot(orr_codegen *gen, const char *name);
uint32_t orr_codegen_find_slot(const orr_codegen *gen, const char *name); /* or ORR_NO_SLOT */
/* For expressions that cannot draw. It is valid until a slot is added. */
orr_context orr_codegen_context(const orr_codegen *gen);
/* The name of the streams that are drawn from under `key` of this step. Free it with g_free(). */
char *orr_codegen_site(const orr_codegen *gen, const char *key);
const orr_formula *orr_codegen_formula(orr_codegen *gen, const orr_spec *text);
/* `candidates`, if not NULL, gains every symbol that it may stand for. ORR_ASSIGNABLE is an assignee. */
orr_target orr_codegen_target(orr_codegen *gen, const char *name, orr_place place, unsigned kinds,
                              GPtrArray *candidates);
orr_target orr_codegen_named(orr_codegen *gen, const orr_spec *name, unsigned kinds, GPtrArray *candidates);
/* Appends the symbols that a result of orr_compile_target() may stand for. */
void orr_codegen_candidates(const orr_codegen *gen, orr_ref choice, GPtrArray *candidates);

/* Adds a problem unless the candidates for `name` declare the same names, in order, under `key`. */
void orr_codegen_require_alike(orr_codegen *gen, const orr_spec *name, const GPtrArray *candidates,
                               const char *key);

/* Emitting. */

orr_step *orr_codegen_emit(orr_codegen *gen, orr_step_op op);
/* Emits the step that begins a wait, with its `timeout`. The process resumes at the step after it. */
orr_step *orr_codegen_emit_wait(orr_codegen *gen, orr_step_op op);
/* Emits what tests a wait for its time-out. What is emitted next runs only if there was none, until
 * orr_codegen_else() is given the result. */
orr_step *orr_codegen_emit_outcome(orr_codegen *gen);
/* Compiles `else` as the `otherwise` of `test`, which may be NULL, and joins the two ways. */
void orr_codegen_else(orr_codegen *gen, orr_step *test);
/* Leads the open links to `step`. */
void orr_codegen_link(orr_codegen *gen, const orr_step *step);
/* Emits `read`, which puts a value in its slot, and gives that to what the option `key` names, if any. */
orr_step *orr_codegen_emit_into(orr_codegen *gen, const char *key, orr_step_op read);
/* Emits an assignment of a slot's value to a name. */
void orr_codegen_emit_copy(orr_codegen *gen, const char *name, orr_place place, uint32_t slot);

/* Emits a step, with a target and a value, for each entry of the argument. */
void orr_codegen_emit_each(orr_codegen *gen, orr_step_op op, unsigned kinds);

/* Emits what answers a wait's `rank`. It comes after the answer to a filter, and before all else. */
void orr_codegen_emit_rank(orr_codegen *gen, orr_step *wait, const orr_formula *rank);

/* Begins a procedure of the script, whose locals are the next slots to be added. */
orr_procedure *orr_codegen_add_procedure(orr_codegen *gen, const char *name, const orr_spec *spec);
/* Compiles the handlers of the present procedure, apart from the open links. */
void orr_codegen_handlers(orr_codegen *gen);
/* Whether a name that a process gets for free can be seen: any that the scenario declares hides it. */
bool orr_codegen_is_free_name(const orr_codegen *gen, const char *name);
/* The position among a process's locals of the one that an entry of `with` names, or ORR_NO_SLOT and a
 * problem. */
uint32_t orr_codegen_find_local(orr_codegen *gen, const orr_symbol *process, const orr_spec *entry);

void orr_codegen_steps(orr_codegen *gen, const orr_spec *list);

/* The verbs, each of which compiles `gen->at`. */
typedef void orr_verb(orr_codegen *gen);
orr_verb orr_step_if, orr_step_while, orr_step_repeat, orr_step_loop, orr_step_exit, orr_step_stop;
orr_verb orr_step_break, orr_step_call;
orr_verb orr_step_set, orr_step_tally, orr_step_ramp, orr_step_heading, orr_step_log, orr_step_record;
orr_verb orr_step_wait, orr_step_until, orr_step_work, orr_step_signal, orr_step_meet;
orr_verb orr_step_request, orr_step_release, orr_step_capacity, orr_step_put, orr_step_get;
orr_verb orr_step_spawn, orr_step_interrupt, orr_step_suspend, orr_step_resume, orr_step_kill;
/* `wait` for a process. */
orr_verb orr_step_join;
