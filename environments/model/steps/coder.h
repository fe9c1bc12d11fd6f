/* Compiling the steps of one process. After a problem, the code that is built is never run. */
#pragma once

#include "environments/model/steps/code.h"

#define ORR_NO_SLOT UINT32_MAX

/* The written step that is being compiled. */
typedef struct {
    const orr_spec *spec;
    const orr_spec *argument; /* what follows the verb; NULL if nothing does */
    const char *verb;
    uint32_t number;
} orr_written;

typedef struct {
    orr_compiler *compiler;
    uint32_t scope;
    orr_script *script;
    GPtrArray *slots;   /* the name of each slot of the frame; "" if expressions cannot see it */
    GPtrArray *open;    /* the links that the next step to be emitted will fill */
    GPtrArray *emitted; /* every step */
    uint32_t remaining; /* its slot, in a handler */
    orr_written at;
} orr_coder;

/* Adds a problem at a node. */
#define ORR_STEP_ERROR(coder, node, ...)                                                                     \
    orr_error_add((coder)->compiler->error, ORR_ERROR_SCENARIO, orr_spec_place(node), __VA_ARGS__)

/* Reading the written step. */

/* An entry of the argument's map, or one beside the verb. */
const orr_spec *orr_coder_option(const orr_coder *coder, const char *key);
/* The same, or else the argument itself if it is not a map. */
const orr_spec *orr_coder_subject(const orr_coder *coder, const char *key);
/* Which of the keys, ended by NULL, is given; an argument that is not a map counts as the first. NULL, and
 * a problem, unless exactly one is. */
const char *orr_coder_one_of(orr_coder *coder, const char *const *keys);
/* Adds a problem for each of the keys that is given, though it does not go with `chosen`. */
void orr_coder_refuse(orr_coder *coder, const char *chosen, const char *const *keys);
#define ORR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Names and expressions. A NULL node gives nothing, in silence. */

uint32_t orr_coder_add_slot(orr_coder *coder, const char *name);
uint32_t orr_coder_find_slot(const orr_coder *coder, const char *name); /* or ORR_NO_SLOT */
/* For expressions that cannot draw. It is valid until a slot is added. */
orr_context orr_coder_context(const orr_coder *coder);
const orr_formula *orr_coder_formula(orr_coder *coder, const orr_spec *text);
/* `candidates`, if not NULL, gains every symbol that it may stand for. ORR_ASSIGNABLE is an assignee. */
orr_target orr_coder_target(orr_coder *coder, const char *name, orr_place place, unsigned kinds,
                            GPtrArray *candidates);
orr_target orr_coder_named(orr_coder *coder, const orr_spec *name, unsigned kinds, GPtrArray *candidates);
/* Appends the symbols that a result of orr_compile_target() may stand for. */
void orr_coder_candidates(const orr_coder *coder, orr_ref choice, GPtrArray *candidates);

/* Adds a problem unless the candidates for `name` declare the same names, in order, under `key`. */
void orr_coder_require_alike(orr_coder *coder, const orr_spec *name, const GPtrArray *candidates,
                             const char *key);

/* Emitting. */

orr_step *orr_coder_emit(orr_coder *coder, orr_step_function *run);
/* Emits the step that begins a wait, with its `timeout`. The process resumes at the step after it. */
orr_step *orr_coder_emit_wait(orr_coder *coder, orr_step_function *run);
/* Emits what tests a wait for its time-out. What is emitted next runs only if there was none, until
 * orr_coder_else() is given the result. */
orr_step *orr_coder_emit_outcome(orr_coder *coder);
/* Compiles `else` as the `otherwise` of `test`, which may be NULL, and joins the two ways. */
void orr_coder_else(orr_coder *coder, orr_step *test);
/* Leads the open links to `step`. */
void orr_coder_link(orr_coder *coder, const orr_step *step);
/* Emits `read`, which puts a value in its slot, and gives that to what the option `key` names, if any. */
orr_step *orr_coder_emit_into(orr_coder *coder, const char *key, orr_step_function *read);
/* Emits an assignment of a slot's value to a name. */
void orr_coder_emit_copy(orr_coder *coder, const char *name, orr_place place, uint32_t slot);

/* Emits a step, with a target and a value, for each entry of the argument. */
void orr_coder_emit_each(orr_coder *coder, orr_step_function *run, unsigned kinds);

void orr_coder_steps(orr_coder *coder, const orr_spec *list);

/* The verbs, each of which compiles `coder->at`. */
typedef void orr_verb(orr_coder *coder);
orr_verb orr_step_if, orr_step_while, orr_step_repeat, orr_step_loop, orr_step_exit, orr_step_stop;
orr_verb orr_step_set, orr_step_tally, orr_step_ramp, orr_step_log;
orr_verb orr_step_wait, orr_step_until, orr_step_work, orr_step_signal, orr_step_meet;
orr_verb orr_step_request, orr_step_release, orr_step_capacity, orr_step_put, orr_step_get;
orr_verb orr_step_spawn, orr_step_interrupt, orr_step_suspend, orr_step_resume, orr_step_kill;
/* `wait` for a process. */
orr_verb orr_step_join;
