/* Scenario files. Reading gives a raw description, which holds everything that its files held and so
 * can be saved by itself. Expanding turns that into a plain one, without templates or shorthands. */
#pragma once

#include <orrery/spec.h>

G_BEGIN_DECLS

/* Reads YAML or JSON, with the includes, tables and coarse models that it names. NULL on error. */
ORR_API orr_spec *orr_scenario_read(const char *path, GError **error);
/* The same from text. Places carry `name`, and other files are found from the folder of `name`. */
ORR_API orr_spec *orr_scenario_parse(const char *text, const char *name, GError **error);
/* Reads the includes, tables and coarse models that a description names, if a program built it. */
ORR_API bool orr_scenario_read_files(orr_spec *raw, GError **error);

/* Changes a raw description by "NAME=VALUE", where VALUE is an expression or YAML. NAME is a parameter,
 * a variable, a key such as `duration` or `solver.rtol`, `operator.parameter` or `resource.capacity`,
 * and may start with the name of a child or a unit. A swept NAME leaves the sweep.
 * orr_experiment_new() refuses a value that has no effect on the model. */
ORR_API bool orr_scenario_set(orr_spec *raw, const char *assignment, GError **error);

/* The plain description. Every problem is added to `error` and what was wrong is left out, so a result
 * comes back either way and later checks can report more. orr_model_new() calls this itself. */
ORR_API orr_spec *orr_scenario_expand(const orr_spec *raw, GError **error);

/* What is allowed in a raw description but is unlikely to be meant, and what its templates have to say. Read
 * them with orr_error_problems(), and free them with g_error_free(). NULL if there are none, or if it cannot
 * be expanded. */
ORR_API GError *orr_scenario_warnings(const orr_spec *raw);

G_END_DECLS
