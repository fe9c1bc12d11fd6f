#include "table.h"

#include "terminal.h"

#include <math.h>

enum { MOST_ROWS = 48, MOST_POINTS = 16, MOST_COLUMNS = 8, DIGITS = 5, MOST_DIGITS = 12, MOST_DECIMALS = 7 };

/* Cells in reading order. Columns with nothing under their heading are left out. */
typedef struct {
    GPtrArray *cells;
    size_t columns;
} grid;

static grid new_grid(size_t columns) {
    return (grid){g_ptr_array_new_with_free_func(g_free), columns};
}

static void add_text(grid *table, const char *text) {
    g_ptr_array_add(table->cells, g_strdup(text ? text : ""));
}

/* With an interval, both numbers end at the second digit of the margin. */
static char *format_estimate(cli_estimate estimate) {
    double size = fabs(estimate.value), last_place = floor(log10(estimate.margin)) - 1;
    if (isnan(size))
        return g_strdup("");
    if (!(estimate.margin > size * pow(10, -MOST_DIGITS) && isfinite(estimate.margin))) {
        bool whole = size >= pow(10, DIGITS - 1) && size < pow(10, MOST_DIGITS);
        return g_strdup_printf(whole ? "%.*f" : "%.*g", whole ? 0 : DIGITS, estimate.value);
    }
    if (fabs(last_place) > MOST_DECIMALS)
        return g_strdup_printf("%.*g ± %.2g", (int)fmax(floor(log10(size)) - last_place + 1, 2),
                               estimate.value, estimate.margin);
    int decimals = (int)fmax(-last_place, 0);
    return g_strdup_printf("%.*f ± %.*f", decimals, estimate.value, decimals, estimate.margin);
}

static void add_estimate(grid *table, cli_estimate estimate) {
    g_ptr_array_add(table->cells, format_estimate(estimate));
}

static void flush_grid(GString *out, grid *table) {
    size_t widths[MOST_COLUMNS] = {0};
    char **cells = (char **)table->cells->pdata;
    for (size_t i = table->cells->len; i-- > 0;)
        if (i >= table->columns || widths[i])
            widths[i % table->columns] = MAX(widths[i % table->columns], cli_terminal_width(cells[i]));
    for (size_t i = 0; i < table->cells->len; i += table->columns) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t c = 0; c < table->columns; c++)
            if (widths[c])
                g_string_append_printf(line, "%s%*s", cells[i + c],
                                       (int)(widths[c] + 3 - cli_terminal_width(cells[i + c])), "");
        cli_terminal_append(g_string_append_c(out, '\n'), stdout, i ? NULL : CLI_BOLD, g_strchomp(line->str));
    }
    g_string_append_c(out, '\n');
    g_ptr_array_unref(table->cells);
}

static void write_figures(GString *out, const cli_results *results, const size_t *order, size_t shown) {
    grid table = new_grid(2 + CLI_FIGURE_COLUMNS);
    add_text(&table, "name");
    for (size_t c = 0; c < CLI_FIGURE_COLUMNS; c++)
        add_text(&table, orr_statistic_name(cli_shown_statistics[c]));
    add_text(&table, "unit");
    for (size_t row = 0; row < shown; row++) {
        size_t i = order[row];
        add_text(&table, results->facts->results[i]);
        for (size_t c = 0; c < CLI_FIGURE_COLUMNS; c++)
            add_estimate(&table, cli_results_estimate(results, 0, i, cli_shown_statistics[c]));
        add_text(&table, cli_results_label(results, results->facts->results[i])->unit);
    }
    flush_grid(out, &table);
}

static void append_interval(GString *out, orr_ends ends) {
    if (isfinite(ends.low) && isfinite(ends.high))
        g_string_append_printf(out, " (%.*g to %.*g)", DIGITS, ends.low, DIGITS, ends.high);
    else if (isfinite(ends.low))
        g_string_append_printf(out, " (at least %.*g)", DIGITS, ends.low);
    else if (isfinite(ends.high))
        g_string_append_printf(out, " (at most %.*g)", DIGITS, ends.high);
}

static void write_quantiles(GString *out, const cli_results *results, size_t result) {
    orr_details details = orr_experiment_details(results->experiment, 0, result);
    if (!details.quantile_count)
        return;
    cli_terminal_append(g_string_append_c(out, '\n'), stdout, NULL, results->facts->results[result]);
    g_string_append_c(out, ':');
    for (size_t i = 0; i < details.quantile_count; i++) {
        g_string_append_printf(out, "%s %g %% up to %.*g", i ? "," : "", 100 * details.probabilities[i],
                               DIGITS, details.quantiles[i]);
        append_interval(out, details.intervals[i]);
    }
    g_string_append_c(out, '\n');
}

static void write_sweep(GString *out, const cli_results *results, size_t result, size_t points) {
    const char *name = results->facts->results[result];
    orr_statistic statistics[] = {ORR_MEAN,
                                  cli_results_label(results, name)->is_tally ? ORR_COUNT : ORR_FINAL};
    grid table = new_grid(1 + 2 * G_N_ELEMENTS(statistics));
    add_text(&table, name);
    for (size_t c = 0; c < G_N_ELEMENTS(statistics); c++) {
        add_text(&table, orr_statistic_name(statistics[c]));
        add_text(&table, "less the first");
    }
    for (size_t point = 0; point < points; point++) {
        g_ptr_array_add(table.cells, cli_results_point_name(results, point));
        for (size_t c = 0; c < G_N_ELEMENTS(statistics); c++) {
            add_estimate(&table, cli_results_estimate(results, point, result, statistics[c]));
            add_estimate(&table,
                         cli_results_difference(results, point, ORR_FIRST_POINT, result, statistics[c]));
        }
    }
    flush_grid(out, &table);
}

typedef struct {
    size_t result;
    int turn; /* how many of its kind come before it; -1 for one that is always shown first */
} candidate;

static int by_turn(const void *a, const void *b) {
    return ((const candidate *)a)->turn - ((const candidate *)b)->turn;
}

static int rank_of(const cli_results *results, size_t result) {
    const cli_label *label = cli_results_label(results, results->facts->results[result]);
    return label->is_result ? 0 : label->is_tally ? 1 : 2;
}

static int by_rank(const void *a, const void *b, void *results) {
    size_t p = ((const candidate *)a)->result, q = ((const candidate *)b)->result;
    return rank_of(results, p) - rank_of(results, q) ?: (p > q) - (p < q);
}

/* The kinds of name take turns, so that many of one kind do not crowd out all of another. */
static void choose_rows(const cli_results *results, size_t *order, size_t shown) {
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
    for (size_t i = 0; i < results->facts->result_count; i++) {
        void *kind = GUINT_TO_POINTER(cli_results_label(results, results->facts->results[i])->kind);
        candidate next = {i, rank_of(results, i) ? GPOINTER_TO_INT(g_hash_table_lookup(turns, kind)) : -1};
        g_hash_table_insert(turns, kind, GINT_TO_POINTER(next.turn + 1));
        g_array_append_val(candidates, next);
    }
    g_array_sort(candidates, by_turn);
    g_array_sort_with_data(g_array_set_size(candidates, (unsigned)shown), by_rank, (void *)results);
    for (size_t i = 0; i < shown; i++)
        order[i] = g_array_index(candidates, candidate, i).result;
}

static void write_results(GString *out, const cli_results *results) {
    const orr_experiment_facts *facts = results->facts;
    size_t points = MIN(facts->point_count, MOST_POINTS),
           shown = MIN(facts->result_count, 2 * MOST_ROWS / (points + 1));
    size_t order[MOST_ROWS] = {0};
    choose_rows(results, order, shown);
    if (!facts->swept_count && shown)
        write_figures(out, results, order, shown);
    for (size_t i = 0; i < shown; i++) {
        if (facts->swept_count)
            write_sweep(out, results, order[i], points);
        else
            write_quantiles(out, results, order[i]);
    }
    if (shown < facts->result_count)
        g_string_append_printf(out, "\nThese are %zu of %zu names; --json has them all.\n", shown,
                               facts->result_count);
    if (points < facts->point_count)
        g_string_append_printf(out, "\nThese are %zu of %zu points; --json has them all.\n", points,
                               facts->point_count);
}

static void write_work(GString *out, const cli_results *results) {
    const orr_work *work = &results->summary->work;
    g_autofree char *start = cli_results_start(results);
    if (start)
        g_string_append_printf(out, "Start: %s.\n", start);
    cli_append_count(out, "Work: ", work->events, "event");
    if (work->ode_steps)
        cli_append_count(out, ", ", work->ode_steps, "solver step");
    if (work->steps) {
        cli_append_count(out, ", ", work->steps, "plant step");
        g_string_append(out, work->compiled ? " in the compiled kernel" : " in the interpreter");
    }
    g_string_append(out, ".\n");
}

void cli_results_write_table(GString *out, const cli_results *results) {
    g_autofree char *headline = cli_results_headline(results), *caveats = cli_results_caveats(results);
    cli_terminal_append(out, stdout, CLI_BOLD, results->title);
    g_string_append_printf(out, ": %s\n", headline);
    if (results->summary->counted)
        write_results(out, results);
    g_string_append(out, g_strrstr(out->str, " ± ") ? "\n± gives the 95 % confidence interval.\n" : "\n");
    write_work(out, results);
    if (*caveats) {
        cli_terminal_append(out, stdout, CLI_RED, caveats);
        g_string_append_c(out, '\n');
    }
}
