#include <orrery/base.h>
#include <orrery/limits.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    GArray *problems;
} orr_listed_errorPrivate;

static void clear_problem(void *problem) {
    g_free(((orr_problem *)problem)->text);
}

static void orr_listed_error_private_init(orr_listed_errorPrivate *self) {
    self->problems = g_array_new(false, false, sizeof(orr_problem));
    g_array_set_clear_func(self->problems, clear_problem);
}

static void orr_listed_error_private_copy(const orr_listed_errorPrivate *from, orr_listed_errorPrivate *to) {
    for (unsigned i = 0; i < from->problems->len; i++) {
        orr_problem problem = g_array_index(from->problems, orr_problem, i);
        problem.text = g_strdup(problem.text);
        g_array_append_val(to->problems, problem);
    }
}

static void orr_listed_error_private_clear(orr_listed_errorPrivate *self) {
    g_array_unref(self->problems);
}

GQuark orr_listed_error_quark(void);
G_DEFINE_EXTENDED_ERROR(orr_listed_error, orr_listed_error)

static void register_domain(void) {
    orr_listed_error_quark();
}

/* GLib does this once too, but in a way that TSan cannot see. */
GQuark orr_error_quark(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_domain);
    return orr_listed_error_quark();
}

const orr_problem *orr_error_problems(const GError *error, size_t *count) {
    GArray *problems =
        error && error->domain == ORR_ERROR ? orr_listed_error_get_private(error)->problems : NULL;
    *count = problems ? problems->len : 0;
    return problems ? (const orr_problem *)(void *)problems->data : NULL;
}

bool orr_error_is_full(const GError *error) {
    size_t count = 0;
    orr_error_problems(error, &count);
    return count >= ORR_MAX_PROBLEMS;
}

static bool is_listed(const GError *error, orr_place place, const char *text) {
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(error, &count);
    for (size_t i = 0; i < count; i++) {
        orr_place other = problems[i].place;
        if (other.file == place.file && other.line == place.line && other.column == place.column &&
            g_str_equal(problems[i].text, text))
            return true;
    }
    return false;
}

static void append_line(GError *error, orr_place place, const char *text) {
    GString *message = g_string_new(error->message);
    if (message->len)
        g_string_append_c(message, '\n');
    if (place.file)
        g_string_append_printf(message, "%s:%u:%u: ", place.file, place.line, place.column);
    g_string_append(message, text);
    g_free(error->message);
    error->message = g_string_free(message, false);
}

bool orr_error_add(GError **error, orr_error_code code, orr_place place, const char *format, ...) {
    if (!error || orr_error_is_full(*error))
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (is_listed(*error, place, text))
        return false;
    if (!*error)
        *error = g_error_new_literal(ORR_ERROR, (int)code, "");
    append_line(*error, place, text);
    if ((*error)->domain == ORR_ERROR) {
        orr_problem problem = {place, g_steal_pointer(&text)};
        g_array_append_val(orr_listed_error_get_private(*error)->problems, problem);
    }
    return false;
}

void orr_error_merge(GError **error, const GError *other) {
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(other, &count);
    for (size_t i = 0; i < count; i++)
        orr_error_add(error, (orr_error_code)other->code, problems[i].place, "%s", problems[i].text);
    if (other && !count)
        orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "%s", other->message);
}

enum { LONGEST_COMPARED = 64 };

/* Edits between two words, ignoring ASCII case; swapping neighbours is one edit. Past `most`, it gives up. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length, unsigned most) {
    for (; *a && *a == *b; a++, b++)
        a_length--, b_length--;
    unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        unsigned least = UINT_MAX;
        for (size_t j = 0; j <= b_length; j++) {
            unsigned best = (unsigned)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1U);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
            least = MIN(least, best);
        }
        if (least > most)
            return least;
    }
    return cost[a_length][b_length];
}

void orr_nearest_offer(orr_nearest *nearest, const char *candidate) {
    size_t length = strlen(nearest->word), other = strlen(candidate);
    unsigned allowed = (unsigned)(MAX(length, other) + 1) / 3;
    if (nearest->best)
        allowed = MIN(allowed, MAX(nearest->distance, 1) - 1);
    if (MAX(length, other) > LONGEST_COMPARED || MAX(length, other) - MIN(length, other) > allowed)
        return;
    unsigned distance = edit_distance(nearest->word, length, candidate, other, allowed);
    if (distance <= allowed && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

char *orr_nearest_hint(const orr_nearest *nearest) {
    return nearest->best ? g_strdup_printf("; did you mean '%s'?", nearest->best) : g_strdup("");
}

const char *orr_version(void) {
    return ORR_VERSION;
}
