/* The state of turning a checked description into a plain one.
 *
 * Environments are built from the top down. Each then has its ageing and its plans lowered to operators and
 * processes, and at last loses the keys that are not plain. Names meet by their full spelling, so a parent
 * gives a child a value that is worked out in the parent's own scope by declaring "child.name" itself. */
#pragma once

#include "environments/names/namespace.h"
#include "tree.h"

/* One environment of the result. */
typedef struct orr_level {
    orr_namespace space; /* It comes first, so that it can be cast to its level. */
    struct orr_level *parent;
    char *path;       /* The root's full name is "". */
    const char *name; /* This is the end of the path, after the parent's. */
    orr_spec *spec;
    /* It was made from these bodies, which keep its definitions. A later one wins. */
    GPtrArray *sources;
    orr_spec *words;        /* Its ${placeholders} stand for these. */
    orr_spec *degradations; /* This defines each kind that it has. */
    orr_spec *conditions;   /* Under a probe, this lists what its `parts` asked about. */
    GHashTable *by_path;    /* This is the expansion's table of levels, or NULL. */
    unsigned depth;
    bool hidden; /* Nothing in it is recorded by default. */
} orr_level;

typedef enum {
    ORR_DECLARED_OPERATOR,
    ORR_DECLARED_ALIAS,
    ORR_DECLARED_VARIABLE,
    ORR_DECLARED_CONTINUOUS
} orr_declared_kind;

typedef struct {
    orr_name_binding binding; /* It comes first, so that it can be cast to this. */
    orr_declared_kind kind;
    orr_level *level;
    orr_spec *node;
} orr_declared_name;

typedef struct {
    bool follows;      /* It follows another signal, which a change must not reach through it. */
    orr_level *driver; /* This level has the alias or the equation by which it follows. */
    bool exported;     /* It is a unit's name for one of its ports, such as <tag>.installed. */
} orr_driven;

/* Stands where a value was set from outside, to see whether the model uses that value. */
#define ORR_PROBE "_probe_"

typedef struct {
    bool has_effect;
    char *obstacle; /* This says why it has none, if that is known. */
} orr_expansion_probe;

typedef struct {
    GError **error;
    GPtrArray *levels; /* Parents come before their children. */
    GHashTable *level_by_path;
    GHashTable *declared;       /* It maps full names to orr_declared_name. */
    GHashTable *process_names;  /* It counts the generated processes that asked for each full name. */
    GHashTable *driven;         /* It maps wired ports and exogenous targets to orr_driven. */
    GPtrArray *kept;            /* These orr_spec nodes are freed at the end. */
    GHashTable *inputs;         /* The operators with these full names stand for ports and sources. */
    orr_expansion_probe *probe; /* It is NULL unless a setting is being tried. */
    size_t weight;
    GError **warnings; /* It is NULL unless they are wanted. */
    /* This many faults and tasks are being added, each called by the one before. */
    unsigned action_depth;
} orr_expansion;

/* expand.c */

/* Expands a raw description that has ORR_PROBE in it, for the sake of the verdict. */
void orr_expand_probed(const orr_spec *raw, orr_expansion_probe *probe);

/* names.c */

char *orr_level_full_name(const orr_level *level, const char *name);
/* Notes the level's operators, aliases and variables, or one of them. */
void orr_level_declare_all(orr_expansion *self, orr_level *level);
void orr_level_declare(orr_expansion *self, orr_level *level, orr_declared_kind kind, orr_spec *node);
/* Looks for `name` from `level` upwards, in one of the expansion's tables by full name. */
void *orr_level_find(GHashTable *table, const orr_level *level, const char *name);
/* The level that a dotted name leads into, if that has been built. */
const orr_level *orr_level_child_in(const orr_level *level, const char *name);
/* Follows aliases, leaving `*level` and `*name` at the last. NULL if that is not declared. */
const orr_declared_name *orr_level_resolve(const orr_expansion *self, orr_level **level, const char **name);
/* The signal that `name` follows, if it is a wired port or an alias of one; otherwise NULL. */
const char *orr_level_leader(const orr_expansion *self, const orr_level *level, const char *name);
/* The value of text that reads only parameters which are not drawn. */
bool orr_level_constant(const orr_level *level, const char *text, double *value);
/* The same for a node, with a problem if it has none. */
bool orr_level_require_constant(orr_expansion *self, const orr_level *level, const orr_spec *node,
                                double *value);
/* The same for a whole number, which is left alone if there is no node. */
bool orr_level_read_count(orr_expansion *self, const orr_level *level, const orr_spec *node, int least,
                          double *count);
bool orr_level_has_parameter(const orr_level *level, const char *name);
/* Whether text reads only parameters, of which some are not constant. */
bool orr_level_is_drawn(const orr_level *level, const char *text);
/* Whether a constant, or a parameter that it reads, is written with a unit of time. */
bool orr_level_has_unit(const orr_level *level, const char *text);
/* Whether text calls a distribution. */
bool orr_has_draw(const char *text);
/* Whether a letter can be part of a name, other than '-' and a subscript. */
bool orr_is_in_name(char letter);
/* Whether text is a value that needs no names or draws. */
bool orr_is_literal(const char *text);
/* The first place where `text` has `name` by itself, and not as part of a longer one; or NULL. */
const char *orr_name_in(const char *text, const char *name);
/* Whether any text under `node` does. */
bool orr_mentions(const orr_spec *node, const char *name);
/* Whether the byte of `text` at `at` belongs to one of some words that have hyphens. */
bool orr_is_in_word(GHashTable *words, const char *text, const char *at);
/* A copy with `meaning` wherever it has `name`, except within `words`, which may be NULL. A number does not
 * replace a name that has a subscript. */
orr_spec *orr_reworded(const orr_spec *node, const char *name, const char *meaning, GHashTable *words);

/* arrays.c */

/* The set in sight that has this name: a list of labels, or a size. NULL if there is none. */
const orr_spec *orr_level_set(const orr_level *level, const char *name);
/* The position of `sugar` or `comp.sugar`, or -1. */
int64_t orr_level_label(const orr_level *level, const char *name);
static inline bool orr_is_array(const orr_spec *entry) {
    return orr_spec_get(entry, "over");
}
/* The entry of a section for the array that `name` is an element of, as "C[salt]" is; or NULL. */
orr_spec *orr_array_of(const orr_spec *section, const char *name);
/* The entry under which one element of an array of maps has keys of its own, which is added if need be. */
orr_spec *orr_element_entry(orr_spec *section, const char *name);
/* Adds an array to a section, with the dimensions of `like`. */
orr_spec *orr_put_array(orr_spec *section, const char *name, const orr_spec *like, const orr_spec *value);
/* The text that gives one element of an array of parameters, whose subscripts are numbers; or NULL. */
const char *orr_element_text(const orr_level *level, const orr_spec *section, const char *name);

/* reach.c */

/* The names that some expressions read, also through parameters, equations, aliases and ports. All the
 * members of an array count as one. */
typedef struct orr_reach orr_reach;

orr_reach *orr_reach_new(const orr_expansion *expansion);
void orr_reach_free(orr_reach *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_reach, orr_reach_free)
/* Adds an expression, which may be NULL. Returns whether it names anything that changes during a run. */
bool orr_reach_add(orr_reach *self, const orr_level *level, const char *text);
bool orr_reach_has(const orr_reach *self, const orr_level *level, const char *name);

/* exact.c */

/* Takes the ports and sources that feed a rate out of the plant, where they would hold between ticks. */
void orr_lower_exact_inputs(orr_expansion *expansion);

/* effect.c */

/* Looks for the probe in what the model uses, once the levels are plain. */
void orr_follow_probe(orr_expansion *expansion);

/* words.c */

/* A copy with each ${word} or ${constant expression} filled in, and each [subscript] that reads `index`
 * worked out. */
orr_spec *orr_words_copy(orr_expansion *self, const orr_level *level, const orr_spec *node);
/* Gives the level its words: id, path, letters, number, dt, its options and its ports. */
void orr_words_define(orr_expansion *self, orr_level *level);
/* Fills in and checks the level's keys, except those of its children. */
void orr_words_apply(orr_expansion *self, orr_level *level);

/* build.c */

orr_level *orr_build_root(orr_expansion *self, const orr_spec *body);
void orr_level_free(orr_level *level);
/* One of the level's own definitions, in a section such as `fault_kinds`; NULL if it has none. */
const orr_spec *orr_level_definition(const orr_level *level, const char *section, const char *name);
/* Counts nodes against the limit and against memory: false, with a problem, once either is passed. */
bool orr_expansion_charge(orr_expansion *self, size_t weight, const orr_spec *cause);
/* Lays over the level whichever of its `parts` apply. */
void orr_level_add_parts(orr_expansion *self, orr_level *level);

/* arguments.c */

/* What the entry of a unit, or the `members` of a child, says about one member. */
orr_spec *orr_arguments_of(orr_expansion *self, orr_level *parent, const orr_spec *entry, bool is_unit,
                           const char *index);
/* Gives them to the level, which gains its words and its parts on the way. */
void orr_arguments_apply(orr_expansion *self, orr_level *level, orr_spec *arguments);

/* library.c */

extern const char orr_library_text[];
/* The template that `name` names from `level`, other than `except`. After a problem, NULL or the likeliest.
 */
const orr_spec *orr_template_find(const orr_level *level, const orr_spec *name, const orr_spec *except,
                                  GError **error);
/* Those of process@1, read when first needed. */
const orr_spec *orr_library_templates(void);

/* override.c */

/* The start of the `file` in the place of a value that orr_scenario_set() gave. Its name follows. */
#define ORR_SET_PREFIX "--set "
bool orr_was_set(const orr_spec *value);
/* Gives a continuous variable, an unknown or an element of either its `guess`, or else its `initial`. */
bool orr_override_start(orr_spec *section, const char *name, const orr_spec *value);
/* Changes what `name` names in an environment that is not built yet. Otherwise `nearest` has a guess. */
bool orr_override(orr_spec *environment, const char *name, const orr_spec *value, orr_nearest *nearest);

/* wiring.c, in the order of use */

void orr_wire_inputs(orr_expansion *self, orr_level *level, const orr_spec *inputs);
/* Lowers `exogenous`, `ports` and `exports`, before the level's children are built. */
void orr_wire_level(orr_expansion *self, orr_level *level);
/* Checks and labels the targets of `exogenous`, after they are. */
void orr_wire_targets(orr_expansion *self, orr_level *level);
/* Lets the `inner` names of an exported unit hang on its tag, once degradations have added theirs. */
void orr_wire_inner_names(orr_expansion *self, orr_level *level);
/* Refuses to change a name that follows a signal, since that would change it for all its readers. */
bool orr_wire_check_change(orr_expansion *self, const orr_level *level, const char *name, orr_place place);
/* The same for each `set` and `ramp` under `node`, so that a fault or task is refused at its `caller`. */
bool orr_wire_check_steps(orr_expansion *self, const orr_level *level, const orr_spec *node,
                          const orr_spec *locals, const orr_spec *caller);
void orr_hide_private_names(orr_level *level);

/* actions.c */

typedef enum { ORR_ACTION_FAULT, ORR_ACTION_TASK } orr_action_kind;

void orr_lower_degradations(orr_expansion *self, orr_level *level);
/* Appends the steps that start the fault or task `name` on `target`. `call` may have a magnitude, a profile,
 * an `over`, a duration and an id. */
void orr_action_start(orr_expansion *self, orr_level *level, orr_spec *steps, orr_action_kind action,
                      const orr_spec *name, const orr_spec *target, const orr_spec *call);
/* Lowers the `fault` and `task` steps that are anywhere under `node`. */
void orr_lower_action_steps(orr_expansion *self, orr_level *level, orr_spec *node);

/* plans.c */

/* Adds a process with no steps yet, at the place of `entry` and with its lanes. Its name is made unique. */
orr_spec *orr_plan_process(orr_expansion *self, orr_level *level, const orr_spec *entry, const char *origin,
                           const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Starts it by an intervention for each `at` of `entry`, so that all with the same `at` apply in written
 * order. */
void orr_plan_start(orr_level *level, orr_spec *process, const orr_spec *entry);
/* Starts one that recurs. Its priority keeps its written order among those that recur, and puts it after
 * every `at`. With `order: written`, it goes before them unless one is written before it. */
void orr_plan_recur(const orr_level *level, orr_spec *process);
/* Appends a step that sets a local, whose name starts with an underscore so that it hides none of the user's.
 */
void orr_plan_set_local(orr_spec *process, orr_spec *steps, const char *local, const char *value);
/* Appends an empty step. */
orr_spec *orr_plan_step(orr_spec *steps);
/* Appends a step that chooses an entry of `weights` at random. orr_plan_branch() then returns the steps to
 * run if the one at `position` was chosen. */
void orr_plan_pick(orr_expansion *self, orr_level *level, orr_spec *process, orr_spec *steps,
                   const orr_spec *weights);
orr_spec *orr_plan_branch(orr_spec *steps, size_t position);
/* What changing `target` means: the mean of a random source, or else the target itself. */
char *orr_plan_target(orr_expansion *self, orr_level *level, const char *target, orr_place place);
/* Lowers the plan, random faults and the faults among the interventions. */
void orr_lower_plans(orr_expansion *self, orr_level *level);

/* regimes.c */

/* `plan.start`, or else the first that a cycle or a chain names; NULL if the plant starts in no regime. */
const char *orr_starting_regime(const orr_spec *plan);
void orr_lower_regimes(orr_expansion *expansion, orr_level *level);

/* family.c */

/* Run p * histories + h has that noise key by default, and the parameter key p. */
void orr_lower_family(orr_expansion *self, orr_level *level);
/* Makes the level's interventions, plans and faults the same in all histories of a plant. */
void orr_share_plan_draws(orr_expansion *self, orr_level *level);

/* modes.c */

/* Whether text is MAN, AUTO or CAS, in any case, and is not a name of the user's. */
bool orr_is_mode(const orr_expansion *self, const orr_level *level, const char *text);
void orr_declare_modes(orr_expansion *self, orr_spec *root);

/* notices.c */

void orr_lower_notices(orr_expansion *self, orr_level *level);

/* roles.c */

void orr_label_roles(const orr_expansion *self);

/* warnings.c */

/* Adds to the expansion's warnings, once the plans are lowered. */
void orr_find_warnings(orr_expansion *self);

/* word_choice.c */

bool orr_has_word_choices(const orr_spec *raw);
/* Replaces each choice between words in a raw description, which may be NULL, by one of them. */
void orr_choose_words(orr_spec *raw, GError **error);

/* tables.c */

/* Turns every table into columns of numbers on the run's clock. */
void orr_lower_tables(orr_expansion *self);
