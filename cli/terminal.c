#include "terminal.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    SHOWN_AROUND_CARET = 60, /* characters of a long line, on each side */
    BAR_WIDTH = 30,
    BAR_AFTER_US = 500000,
    BAR_EVERY_US = 100000,
    ADVICE_AFTER_US = 2000000,
};

static bool is_terminal(FILE *stream) {
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void cli_terminal_append(GString *out, FILE *stream, const char *style, const char *text) {
    const char *no_colour = g_getenv("NO_COLOR");
    /* mpirun makes standard output a terminal wherever it really goes, but not standard error. */
    bool styled = style && !(no_colour && *no_colour) && is_terminal(stream) && is_terminal(stderr);
    if (styled)
        g_string_append_printf(out, "\033[%sm", style);
    for (const char *c = text; *c; c++)
        g_string_append_c(out, g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t' ? '?' : *c);
    if (styled)
        g_string_append(out, "\033[0m");
}

size_t cli_terminal_width(const char *text) {
    size_t width = 0;
    for (const char *c = text; *c; c = g_utf8_find_next_char(c, NULL))
        width += g_unichar_iswide(g_utf8_get_char(c)) + !g_unichar_iszerowidth(g_utf8_get_char(c));
    return width;
}

/* The line of a place, or NULL. A column well past its end is in text that goes on below, and moves there. */
static char *find_line(orr_place *place) {
    g_autofree char *text = NULL;
    if (!g_file_test(place->file, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(place->file, &text, NULL, NULL))
        return NULL;
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    char *rest = g_str_has_prefix(text, byte_order_mark) ? g_utf8_next_char(text) : text;
    for (uint32_t i = 1; i < place->line && rest; i++)
        strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\n")) && g_utf8_validate(line, -1, NULL); place->line++) {
        uint32_t end = (uint32_t)g_utf8_strlen(g_strchomp(line), -1) + 1;
        if (place->column <= end || !rest || *rest != ' ')
            return g_strdup(line);
        place->column += (uint32_t)strspn(rest, " ") - end;
    }
    return NULL;
}

static void append_excerpt(GString *out, const char *line, orr_place place) {
    long length = g_utf8_strlen(line, -1), column = CLAMP((long)place.column - 1, 0, length);
    long first = MAX(column - SHOWN_AROUND_CARET, 0);
    g_autofree char *shown = g_utf8_substring(line, first, MIN(length, first + 2 * SHOWN_AROUND_CARET));
    g_string_append_printf(out, "%5u | ", place.line);
    cli_terminal_append(out, stderr, NULL, g_strdelimit(shown, "\t", ' '));
    *g_utf8_offset_to_pointer(shown, column - first) = '\0';
    int indent = (int)cli_terminal_width(shown);
    g_string_append_printf(out, "\n%*s | %*s", MAX(5, (int)log10(place.line) + 1), "", indent, "");
    cli_terminal_append(out, stderr, CLI_RED, "^");
    g_string_append_c(out, '\n');
}

static void show_problem(orr_place place, const char *text, bool with_excerpt) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *line = place.file ? find_line(&place) : NULL;
    g_autofree char *where = place.file ? g_strdup_printf("%s:%u:%u: ", place.file, place.line, place.column)
                                        : g_strdup("orrery: ");
    cli_terminal_append(out, stderr, CLI_BOLD, where);
    cli_terminal_append(out, stderr, CLI_RED, "error: ");
    cli_terminal_append(out, stderr, NULL, text);
    g_string_append_c(out, '\n');
    if (line && with_excerpt)
        append_excerpt(out, line, place);
    fputs(out->str, stderr);
}

static int compare_places(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    orr_place p = ((const orr_problem *)a)->place, q = ((const orr_problem *)b)->place;
    if (p.file != q.file)
        return p.file && q.file ? strcmp(p.file, q.file) : p.file ? -1 : 1;
    return p.line != q.line ? (int)(p.line - q.line) : (int)(p.column - q.column);
}

void cli_terminal_error(const GError *error) {
    size_t count = 0;
    const orr_problem *found = orr_error_problems(error, &count);
    g_autofree orr_problem *problems = g_memdup2(found, count * sizeof *found);
    g_qsort_with_data(problems, (int)count, sizeof *problems, compare_places, NULL);
    for (size_t i = 0; i < count; i++)
        show_problem(problems[i].place, problems[i].text,
                     i + 1 == count || compare_places(&problems[i], &problems[i + 1], NULL));
    if (!count)
        show_problem(ORR_NOWHERE, error->message, false);
}

void cli_terminal_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) out = g_string_new("orrery: ");
    cli_terminal_append(out, stderr, NULL, text);
    fprintf(stderr, "%s\n", out->str);
}

void cli_progress_show(cli_progress_bar *bar, double fraction) {
    int64_t now = g_get_monotonic_time();
    if (bar->advice && now - bar->started > ADVICE_AFTER_US) {
        cli_progress_hide(bar);
        cli_terminal_note("%s", g_steal_pointer(&bar->advice));
    }
    if (now - bar->started < BAR_AFTER_US || now - bar->shown < BAR_EVERY_US || !is_terminal(stderr))
        return;
    bar->shown = now;
    double spent = (double)(now - bar->started) / G_USEC_PER_SEC;
    if (!(fraction > 0)) {
        fprintf(stderr, "\rrunning for %.0f s\033[K", spent);
        return;
    }
    fraction = fmin(fraction, 1);
    char filled[BAR_WIDTH + 1] = "";
    memset(filled, '#', (size_t)(fraction * BAR_WIDTH));
    long left = lround(fmin(spent * (1 - fraction) / fraction, 1e9));
    fprintf(stderr, "\r[%-*s] %3.0f %%  %ld:%02ld:%02ld left\033[K", BAR_WIDTH, filled, 100 * fraction,
            left / 3600, left / 60 % 60, left % 60);
}

void cli_progress_hide(cli_progress_bar *bar) {
    if (bar->shown)
        fputs("\r\033[K", stderr);
    bar->shown = 0;
}
