/* What the fuzz targets share.
 *
 *     ./dev fuzz 600            each target for ten minutes
 *     ./dev fuzz 60 snapshot    one target
 *     ./dev fuzz seeded         the fixed inputs that CI tries
 *
 * These build the targets with libFuzzer, ASan and UBSan, and with the costly limits divided by 250. Each
 * target's file says what it tries and checks. Seeds are made from the cases, examples and documentation. An
 * input can open files only in a scratch folder, and finds no compiler.
 *
 * A finding is saved in build-fuzz/campaigns/TARGET. To repeat it, give it to
 * build-fuzz/tests/fuzz/fuzz_TARGET from the `scratch` folder there. FUZZ_VERBOSE=1 shows the library's
 * messages. */
#pragma once

#include <orrery/orrery.h>

/* Each target defines this. `text` has a NUL after its `size` bytes. */
void fuzz_input(const char *text, size_t size);

/* sandbox.c */

/* The working folder is a scratch one, and every path that the library reads is taken to be in it. */
void fuzz_write(const char *name, const void *bytes, size_t size);
/* Asserts that a call which did not succeed said why, and that one which did said nothing. Clears `error`. */
bool fuzz_outcome(bool succeeded, GError **error);

/* runs.c */

/* Goes on to `until`, and gives the bits of every result; NULL if that fails or is too much work. */
char *fuzz_results_at(orr_env *env, double until);
/* Linearises a small plant, from and to some of its names. */
void fuzz_linearize(orr_env *env, unsigned choice);
/* Goes on with a fork for a fixed amount of work, and reads all of it. */
void fuzz_finish_env(orr_env *env);
extern const orr_experiment_options fuzz_experiment_options;
/* The same for an experiment with those options, up to `until`. False if it is too large, or did not pause.
 */
bool fuzz_run_experiment(orr_experiment *experiment, double until);
/* Renews the amount of work after which every run fails. */
void fuzz_refuel(void);

/* mutate.c */

/* These draw from a GRand called `random`. */
#define ONE_IN(odds) (g_rand_int_range(random, 0, odds) == 0)
#define BELOW(count) ((size_t)g_rand_int_range(random, 0, (int)(count)))
#define ANY_OF(array) (array)[BELOW(G_N_ELEMENTS(array))]

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
/* Swaps a word of the text for another of its words or for an awkward number, or else mutates its bytes. */
size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t room, GRand *random);
/* Changes one number, text or list somewhere in a serialised a{sv}. Gives 0 if that is not well formed. */
size_t fuzz_mutate_variant(uint8_t *data, size_t size, size_t room, GRand *random);
/* Each target may replace this, which calls fuzz_mutate_text(). */
size_t fuzz_mutate(uint8_t *data, size_t size, size_t room, GRand *random);

/* graft.c. These give 0 if an input is no tree, or if there is no room. */

/* Adds a feature to a scenario, or wraps one of its values in a call, a subscript or a reduction. */
size_t fuzz_mutate_scenario(uint8_t *data, size_t size, size_t room, GRand *random);
size_t fuzz_merge_scenarios(const uint8_t *first, size_t first_size, const uint8_t *second,
                            size_t second_size, uint8_t *merged, size_t room, GRand *random);
