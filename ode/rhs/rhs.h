/* Expressions compiled for the solver. A right-hand side has the shape of an orr_rates_type, so that the
 * network treats expressions and C callbacks alike. Right-hand sides are immutable once made. */
#pragma once

#include "core/ir/program.h"
#include "core/sparse.h"
#include "ode/methods/terms.h"
#include <orrery/rates.h>

/* What a right-hand side's programs load. The arguments are the cells that it reads, then the locals, then a
 * value for each switch or, in a test, for each of `own`. */
enum { ORR_SPACE_CLOCK = ORR_SPACE_FREE, ORR_SPACE_OWN, ORR_SPACE_ARGUMENT };
/* In ORR_SPACE_CLOCK. Comparisons that hold on equality also hold within the slack. */
enum { ORR_CLOCK_TIME, ORR_CLOCK_SLACK, ORR_CLOCK_SIZE };
/* A test with more than this many comparisons, or variables, is not treated as linear. */
enum { ORR_MOST_MARGINS = 16 };

typedef struct orr_rhs {
    orr_rates_type shape; /* its sizes and name; the callbacks are NULL */
    uint32_t number;      /* its index in its set */
    orr_extent sequel;    /* what its host is likely to read when it flips, for prefetching */
    orr_place place;
    bool is_test; /* it gives a test's value, and not rates */
    ORR_ARRAY(uint32_t) reads, feeds, locals;
    const orr_program *value;
    const orr_ref *outputs; /* of `value`, and then of `phases`, in the set's IR */
    bool timed;             /* `value` reads the time */

    /* Rates. Whatever in them would jump or bend is a switch: a test whose value is held between the times at
     * which it is found to change. */
    ORR_ARRAY(const struct orr_rhs *) switches;
    const orr_program *partials; /* or NULL, for differences */
    orr_partials pattern;      /* of each partial: its output, and its variable (own ones, then arguments) */
    const orr_program *phases; /* or NULL: what must change by several units for a pulse to come and go */
    bool sweeps;               /* some phase moves even while nothing ramps */
    bool looks_up;             /* it has a key or an index that could be missing */
    bool has_roots;            /* see islands/resting.c */
    bool is_implicit;          /* some outputs are the residuals of unknowns: see islands/unknowns.c */
    const char **names;        /* of the outputs */
    orr_place *places;         /* likewise, or NULL */

    /* A test: an expression that is constant in stretches. */
    ORR_ARRAY(uint32_t) own;    /* the variables that it reads, of the subsystem that it serves */
    ORR_ARRAY(uint32_t) blends; /* the arguments whose cells are ORR_BLENDS */
    orr_ref source;             /* as it was given, over cells and locals */
    const orr_program *margins; /* the difference of the sides of each comparison that moves */
    /* For a condition on variables: `value`, where each margin counts as 0 within its leeway (a local). */
    const orr_program *with_leeway;
    /* Unless it is linear: the margins, their rates from those of the arguments (in ORR_SPACE_OWN), and then
     * whatever else in it can jump. */
    const orr_program *slopes;
    ORR_ARRAY(uint8_t) comparisons; /* the orr_op of each */
    bool smooth;                    /* a switch at which the rates do not jump */
    bool nested;   /* a switch that reads what another may switch on; or rates that have one */
    bool may_rest; /* a switch of rates with roots, on one comparison of variables */
    bool
        may_slide; /* a switch at which the rates may jump, on one comparison of variables; it has `slopes` */
    bool is_root;  /* a switch that holds while a root's operand is negative */
    double depth;  /* of such a switch, if the root may bring its operand to rest: see orr_scale */
    /* One that reads variables has a twin with the same arguments, for while any of them ramps. */
    const struct orr_rhs *twin;
    bool for_ramps;
} orr_rhs;

/* The rates and their partials have a kernel each, since explicit steps never repay the second. */
enum { ORR_ENTRY_RATES, ORR_ENTRY_PARTIALS, ORR_RHS_ENTRIES };

/* One of those, as some networks use it. All zeroes is a new one. */
typedef struct {
    const struct orr_compiled *compiled; /* by the number of a right-hand side; NULL until it is ready */
    uint64_t interpreted, next_review;   /* instructions since the last review */
} orr_rhs_kernel;

static inline bool orr_op_is_equality(orr_op op) {
    return op == ORR_OP_EQ || op == ORR_OP_NE;
}

/* Whether rates may need a switch for it. */
bool orr_rhs_may_switch(const orr_node *node);

/* How a cell can change between events. */
typedef enum {
    ORR_HOLDS,
    ORR_MAY_RAMP,
    ORR_FLOWS,
    ORR_BLENDS, /* It is NaN except during a slide. Rates read it as NaN, since they are blended whole. */
} orr_motion;

/* Makes and keeps right-hand sides. Their expressions load cells (of which 0 is the time) and locals. */
typedef struct {
    orr_ir *ir;
    orr_program_cache *program_cache; /* owns all that the set makes, and must outlive it */
    orr_motion (*motion)(const void *host, uint32_t cell);
    const void *host;
    ORR_ARRAY(orr_rhs *) rhs_list;
    GHashTable *stairs; /* for a table, one that rises at each of its points */
} orr_rhs_set;

void orr_rhs_set_clear(orr_rhs_set *rhs_set);

/* Whether a load of the right-hand side reads a continuous variable, or for a twin a ramp. */
bool orr_rhs_is_variable(const orr_rhs_set *rhs_set, const orr_rhs *rhs, const orr_node *load);

typedef struct {
    const char *name; /* for errors; it must outlive the set, as must `names` themselves */
    orr_place place;
    const orr_ref *own; /* the loads that stand for its own variables */
    uint32_t states;
    const uint32_t *feeds; /* cells */
    uint32_t feed_count;
    const orr_ref *outputs; /* the rates of its own variables, then what it feeds */
    const char *const *names;
    bool algebraic;          /* the one output is a value to be traced, and no load stands for it */
    const orr_place *places; /* of the outputs, if they are not all at `place` */
    bool is_implicit;
} orr_rhs_source;

const orr_rhs *orr_rhs_of_rates(orr_rhs_set *rhs_set, const orr_rhs_source *source);
/* Of `source` it uses the name, the place and the own variables. */
const orr_rhs *orr_rhs_of_test(orr_rhs_set *rhs_set, const orr_rhs_source *source, orr_ref test);

/* Expressions whose comparisons can be made at another point than the rest, and so on either side of a slide.
 * The program reads locals: the values of the cells, and then those at the other point. */
typedef struct {
    const orr_program *program;
    const uint32_t *cells; /* ascending */
    uint32_t count;
} orr_two_sided;

/* NULL unless they compare a continuous variable. */
const orr_two_sided *orr_two_sided_new(orr_rhs_set *rhs_set, const orr_ref *values, size_t count);
/* Its place among the `cells`, or NULL. */
const uint32_t *orr_two_sided_find(const orr_two_sided *code, uint32_t cell);
