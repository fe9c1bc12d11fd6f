/* Joins the families of keys into the one table of an environment. */
#include "keys.h"

#include <orrery/describe.h>
#include <pthread.h>

static const orr_key_family *const families[] = {
    &orr_run_key_family,        &orr_start_key_family,    &orr_value_key_family,
    &orr_continuous_key_family, &orr_process_key_family,  &orr_plant_key_family,
    &orr_table_key_family,      &orr_template_key_family, &orr_plan_key_family,
};

enum { MAX_KEYS = 128 };

orr_key orr_environment_keys[MAX_KEYS];

const orr_key *orr_key_find(const orr_key *keys, const char *name) {
    for (; keys && keys->name; keys++)
        if (g_str_equal(keys->name, name) || g_str_equal(keys->name, "*"))
            return keys;
    return NULL;
}

static size_t append(size_t count, const orr_key *keys) {
    for (; keys && keys->name; keys++) {
        g_assert(count + 1 < MAX_KEYS);
        orr_environment_keys[count++] = *keys;
    }
    return count;
}

static void join_families(void) {
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        count = append(append(count, families[i]->plain), families[i]->expanded);
}

const orr_key *orr_scenario_keys(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join_families);
    return orr_environment_keys;
}

bool orr_is_plain_key(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (orr_key_find(families[i]->expanded, name))
            return false;
    return true;
}
