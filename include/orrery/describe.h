/* The vocabulary, from the tables that the engine itself uses. */
#pragma once

#include <orrery/spec.h>

G_BEGIN_DECLS

/* Each table ends with an entry that has no name, and lives as long as the program. */

ORR_API const orr_key *orr_scenario_keys(void);
/* An entry's `keys` are that operator's parameters, and `inputs`, whose `keys` are its ports. */
ORR_API const orr_key *orr_operator_keys(void);
/* An entry for each key that a step may have (also `then`, `else` and `do`), with its shape. */
ORR_API const orr_key *orr_step_keys(void);
/* An entry's `summary` starts with its call, as in "normal(mean, sd): ...". */
ORR_API const orr_key *orr_function_keys(void);
ORR_API const orr_key *orr_distribution_keys(void);

/* Text about a topic ("keys", "operators", "steps", "functions", "distributions", "templates", "sensors",
 * "faults") or about one of their entries; an overview for NULL. A template is given as YAML that can be
 * copied into a scenario. NULL, and an error with the nearest name, for anything else. Use g_free(). */
ORR_API char *orr_describe(const char *name, GError **error);

/* A JSON Schema of scenario files, for editors. Use g_free(). */
ORR_API char *orr_describe_schema(void);

G_END_DECLS
