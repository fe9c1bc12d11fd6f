/* The typed calls that add the parts of a model to a description. */
#include <orrery/builder.h>

static orr_spec *add_named(orr_spec *environment, const char *section, const char *name) {
    return orr_spec_put(orr_spec_map(environment, section), name ? name : "", orr_spec_new());
}

orr_spec *orr_spec_add_child(orr_spec *environment, const char *name) {
    return add_named(environment, "environments", name);
}

orr_spec *orr_spec_add_resource(orr_spec *environment, const char *name, double capacity) {
    orr_spec *resource = add_named(environment, "resources", name);
    orr_spec_set_number(resource, "capacity", capacity);
    return resource;
}

orr_spec *orr_spec_add_continuous(orr_spec *environment, const char *name) {
    return add_named(environment, "continuous", name);
}

orr_spec *orr_spec_set_rates(orr_spec *continuous, const orr_rates_type *type) {
    return orr_spec_put(continuous, "rate", orr_spec_new_code(ORR_CODE_RATES, type->name, type));
}

orr_spec *orr_spec_add_tally(orr_spec *environment, const char *name) {
    return orr_spec_set(orr_spec_list(environment, "tallies"), NULL, name);
}

orr_spec *orr_spec_add_process(orr_spec *environment, const orr_type *type) {
    orr_spec *process = add_named(environment, "processes", type->name);
    orr_spec_put(process, "steps", orr_spec_new_code(ORR_CODE_PROCESS, type->name, type));
    return process;
}

orr_spec *orr_spec_add_operator(orr_spec *environment, const char *id, const char *op) {
    orr_spec *added = orr_spec_put(orr_spec_list(environment, "operators"), NULL, orr_spec_new());
    orr_spec_set(added, "id", id);
    orr_spec_set(added, "op", op);
    return added;
}

orr_spec *orr_spec_add_custom_operator(orr_spec *environment, const char *id, const orr_operator_type *type) {
    orr_spec *added = orr_spec_add_operator(environment, id, type->name);
    orr_spec_put(added, "op", orr_spec_new_code(ORR_CODE_OPERATOR, type->name, type));
    return added;
}

orr_spec *orr_spec_connect(orr_spec *op, const char *port, const char *source) {
    return orr_spec_set(orr_spec_map(op, "inputs"), port, source);
}
