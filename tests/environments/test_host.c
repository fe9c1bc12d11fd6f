/* The library inside a program that has its own use for GSL, the locale and threads. */
#include "tests/environments/models.h"

#include <gsl/gsl_errno.h>
#include <locale.h>
#include <pthread.h>

static const char mixed[] =
    "duration: 20.5\n"
    "solver: {method: msbdf}\n"
    "continuous: {x: {guess: 0.5, rate: (valve - x) / 2.5}}\n"
    "operators:\n"
    "  - {id: seen, op: white_noise, std: 0.25, inputs: {u: x}}\n"
    "  - {id: valve, op: pid, Kc: 0.5, Ti: 7.5, inputs: {pv: seen, sp: 1.5}}\n"
    "processes: {p: {start: 0, steps: [loop: [wait: 'gamma(1.5, 0.5)', tally: {t: x}]]}}\n";

static void *simulate(void *mean) {
    g_autoptr(orr_model) model = orr_model_parse(mixed, NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    orr_figures figures = {0};
    if (env && orr_env_run(env, INFINITY, NULL) && orr_env_figures(env, "t", &figures))
        *(double *)mean = figures.mean;
    return NULL;
}

static int gsl_errors;

static void count_error(G_GNUC_UNUSED const char *reason, G_GNUC_UNUSED const char *file,
                        G_GNUC_UNUSED int line, G_GNUC_UNUSED int code) {
    gsl_errors++;
}

START_TEST(gsls_error_handler_is_neither_replaced_nor_called) {
    static const char *const rates[] = {"x^2", "sqrt(1 - time)", "if(x > 0, -1, 1)", "-1e300 * x * x * x"};
    gsl_set_error_handler(count_error);
    for (const char *const *method = orr_method_names; *method; method++) {
        for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
            g_autofree char *text = g_strdup_printf(
                "{duration: 3, solver: {method: %s, rtol: 1e-4}, continuous: {x: {initial: 1, rate: '%s'}}}",
                *method, rates[i]);
            g_autoptr(orr_env) env = start_text(text);
            orr_env_run(env, INFINITY, NULL);
        }
    }
    ck_assert_int_eq(gsl_errors, 0);
    ck_assert(gsl_set_error_handler(NULL) == count_error);
}
END_TEST

static const char german_source[] = "/usr/share/i18n/locales/de_DE";

static void spawn(const char *const *arguments) {
    int status = -1;
    g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    ck_assert_int_eq(status, 0);
}

static void use_a_decimal_comma(void) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "de_DE", NULL);
    spawn((const char *[]){"localedef", "-i", german_source, "-f", "ISO-8859-1", path, NULL});
    g_setenv("LOCPATH", folder, true);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE"));
    g_unsetenv("LOCPATH");
    spawn((const char *[]){"rm", "-r", folder, NULL});
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

/* Templates, plans, tables and the generated kernel all turn numbers into text or back. */
static double sum_of_means(void) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_read(SOURCE_ROOT "/examples/site.yaml", &error);
    assert_no_error(error);
    g_autoptr(orr_env) env = orr_env_start(model, &(orr_env_options){.kernel = ORR_KERNEL_COMPILED}, NULL);
    run_until(env, 7200.5);
    ck_assert(orr_env_work(env).compiled);
    double sum = 0;
    const orr_model_facts *facts = orr_model_facts_of(model);
    for (size_t i = 0; i < facts->result_count; i++)
        sum += fmax(figures_of(env, facts->results[i]).mean, 0);
    return sum;
}

START_TEST(a_locale_with_a_decimal_comma_changes_nothing) {
    use_a_decimal_comma();
    double found = sum_of_means();
    ck_assert_str_eq(setlocale(LC_ALL, NULL), "de_DE");
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "C"));
    ck_assert_double_eq(found, sum_of_means());
}
END_TEST

START_TEST(threads_that_each_build_and_run_a_model_agree) {
    pthread_t threads[4];
    double means[G_N_ELEMENTS(threads)], expected = NAN;
    simulate(&expected);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_create(&threads[i], NULL, simulate, &means[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        pthread_join(threads[i], NULL);
        ck_assert_double_eq(means[i], expected);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("host", gsls_error_handler_is_neither_replaced_nor_called,
                    threads_that_each_build_and_run_a_model_agree,
                    g_file_test(german_source, G_FILE_TEST_EXISTS)
                        ? a_locale_with_a_decimal_comma_changes_nothing
                        : NULL);
}
