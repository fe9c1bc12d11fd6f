/* The value and the slopes of one node. */
#include "environments/run.h"
#include "environments/steady/settler.h"

bool orr_settler_is_halted(const orr_settler *s) {
    return orr_run_is_halted(s->run, NULL);
}

void orr_settler_count(orr_settler *s) {
    s->work.evaluations += (double)(s->part.end - s->part.first) / s->network->nodes.length;
}

static double rate_in_c(orr_settler *s, const orr_steady_node *node, const double *slots) {
    const uint32_t *reads = orr_node_reads(s->network, node);
    for (uint32_t k = 0; k < node->reads.count; k++)
        s->run->timeline.cells.at[s->network->nodes.at[reads[k]].cell] = slots[reads[k]];
    orr_continuous_rates(s->run, s->call);
    return s->call[node->index] * s->network->dt;
}

double orr_node_value(orr_settler *s, const orr_steady_node *node, double *slots) {
    if (node->rate_in_c)
        return rate_in_c(s, node, slots);
    orr_inputs inputs;
    inputs.space[0] = slots;
    inputs.streams = NULL;
    if (!node->call)
        return orr_program_value(node->value, &inputs);
    double *results = s->call + node->call->argument_count;
    orr_program_run(node->value, &inputs, s->call);
    node->call->function(node->call, s->call, results, NULL);
    return results[node->result];
}

uint32_t orr_tap_age(orr_settler *s, const orr_steady_node *tap, double *slots) {
    double age = orr_node_value(s, tap, slots);
    return age >= 1 ? (uint32_t)MIN(age, s->stepped.rings[tap->index].length) : 1;
}

double *orr_line_at(const orr_network_state *state, uint32_t line, uint32_t age) {
    const orr_ring *ring = &state->rings[line];
    uint32_t at = ring->newest + age - 1;
    return &state->history[ring->offset + (at < ring->length ? at : at - ring->length)];
}

/* Central differences, for C code. */
static void difference(orr_settler *s, const orr_steady_node *node, double *slots, double *row) {
    row[0] = orr_node_value(s, node, slots);
    for (uint32_t k = 0; k < node->reads.count; k++) {
        uint32_t read = orr_node_reads(s->network, node)[k];
        double x = slots[read], step = 0x1p-17 * fmax(fmax(fabs(x), 0x1p-10 * s->peak[read]), 0x1p-20);
        slots[read] = x + step;
        double above = orr_node_value(s, node, slots);
        slots[read] = x - step;
        double slope = (above - orr_node_value(s, node, slots)) / (2 * step);
        slots[read] = x;
        row[k + 1] = fabs(slope - 1) < 1e-10 ? 1 : slope; /* so that an integrator neither grows nor leaks */
    }
}

double orr_node_linearise(orr_settler *s, uint32_t number, double *slots) {
    const orr_steady_node *node = &s->network->nodes.at[number];
    double *row = s->linear + node->reads.first;
    if (node->kind == ORR_NODE_TAP) {
        memset(row, 0, (node->reads.count + 1) * sizeof *row);
        row[1] = 1.0 / orr_tap_age(s, node, slots);
        row[0] = (slots[orr_node_reads(s->network, node)[0]] - slots[number]) * row[1];
    } else if (node->linearised) {
        orr_program_run(node->linearised, &(orr_inputs){{slots}}, row);
    } else {
        difference(s, node, slots, row);
    }
    for (uint32_t k = 1; k <= node->reads.count; k++)
        if (!isfinite(row[k]) || !isfinite(row[0]))
            row[k] = 0;
    return row[0];
}

void orr_settler_begin_system(orr_settler *s, orr_unknowns unknowns) {
    for (uint32_t i = 0; i < unknowns.count; i++)
        s->position[unknowns.nodes[i]] = i;
    orr_sparse_begin(&s->lu, unknowns.count);
}

bool orr_settler_factor(orr_settler *s, orr_unknowns unknowns) {
    orr_settler_begin_system(s, unknowns);
    for (uint32_t i = 0; i < unknowns.count; i++) {
        const orr_steady_node *node = &s->network->nodes.at[unknowns.nodes[i]];
        const double *slopes = s->linear + node->reads.first + 1;
        for (uint32_t k = 0; k < node->reads.count; k++) {
            uint32_t column = orr_column_of(s, unknowns, orr_node_reads(s->network, node)[k]);
            if (column != ORR_NO_INDEX && slopes[k] != 0)
                orr_sparse_add(&s->lu, column, -slopes[k]);
        }
        orr_sparse_add(&s->lu, i, s->diagonal[i]);
        if (orr_settler_is_halted(s) || !orr_sparse_end_row(&s->lu))
            return false;
    }
    return true;
}
