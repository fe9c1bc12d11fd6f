/* What the fuzz targets share. docs/limits.md says how to run them. */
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

/* Goes on with a run for a fixed amount of work, and reads all of it. */
void fuzz_finish_env(orr_env *env);
extern const orr_experiment_options fuzz_experiment_options;
/* The same for an experiment with those options, up to `until`. False if it is too large, or did not pause.
 */
bool fuzz_run_experiment(orr_experiment *experiment, double until);
/* Renews the amount of work after which every run fails. */
void fuzz_refuel(void);

/* mutate.c */

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
/* Swaps a word of the text for another of its words or for an awkward number, or else mutates its bytes. */
size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t room, GRand *random);
/* Changes one number, text or list somewhere in a serialised a{sv}. Gives 0 if that is not well formed. */
size_t fuzz_mutate_variant(uint8_t *data, size_t size, size_t room, GRand *random);
/* Each target may replace this, which calls fuzz_mutate_text(). */
size_t fuzz_mutate(uint8_t *data, size_t size, size_t room, GRand *random);
