/* A rate or a recorded equation that sums over n separate parts starts again at every step and event of each,
 * and would cost n² in all. So such a sum becomes a tree of partial sums, each traced by an island of its
 * own, and a change in one term redoes only the sums above it. */
#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"

enum {
    FEWEST_SOURCES = 128, /* that change at their own times; with fewer, the whole sum is quicker */
    BRANCHES = 16,
    MOST_REPEATS = 4,
    DEEPEST = 8, /* products and sums, one inside another, that are searched for a long sum */
};

typedef ORR_ARRAY(orr_ref) refs;

typedef struct {
    orr_sum_splitter of;
    GHashTable *results; /* from 1 + a long sum to 1 + what it has become */
} walk;

static bool is_sum(const orr_node *node) {
    return node->op == ORR_OP_ADD || node->op == ORR_OP_SUB;
}

/* Whether a term reads nothing of the reader's own island. Adds what cuts its steps to `sources`. */
static bool is_foreign(const orr_sum_splitter *self, orr_ref term, GHashTable *sources) {
    const orr_model *model = self->compiler->model;
    g_autoptr(GArray) loads = orr_ir_find(model->ir, &term, 1, ORR_OP_LOAD);
    bool foreign = true;
    for (uint32_t i = 0; i < loads->len; i++) {
        const orr_symbol *read =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        if (read && read->kind == ORR_SYMBOL_CONTINUOUS) {
            foreign &= self->groups[read->index] != self->own;
            read = model->continuous->variables.at[self->groups[read->index]].symbol;
        }
        if (read && 1U << read->kind & (ORR_KIND(CONTINUOUS) | ORR_KIND(VARIABLE) | ORR_KIND(READING)))
            g_hash_table_add(sources, (void *)read);
    }
    return foreign;
}

static orr_ref total_of(orr_ir *ir, const orr_ref *terms, uint32_t count) {
    orr_ref total = terms[0];
    for (uint32_t i = 1; i < count; i++)
        total = orr_ir_add(ir, total, terms[i]);
    return total;
}

static orr_ref trace(const orr_sum_splitter *self, orr_ref sum) {
    orr_model *model = self->compiler->model;
    struct orr_continuous_model *dynamics = model->continuous;
    void *key = GUINT_TO_POINTER(sum + 1);
    if (!g_hash_table_contains(self->made, key)) {
        g_autofree char *name = g_strdup_printf("sum#%u", dynamics->sums.length + 1);
        uint32_t cell = orr_cell_new(orr_compiler_env(self->compiler, 0), name, 0);
        const char *label = "a partial sum";
        orr_rhs_source source = {label, .states = 1, .outputs = &sum, .names = &label, .algebraic = true};
        const orr_rhs *rhs = orr_rhs_of_rates(&dynamics->rhs_set, &source);
        *orr_array_push(&dynamics->sums) = (orr_partial_sum){cell, self->scope, rhs};
        g_hash_table_insert(self->made, key,
                            GUINT_TO_POINTER(orr_ir_load(model->ir, ORR_SPACE_CELL, cell) + 1));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->made, key)) - 1;
}

/* Overwrites the terms. */
static orr_ref tree_of(const orr_sum_splitter *self, orr_ref *terms, uint32_t count) {
    orr_ir *ir = self->compiler->model->ir;
    for (uint32_t sums; count > BRANCHES; count = sums)
        for (uint32_t first = sums = 0; first < count; first += BRANCHES)
            terms[sums++] = trace(self, total_of(ir, terms + first, MIN(BRANCHES, count - first)));
    return total_of(ir, terms, count);
}

static int64_t size_of(const orr_ir *ir, orr_ref ref) {
    g_autoptr(GArray) nodes = orr_ir_reach(ir, &ref, 1);
    return nodes->len;
}

/* Each trace would repeat what the terms share, such as a sum that they are all divided by. */
static bool has_separate_terms(const orr_ir *ir, orr_ref sum) {
    int64_t allowed = MOST_REPEATS * size_of(ir, sum);
    for (const orr_node *node = orr_ir_node(ir, sum); is_sum(node) && allowed >= 0;
         node = orr_ir_node(ir, node->arg[0]))
        allowed -= size_of(ir, node->arg[1]);
    return allowed >= 0;
}

/* Gives `ref` itself unless it has enough sources. */
static orr_ref split_chain(const walk *self, orr_ref ref) {
    orr_ir *ir = self->of.compiler->model->ir;
    if (!has_separate_terms(ir, ref))
        return ref;
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    refs foreign = {0}, own = {0};
    for (orr_ref rest = ref; rest != ORR_NO_REF;) {
        const orr_node *node = orr_ir_node(ir, rest);
        orr_ref term = is_sum(node) ? node->arg[1] : rest;
        refs *list = is_foreign(&self->of, term, sources) ? &foreign : &own;
        *orr_array_push(list) = node->op == ORR_OP_SUB ? orr_ir_unary(ir, ORR_OP_NEG, term) : term;
        rest = is_sum(node) ? node->arg[0] : ORR_NO_REF;
    }
    if (MIN(foreign.length, g_hash_table_size(sources)) >= FEWEST_SOURCES) {
        for (uint32_t i = 0, k = foreign.length - 1; i < k; i++, k--) { /* so that like sums share traces */
            orr_ref later = foreign.at[i];
            foreign.at[i] = foreign.at[k];
            foreign.at[k] = later;
        }
        orr_ref tree = tree_of(&self->of, foreign.at, foreign.length);
        *orr_array_push(&own) = tree;
        ref = total_of(ir, own.at, own.length);
    }
    g_free(foreign.at);
    g_free(own.at);
    return ref;
}

/* It stays out of comparisons and functions, whose switches must see a jump in the instant that it happens.
 */
static orr_ref split(const walk *self, orr_ref ref, int depth) {
    orr_ir *ir = self->of.compiler->model->ir;
    const orr_node *node = orr_ir_node(ir, ref);
    if (!depth ||
        !(is_sum(node) || node->op == ORR_OP_MUL || node->op == ORR_OP_DIV || node->op == ORR_OP_NEG))
        return ref;
    uint32_t length = 1;
    for (const orr_node *link = node; is_sum(link) && length < FEWEST_SOURCES; length++)
        link = orr_ir_node(ir, link->arg[0]);
    if (length == FEWEST_SOURCES) {
        void *key = GUINT_TO_POINTER(ref + 1);
        if (!g_hash_table_contains(self->results, key))
            g_hash_table_insert(self->results, key, GUINT_TO_POINTER(split_chain(self, ref) + 1));
        return GPOINTER_TO_UINT(g_hash_table_lookup(self->results, key)) - 1;
    }
    orr_ref args[2];
    for (uint32_t k = 0; k < node->arity; k++)
        args[k] = split(self, node->arg[k], depth - 1);
    return memcmp(args, node->arg, node->arity * sizeof *args) ? orr_ir_rebuild(ir, node, args) : ref;
}

bool orr_sums_split(const orr_sum_splitter *splitter, orr_ref *values, size_t count) {
    if (splitter->compiler->model->by_cell.length < FEWEST_SOURCES)
        return false;
    g_autoptr(GHashTable) results = g_hash_table_new(NULL, NULL);
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        orr_ref whole = values[i];
        values[i] = split(&(walk){*splitter, results}, whole, DEEPEST);
        has_changed |= values[i] != whole;
    }
    return has_changed;
}
