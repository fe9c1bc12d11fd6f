/* Building a timeline from a saved image, of which nothing is trusted. */
#include "events/saving/loader.h"

static bool is_text(orr_saved_text text) {
    return text.length && !text.at[text.length - 1] && g_utf8_validate(text.at, text.length - 1, NULL);
}

static bool has_role(const orr_timeline *timeline, uint32_t cell, orr_cell_role role) {
    return IN(cell, timeline->cells) && timeline->meters.at[cell].role == role;
}

static bool renumber(orr_loader *self, orr_timeline *timeline) {
    ORR_EACH(name, &self->image.names) {
        REQUIRE(is_text(name->text) && name->class < ORR_NAME_CLASSES);
    }
    self->renumbered = !orr_image_is_numbered_as(&self->image, self->prototype);
    return !self->renumbered || orr_image_renumber(&self->image, timeline, self->prototype, self->error);
}

static bool load_clock_and_cells(orr_loader *self, orr_timeline *timeline) {
    const orr_timeline *prototype = self->prototype;
    REQUIRE(isfinite(timeline->now) && timeline->order && timeline->order >> ORDER_BITS == 0);
    REQUIRE(timeline->cells.length >= prototype->cells.length &&
            timeline->meters.length == timeline->cells.length &&
            timeline->streams.length >= prototype->streams.length && timeline->details.length);
    REQUIRE(!timeline->details.at->histogram.bins.length && !timeline->meters.at->detail);
    for (uint32_t cell = 0; cell < timeline->cells.length; cell++) {
        const orr_meter *meter = &timeline->meters.at[cell];
        REQUIRE(meter->role <= ORR_CELL_UTILIZATION && meter->detail < timeline->details.length);
        REQUIRE(cell >= prototype->cells.length || meter->role == prototype->meters.at[cell].role);
        REQUIRE(meter->role != ORR_CELL_UTILIZATION ||
                (has_role(timeline, cell - UTILIZATION + BUSY, ORR_CELL_GAUGE) &&
                 has_role(timeline, cell - UTILIZATION + CAPACITY, ORR_CELL_GAUGE)));
    }
    REQUIRE(orr_ramps_restore(timeline));
    timeline->cells.at[0] = timeline->now;
    orr_timeline_set_grid(timeline, prototype->tick, prototype->end);
    return true;
}

static bool load_tree(orr_loader *self, orr_timeline *timeline) {
    REQUIRE(timeline->nodes.length >= self->prototype->nodes.length);
    g_autofree uint32_t *depths = g_new0(uint32_t, timeline->nodes.length);
    *timeline->nodes.at = (orr_branch){0};
    for (uint32_t i = 1; i < timeline->nodes.length; i++) {
        const orr_branch *node = &timeline->nodes.at[i];
        REQUIRE(node->parent < i);
        REQUIRE((depths[i] = depths[node->parent] + 1) <= ORR_MAX_NAME_BYTES);
        if (!node->removed)
            orr_branch_attach(timeline, i);
    }
    return true;
}

static bool load_units(const orr_loader *self, orr_timeline *timeline, uint32_t id) {
    const orr_resource_state *resource = RESOURCE(id);
    bool fails = resource->traits & RESOURCE_FAILS;
    REQUIRE(is_count(resource->size) && !resource->shares == !(resource->traits & RESOURCE_SHARES));
    for (uint32_t i = 0; resource->shares && i < ORR_RESOURCE_SHARES; i++)
        REQUIRE(resource->shares < timeline->cells.length &&
                has_role(timeline, resource->shares + i, ORR_CELL_GAUGE));
    REQUIRE(
        fails
            ? resource->shares && resource->failure_kind && resource->failure_kind <= self->image.kinds.length
            : !resource->failure_kind && !resource->units.length && !(resource->traits & RESOURCE_WEARING));
    orr_units_recount(timeline, id);
    return true;
}

static bool load_resources(orr_loader *self, orr_timeline *timeline) {
    REQUIRE(timeline->resources.length >= self->prototype->resources.length &&
            !timeline->resources.at->units.length);
    for (uint32_t id = 1; id < timeline->resources.length; id++) {
        orr_resource_state *resource = &timeline->resources.at[id];
        if (id < self->prototype->resources.length) {
            resource->cells = self->prototype->resources.at[id].cells;
            resource->shares = self->prototype->resources.at[id].shares ?: resource->shares;
        }
        REQUIRE(resource->cells < timeline->cells.length &&
                has_role(timeline, resource->cells + UTILIZATION, ORR_CELL_UTILIZATION));
        REQUIRE(is_count(timeline->cells.at[resource->cells + CAPACITY]));
        REQUIRE(isfinite(resource->origin) && resource->period >= 0 && isfinite(resource->period));
        ORR_EACH(shift, &resource->shifts) {
            REQUIRE(isfinite(shift->time) && is_count(shift->value));
        }
        REQUIRE(load_units(self, timeline, id));
        resource->queue = orr_line_new(timeline, LINE_REQUESTS, id);
        resource->holders = orr_line_new(timeline, LINE_HOLDERS, id);
    }
    for (uint32_t number = 1; number < self->prototype->banks.length; number++) {
        const orr_bank *bank = &self->prototype->banks.at[number];
        orr_bank_of(timeline, bank->members.at, bank->members.length, true);
    }
    return true;
}

static bool load_stores(orr_loader *self, orr_timeline *timeline) {
    const orr_timeline *prototype = self->prototype;
    size_t used = 0;
    REQUIRE(timeline->stores.length >= prototype->stores.length);
    for (uint32_t id = 1; id < timeline->stores.length; id++) {
        orr_store_state *store = &timeline->stores.at[id];
        if (id < prototype->stores.length) {
            store->size = prototype->stores.at[id].size;
            REQUIRE(store->fields == prototype->stores.at[id].fields);
        }
        REQUIRE(has_role(timeline, store->size, ORR_CELL_GAUGE) && store->order <= ORR_BY_PRIORITY);
        REQUIRE(store->fields && store->fields <= ORR_MAX_FIELDS && is_count(store->capacity));
        orr_store_open(timeline, id);
        double count = timeline->cells.at[store->size];
        REQUIRE(is_count(count) && count * (store->fields + 1) <= (double)(self->image.items.length - used));
        orr_meter meter = timeline->meters.at[store->size];
        timeline->meters.at[store->size].detail = 0;
        timeline->cells.at[store->size] = 0;
        for (size_t i = 0; i < (size_t)count; i++, used += store->fields + 1)
            orr_store_insert(timeline, id, self->image.items.at + used,
                             self->image.items.at[used + store->fields]);
        timeline->meters.at[store->size] = meter;
    }
    return true;
}

static uint8_t role_of_place(uint8_t class) {
    return class == ORR_NAME_TANK ? LINE_TANK : class == ORR_NAME_SIGNAL ? LINE_LISTENERS : LINE_RENDEZVOUS;
}

static bool load_places(orr_loader *self, orr_timeline *timeline) {
    REQUIRE(timeline->places.length >= self->prototype->places.length);
    timeline->places.at->class = 0;
    for (uint32_t id = 1; id < timeline->places.length; id++) {
        orr_place_state *place = &timeline->places.at[id];
        if (id < self->prototype->places.length)
            place->level = self->prototype->places.at[id].level;
        REQUIRE(place->class >= ORR_NAME_TANK && place->class < ORR_NAME_CLASSES);
        REQUIRE(place->class != ORR_NAME_TANK ||
                (has_role(timeline, place->level, ORR_CELL_GAUGE) && place->capacity >= 0));
        place->takers = orr_line_new(timeline, role_of_place(place->class), id);
        place->givers = orr_line_new(timeline, role_of_place(place->class), id);
    }
    return true;
}

static bool load_names(orr_loader *self, orr_timeline *timeline) {
    const uint32_t counts[ORR_NAME_CLASSES] = {
        timeline->nodes.length,  self->image.kinds.length + 1, timeline->streams.length,
        timeline->cells.length,  timeline->resources.length,   timeline->stores.length,
        timeline->places.length, timeline->places.length,      timeline->places.length};
    size_t count = 0;
    const orr_name *declared = orr_names_list(self->prototype, &count);
    ORR_EACH(saved, &self->image.names) {
        orr_name name = {saved->text.at, .index = saved->index, .env = saved->env, .class = saved->class,
                         .forgotten = saved->forgotten};
        REQUIRE((self->renumbered && orr_name_is_compiled(name.class)) ||
                (name.env < timeline->nodes.length && name.index && name.index < counts[name.class] &&
                 orr_name_insert(timeline, &name)));
    }
    for (; count--; declared++) {
        orr_name name = *declared;
        name.forgotten = timeline->nodes.at[name.env].removed;
        REQUIRE(!(self->renumbered && orr_name_is_compiled(name.class)) || orr_name_insert(timeline, &name));
        if (!g_str_equal(name.text, orr_name_of(timeline, name.class, name.index)))
            return orr_error_add(self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                                 "the snapshot does not match the model: it lacks the %s '%s'",
                                 orr_name_class_word(name.class), name.text);
    }
    return true;
}

static const orr_type *find_type(const orr_loader *self, uint32_t kind, const char *name) {
    if (kind < self->prototype->kinds.length)
        return self->prototype->kinds.at[kind].type;
    for (size_t i = 0; i < self->type_count; i++)
        if (g_str_equal(self->types[i]->name, name))
            return self->types[i];
    const orr_type *own[] = {&orr_post_type, &orr_shift_type, &orr_alarm_type, &orr_unit_timer_type};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (g_str_equal(own[i]->name, name))
            return own[i];
    return NULL;
}

static bool load_kinds(orr_loader *self, orr_timeline *timeline) {
    REQUIRE(self->image.kinds.length + 1 >= self->prototype->kinds.length);
    ORR_EACH(saved, &self->image.kinds) {
        REQUIRE(is_text(saved->type) && is_text(saved->code) && saved->env < timeline->nodes.length);
        const orr_type *type = find_type(self, timeline->kinds.length, saved->type.at);
        if (!type || !g_str_equal(type->name, saved->type.at))
            return orr_error_add(self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                                 "the snapshot needs the C code of '%s'; give its type to the loader",
                                 saved->type.at);
        g_autofree char *code = orr_type_fingerprint(type);
        if (!g_str_equal(code, saved->code.at))
            return orr_error_add(self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                                 "the code of '%s' no longer matches the snapshot: it was %s, and is %s",
                                 type->name, saved->code.at, code);
        orr_branch *node = &timeline->nodes.at[saved->env];
        uint32_t check = orr_name_check(timeline, ORR_NAME_KIND, timeline->kinds.length);
        *orr_array_push(&timeline->kinds) =
            (orr_kind){.type = type, .env = saved->env, .sibling = node->first_kind, .check = check};
        node->first_kind = node->removed ? 0 : timeline->kinds.length - 1;
    }
    for (uint32_t id = 1; id < timeline->resources.length; id++) {
        const orr_type *type = orr_resource_failure_type(timeline, id);
        REQUIRE(!type || (type->fire && type->size == sizeof(orr_breakdown) && !orr_type_is_own(type)));
    }
    return true;
}

static bool build(orr_loader *self, orr_timeline *timeline) {
    static const struct {
        const char *part;
        bool (*load)(orr_loader *self, orr_timeline *timeline);
    } steps[] = {{"names", renumber},
                 {"cells", load_clock_and_cells},
                 {"nodes", load_tree},
                 {"resources", load_resources},
                 {"stores", load_stores},
                 {"places", load_places},
                 {"names", load_names},
                 {"kinds", load_kinds},
                 {"tasks", orr_load_tasks},
                 {"claims", orr_load_claims},
                 {"tasks", orr_load_ask_upper_layer}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (steps[i].load(self, timeline) && !timeline->failure)
            continue;
        orr_error_merge(self->error, timeline->failure);
        return !*self->error && orr_state_refuse(steps[i].part, self->error);
    }
    return true;
}

bool orr_timeline_load(orr_timeline *timeline, GVariant *saved, const orr_type *const *types,
                       size_t type_count, GError **error) {
    g_autoptr(GError) problem = NULL;
    orr_timeline prototype = *timeline;
    orr_loader self = {.prototype = &prototype, .types = types, .type_count = type_count, .error = &problem};
    orr_timeline_init(&self.image.timeline, timeline->hooks);
    bool loaded = orr_state_load(&orr_image_layout, &self.image, saved, &problem);
    *timeline = self.image.timeline;
    timeline->root.timeline = timeline;
    loaded = loaded && build(&self, timeline);
    orr_error_merge(error, problem);
    orr_image_clear_lists(&self.image);
    orr_state_clear(&orr_timeline_layout, &prototype);
    return loaded;
}
