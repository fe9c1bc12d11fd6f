/* Finding templates, among the scenario's own and those of process@1. */
#include "expansion.h"
#include "yaml_reader.h"

#include <pthread.h>
#include <string.h>

static const orr_spec *library;

/* Its nodes have no places, so a problem in a unit is shown where the user wrote that unit. */
static void read_library(void) {
    library = orr_yaml_read(orr_library_text, strlen(orr_library_text), NULL, NULL);
}

const orr_spec *orr_library_templates(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_library);
    return orr_spec_get(library, "templates");
}

/* Returns the nearest name, or NULL. */
static const char *refuse(const orr_level *level, const orr_spec *name, GError **error) {
    orr_nearest nearest = {orr_spec_text(name) ? orr_spec_text(name) : ""};
    for (; level; level = level->parent)
        for (unsigned i = 0; i < level->sources->len; i++)
            orr_tree_offer_keys(&nearest, orr_spec_get(level->sources->pdata[i], "templates"));
    orr_tree_offer_keys(&nearest, orr_library_templates());
    orr_tree_unknown(error, orr_spec_place(name), &nearest, "there is no template or sensor '%s'%s",
                     nearest.word,
                     nearest.best ? "" : "; 'orrery describe templates' lists the built-in ones");
    return nearest.best;
}

const orr_spec *orr_template_find(const orr_level *level, const orr_spec *name, const orr_spec *except,
                                  GError **error) {
    bool within_library = except && orr_spec_get(orr_library_templates(), orr_spec_key(except)) == except;
    for (const orr_level *owner = within_library ? NULL : level; owner; owner = owner->parent) {
        const orr_spec *found = orr_level_definition(owner, "templates", orr_spec_text(name));
        if (orr_tree_is(found, ORR_SPEC_MAP) && found != except)
            return found;
    }
    const orr_spec *found = orr_spec_get(orr_library_templates(), orr_spec_text(name));
    if (!found && except && g_strcmp0(orr_spec_key(except), orr_spec_text(name)) == 0)
        return except; /* It extends itself, which the caller reports. */
    const char *meant = found ? NULL : refuse(level, name, error);
    if (!meant || except)
        return found;
    /* The likeliest template stands in, so that its names are not reported too. */
    g_autoptr(orr_spec) stand_in = orr_spec_new_text(meant);
    return orr_template_find(level, stand_in, NULL, NULL);
}
