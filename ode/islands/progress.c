#include "ode/islands/progress.h"

#include "core/random/random.h"
#include "ode/islands/partition.h"
#include "ode/islands/sliding.h"

/* Raise this when the saved fields of islands or guards come to mean something else. */
enum { SOLVER_FORM = 3 };

typedef struct {
    orr_moments moments;
    double min, max, pieces;
} saved_path;

/* What any solver can go on from. */
typedef struct {
    uint64_t name; /* a hash of that of its cell */
    double value;
    saved_path path;
    orr_link link; /* not saved */
    uint32_t label;
} saved_variable;

typedef ORR_ARRAY(saved_variable) variable_list;

typedef struct {
    variable_list variables;
    double since;
    uint64_t steps;
    uint64_t shape;  /* see shape_of() */
    bool has_labels; /* Format 1 has none. */
} summary;

/* What only a network of the same shape can use. */
typedef struct {
    ORR_ARRAY(orr_island) islands; /* whose subsystems are places in the inventory */
    ORR_ARRAY(orr_path) paths;     /* of the inventory's subsystems, without the present step */
    ORR_ARRAY(orr_pace) paces;     /* of the spare guards */
    uint64_t serial;
} details;

static const orr_layout path_layout = {
    ORR_RECORD(saved_path, ORR_FIELD(saved_path, moments, orr_moments_layout),
               ORR_FIELD(saved_path, min, orr_f64_layout), ORR_FIELD(saved_path, max, orr_f64_layout),
               ORR_FIELD(saved_path, pieces, orr_f64_layout))};

static const orr_layout variable_layout = {ORR_RECORD(
    saved_variable, ORR_FIELD(saved_variable, name, orr_u64_layout),
    ORR_FIELD(saved_variable, label, orr_u32_layout), ORR_FIELD(saved_variable, value, orr_f64_layout),
    ORR_FIELD(saved_variable, path, path_layout))};

static const orr_layout summary_layout = {
    ORR_RECORD(summary, ORR_FIELD_ARRAY(summary, variables, variable_layout),
               ORR_FIELD(summary, since, orr_f64_layout), ORR_FIELD(summary, steps, orr_u64_layout),
               ORR_FIELD(summary, shape, orr_u64_layout), ORR_FIELD(summary, has_labels, orr_u8_layout))};

static const orr_layout details_layout = {
    ORR_RECORD(details, ORR_FIELD_ARRAY(details, islands, orr_island_layout),
               ORR_FIELD_ARRAY(details, paths, orr_path_layout),
               ORR_FIELD_ARRAY(details, paces, orr_pace_layout), ORR_FIELD(details, serial, orr_u64_layout))};

#define SUBSYSTEM(id) (&network->subsystems.at[id])
#define GUARD(id) (&network->guards.at[id])

void orr_inventory_add(orr_inventory *inventory, const orr_network *network, uint32_t subsystem,
                       uint32_t guard) {
    if (subsystem) {
        *orr_array_push(&inventory->subsystems) = subsystem;
        ORR_EACH(id, &SUBSYSTEM(subsystem)->switches)
            *orr_array_push(&inventory->guards) = *id;
    }
    if (guard)
        *orr_array_push(&inventory->guards) = guard;
}

void orr_inventory_clear(orr_inventory *inventory) {
    g_free(inventory->subsystems.at);
    g_free(inventory->guards.at);
}

static saved_path save_path(orr_path path) {
    const double *of = path.figure;
    return (saved_path){{of[ORR_PATH_TIME], .centre = of[ORR_PATH_MEAN], .squares = of[ORR_PATH_SQUARES]},
                        of[ORR_PATH_MIN],
                        of[ORR_PATH_MAX],
                        of[ORR_PATH_PIECES]};
}

static orr_path load_path(const saved_path *saved) {
    const orr_moments *sums = &saved->moments;
    double offset = sums->sum / sums->weight;
    return sums->weight > 0
               ? (orr_path){{sums->weight, sums->centre + offset, sums->squares - offset * sums->sum,
                             saved->min, saved->max, saved->pieces}}
               : ORR_NO_PATH;
}

static variable_list variables_of(orr_network *network, const orr_inventory *inventory) {
    variable_list all = {0};
    ORR_EACH(id, &inventory->subsystems) {
        for (uint32_t i = 0; i < SUBSYSTEM(*id)->variables.length; i++) {
            saved_variable *variable = orr_array_push(&all);
            *variable = (saved_variable){
                orr_random_hash(network->hooks->cell_name(network, SUBSYSTEM(*id)->variables.at[i].cell)),
                orr_subsystem_value(network, *id, i, orr_network_now(network)), .link = {*id, i},
                SUBSYSTEM(*id)->variables.at[i].label};
            if (SUBSYSTEM(*id)->variables.at[i].recorded)
                variable->path = save_path(orr_subsystem_path(network, *id, i));
        }
    }
    return all;
}

/* A hash of which variables each subsystem has, and of what each guard reads. */
static uint64_t shape_of(orr_network *network, const orr_inventory *inventory) {
    uint64_t hash = SOLVER_FORM;
    ORR_EACH(id, &inventory->subsystems) {
        hash = orr_random_derive(hash, (uint64_t)SUBSYSTEM(*id)->switches.length << 32 |
                                           SUBSYSTEM(*id)->paths.length);
        ORR_EACH(variable, &SUBSYSTEM(*id)->variables)
            hash =
                orr_random_derive(hash, orr_random_hash(network->hooks->cell_name(network, variable->cell)) +
                                            variable->label + variable->recorded);
    }
    ORR_EACH(id, &inventory->guards) {
        hash = orr_random_derive(hash, GUARD(*id)->binding.arguments.length);
        ORR_EACH(cell_link, &GUARD(*id)->binding.cell_links)
            hash = orr_random_derive(hash, cell_link->cell);
    }
    return hash;
}

/* Saving. */

static GVariant *save_summary(orr_network *network, const orr_inventory *inventory) {
    summary self = {variables_of(network, inventory), network->since, network->steps,
                    shape_of(network, inventory), true};
    GVariant *saved = orr_state_save(&summary_layout, &self);
    g_free(self.variables.at);
    return saved;
}

static GVariant *save_details(const orr_network *network, const orr_inventory *inventory) {
    details self = {.serial = network->serial};
    g_autofree uint32_t *place_of = g_new(uint32_t, network->subsystems.length);
    for (uint32_t i = 0; i < inventory->subsystems.length; i++) {
        place_of[inventory->subsystems.at[i]] = i;
        ORR_EACH(path, &SUBSYSTEM(inventory->subsystems.at[i])->paths)
            *orr_array_push(&self.paths) = *path;
    }
    g_autofree uint32_t *places = g_new(uint32_t, inventory->subsystems.length);
    uint32_t *next = places;
    ORR_EACH(island, &network->islands) {
        orr_island shallow = *island;
        shallow.subsystems.at = next;
        ORR_EACH(id, &island->subsystems)
            *next++ = place_of[*id];
        if (island->subsystems.length)
            *orr_array_push(&self.islands) = shallow;
    }
    ORR_EACH(id, &network->spare_guards)
        *orr_array_push(&self.paces) = GUARD(*id)->pace;
    GVariant *saved = orr_state_save(&details_layout, &self);
    g_free(self.islands.at);
    g_free(self.paths.at);
    g_free(self.paces.at);
    return saved;
}

static uint32_t *all_delays(const orr_network *network) {
    uint32_t *numbers = g_new(uint32_t, network->delays.length);
    for (uint32_t i = 0; i < network->delays.length; i++)
        numbers[i] = i;
    return numbers;
}

GVariant *orr_network_save(orr_network *network, const orr_inventory *inventory) {
    g_autofree uint32_t *delays = all_delays(network);
    return g_variant_new_parsed(
        "{'summary': %v, 'details': %v, 'guards': %v, 'delays': %v}", save_summary(network, inventory),
        save_details(network, inventory),
        orr_state_save_chosen(&orr_guard_layout, network->guards.at, inventory->guards.at,
                              inventory->guards.length),
        orr_state_save_chosen(&orr_delay_layout, network->delays.at, delays, network->delays.length));
}

/* Loading into another shape. */

/* Traced expressions come last. */
static int by_name(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    const saved_variable *first = a, *second = b;
    return first->label != second->label ? (first->label > second->label) - (first->label < second->label)
                                         : (first->name > second->name) - (first->name < second->name);
}

/* The sort is stable, so the variables of work, which have no names, keep their order. Only the output
 * decides which expressions are traced, so each side may have some that the other lacks. */
static bool start_afresh(orr_network *network, const orr_inventory *inventory, const summary *loaded) {
    variable_list variables = variables_of(network, inventory), saved = loaded->variables;
    ORR_EACH(variable, &variables)
        variable->label *= loaded->has_labels;
    g_qsort_with_data(variables.at, (int)variables.length, sizeof *variables.at, by_name, NULL);
    g_qsort_with_data(saved.at, (int)saved.length, sizeof *saved.at, by_name, NULL);
    bool fits = true;
    for (uint32_t i = 0, k = 0; fits && (i < variables.length || k < saved.length);) {
        int order = i == variables.length ? 1
                    : k == saved.length   ? -1
                                          : by_name(&variables.at[i], &saved.at[k], NULL);
        if (order) {
            fits = order < 0 ? variables.at[i++].label : saved.at[k++].label;
            continue;
        }
        orr_link link = variables.at[i++].link;
        orr_subsystem_assign(network, link.subsystem, link.index, saved.at[k].value);
        if (SUBSYSTEM(link.subsystem)->paths.length)
            SUBSYSTEM(link.subsystem)->paths.at[link.index] = load_path(&saved.at[k].path);
        k++;
    }
    ORR_EACH(id, &inventory->guards)
        GUARD(*id)->value = GUARD(*id)->next = orr_guard_value_now(network, GUARD(*id));
    g_free(variables.at);
    return fits;
}

/* Loading into the same shape. */

static bool place_subsystems(orr_network *network, const orr_inventory *inventory, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    uint32_t size = 0;
    ORR_EACH(member, &island->subsystems) {
        if (*member >= inventory->subsystems.length)
            return false;
        orr_subsystem *subsystem = SUBSYSTEM(*member = inventory->subsystems.at[*member]);
        if (subsystem->island || (subsystem->algebraic && island->subsystems.length > 1))
            return false;
        subsystem->island = id;
        subsystem->offset = size;
        size += subsystem->variables.length;
    }
    const orr_stepper *stepper = &island->stepper;
    double now = orr_network_now(network);
    return size && size == stepper->curves.length && stepper->start <= now && now <= stepper->end &&
           (island->queued || stepper->start < stepper->end);
}

/* Whether each subsystem has an island, which has all that it feeds, and no islands read each other in a
 * circle.
 */
static bool are_islands(const orr_network *network, const orr_inventory *inventory) {
    ORR_ARRAY(orr_dependency) reads = {0};
    bool sound = true;
    ORR_EACH(id, &inventory->subsystems) {
        const orr_subsystem *subsystem = SUBSYSTEM(*id);
        sound &= subsystem->island > 0;
        ORR_EACH(feed, &subsystem->feeds)
            sound &= SUBSYSTEM(feed->subsystem)->island == subsystem->island;
        ORR_EACH(link, &subsystem->binding.links)
            *orr_array_push(&reads) = (orr_dependency){subsystem->island, SUBSYSTEM(link->subsystem)->island};
    }
    g_autofree uint32_t *groups = g_new(uint32_t, network->islands.length);
    orr_groups_find(network->islands.length, reads.at, reads.length, groups);
    for (uint32_t id = 0; id < network->islands.length; id++)
        sound &= groups[id] == id;
    g_free(reads.at);
    return sound;
}

/* Takes the saved islands for its own. */
static bool replace_islands(orr_network *network, const orr_inventory *inventory, details *saved) {
    orr_state_resize(&orr_island_layout, &network->islands, 0);
    orr_array_resize(&network->islands, 1);
    ORR_EACH(island, &saved->islands)
        *orr_array_push(&network->islands) = *island;
    saved->islands.length = network->spare_islands.length = network->queue.length = network->unarmed.length =
        0;
    ORR_EACH(id, &inventory->subsystems)
        SUBSYSTEM(*id)->island = 0;
    for (uint32_t id = 1; id < network->islands.length; id++)
        if (!place_subsystems(network, inventory, id))
            return false;
    return are_islands(network, inventory);
}

static void enlist_island(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    orr_island_arrange(network, id);
    if (island->queued)
        *orr_array_push(&network->queue) = ORR_ISLAND_NODE(id);
    else
        orr_alarms_set(&network->alarms, ORR_ISLAND_NODE(id), island->stepper.end);
    ORR_EACH(subsystem, &island->subsystems)
        ORR_EACH(link, &SUBSYSTEM(*subsystem)->binding.links)
            if (link->position == ORR_OUTSIDE)
                orr_island_add_reader(network, orr_subsystem_island(network, link->subsystem),
                                      ORR_ISLAND_NODE(id), 0);
}

static bool enlist_guard(orr_network *network, uint32_t id) {
    const orr_guard *guard = GUARD(id);
    double now = orr_network_now(network);
    if (!(guard->wake >= now && guard->flipped_at <= now && guard->span >= 1 &&
          (!guard->band || (guard->binding.code.rhs && guard->binding.code.rhs->may_rest)) &&
          (guard->span < INFINITY || guard->binding.links.length)))
        return false;
    if (guard->queued)
        *orr_array_push(&network->queue) = ORR_GUARD_NODE(id);
    orr_guard_enlist(network, id);
    return true;
}

static bool take_details(orr_network *network, const orr_inventory *inventory, details *saved) {
    uint32_t paths = 0;
    ORR_EACH(id, &inventory->subsystems)
        ORR_EACH(path, &SUBSYSTEM(*id)->paths)
            *path = paths++ < saved->paths.length ? saved->paths.at[paths - 1] : *path;
    bool sound = paths == saved->paths.length && replace_islands(network, inventory, saved) &&
                 orr_slides_rejoin(network, inventory->guards.at, inventory->guards.length);
    for (uint32_t id = 1; sound && id < network->islands.length; id++)
        enlist_island(network, id);
    ORR_EACH(id, &inventory->guards)
        sound = sound && enlist_guard(network, *id);
    ORR_EACH(id, &network->spare_guards)
        GUARD(*id)->queued = false;
    ORR_EACH(pace, &saved->paces) {
        orr_array_resize(&network->guards, MAX(network->guards.length, 1) + 1);
        GUARD(*orr_array_push(&network->spare_guards) = network->guards.length - 1)->pace = *pace;
    }
    network->serial = saved->serial;
    return sound;
}

static bool load_details(orr_network *network, const orr_inventory *inventory, GVariant *saved,
                         GError **error) {
    g_autoptr(GVariant) guards = g_variant_lookup_value(saved, "guards", NULL);
    details self = {0};
    bool loaded = orr_state_load_chosen(&orr_guard_layout, network->guards.at, inventory->guards.at,
                                        inventory->guards.length, guards, error) &&
                  orr_state_load_part(&details_layout, &self, saved, "details", error) &&
                  (take_details(network, inventory, &self) || orr_state_refuse("solvers", error));
    orr_state_clear(&details_layout, &self);
    return loaded;
}

static bool load_delays(orr_network *network, GVariant *saved, GError **error) {
    g_autoptr(GVariant) delays = g_variant_lookup_value(saved, "delays", NULL);
    g_autofree uint32_t *numbers = all_delays(network);
    return !numbers || orr_state_load_chosen(&orr_delay_layout, network->delays.at, numbers,
                                             network->delays.length, delays, error);
}

/* A solver that has started afresh may find itself just past a threshold, so its host hears of every guard.
 */
static void publish(orr_network *network, const orr_inventory *inventory, bool afresh) {
    ORR_EACH(id, &inventory->guards) {
        const orr_guard *guard = GUARD(*id);
        if (guard->role == ORR_GUARD_SWITCH)
            SUBSYSTEM(guard->owner)->binding.arguments.at[guard->argument] = orr_switch_argument(guard);
        else if (afresh)
            network->hooks->flip(network, guard->role, guard->owner, guard->value != 0);
    }
}

bool orr_network_load(orr_network *network, const orr_inventory *inventory, GVariant *saved, GError **error) {
    summary self = {0};
    bool loaded = true;
    if (g_variant_n_children(saved))
        loaded = orr_state_load_part(&summary_layout, &self, saved, "summary", error);
    else /* The run had no network, and has come to trace an expression. */
        self = (summary){.since = network->since, .has_labels = true};
    bool afresh = self.shape != shape_of(network, inventory);
    loaded =
        loaded && (afresh ? start_afresh(network, inventory, &self) || orr_state_refuse("variables", error)
                          : load_details(network, inventory, saved, error));
    loaded = loaded && load_delays(network, saved, error);
    network->since = self.since;
    network->steps = self.steps;
    if (loaded)
        publish(network, inventory, afresh);
    orr_state_clear(&summary_layout, &self);
    return loaded;
}
