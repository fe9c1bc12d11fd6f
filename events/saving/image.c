/* Saving a timeline. */
#include "events/saving/image.h"

#include <link.h>

#define U8(type, member) ORR_FIELD(type, member, orr_u8_layout)
#define U32(type, member) ORR_FIELD(type, member, orr_u32_layout)
#define U64(type, member) ORR_FIELD(type, member, orr_u64_layout)
#define I32(type, member) ORR_FIELD(type, member, orr_i32_layout)
#define F64(type, member) ORR_FIELD(type, member, orr_f64_layout)
#define LIST ORR_FIELD_ARRAY

/* clang-format off */
/* The entry of a layout for each saved field in one of the lists of events/records.h. */
#define COLUMN(record, key, member) {key, offsetof(record, member), _Generic(((record *)0)->member, \
    double: &orr_f64_layout, uint64_t: &orr_u64_layout, uint32_t: &orr_u32_layout, int32_t: &orr_i32_layout, \
    uint8_t: &orr_u8_layout, bool: &orr_bool_layout, orr_process: &handle_layout, orr_event: &handle_layout), 1},
#define TASK_COLUMN(type, name, fate) IF_SAVED_##fate(COLUMN(orr_saved_task, #name, name))
#define EXTRA_COLUMN(type, name, fate) IF_SAVED_##fate(COLUMN(orr_saved_extra, "extra." #name, extra.name))
#define CLAIM_COLUMN(type, name, fate) IF_SAVED_##fate(COLUMN(orr_saved_claim, "claim." #name, claim.name))
#define RESOURCE_COLUMN(type, name, fate) IF_SAVED_##fate(COLUMN(orr_resource_state, #name, name))
#define UNIT_COLUMN(type, name, fate) IF_SAVED_##fate(COLUMN(orr_unit, #name, name))
#define STORE_COLUMN(type, name, fate) IF_SAVED_##fate(COLUMN(orr_store_state, #name, name))
#define PLACE_COLUMN(type, name, fate) IF_SAVED_##fate(COLUMN(orr_place_state, #name, name))

static const orr_layout handle_layout = {ORR_RECORD(orr_process,
    U32(orr_process, index), U32(orr_process, generation), U32(orr_process, check))};
static const orr_layout sample_layout = {ORR_RECORD(orr_sample, F64(orr_sample, time), F64(orr_sample, value))};
static const orr_layout meter_layout = {ORR_RECORD(orr_meter,
    ORR_FIELD(orr_meter, timed, orr_timed_layout), U32(orr_meter, detail), U8(orr_meter, role))};
static const orr_layout detail_layout = {ORR_RECORD(orr_detail,
    U8(orr_detail, quantiles), U8(orr_detail, keeps_history), ORR_FIELD(orr_detail, sketch, orr_sketch_layout),
    U32(orr_detail, pool), ORR_FIELD(orr_detail, histogram, orr_histogram_layout), LIST(orr_detail, history, sample_layout))};
static const orr_layout unit_layout = {sizeof(orr_unit),
    .fields = (const orr_field[]){ORR_UNIT_FIELDS(UNIT_COLUMN) {NULL}}};
static const orr_layout resource_layout = {ORR_RECORD(orr_resource_state, ORR_RESOURCE_FIELDS(RESOURCE_COLUMN)
    LIST(orr_resource_state, free_units, orr_u32_layout), LIST(orr_resource_state, shifts, sample_layout),
    LIST(orr_resource_state, units, unit_layout))};
static const orr_layout store_layout = {sizeof(orr_store_state),
    .fields = (const orr_field[]){ORR_STORE_FIELDS(STORE_COLUMN) {NULL}}};
static const orr_layout place_layout = {sizeof(orr_place_state),
    .fields = (const orr_field[]){ORR_PLACE_FIELDS(PLACE_COLUMN) {NULL}}};
static const orr_layout branch_layout = {ORR_RECORD(orr_branch, U32(orr_branch, parent), U8(orr_branch, removed))};
static const orr_layout saved_timeline_layout = {ORR_RECORD(orr_timeline,
    F64(orr_timeline, now), U64(orr_timeline, key), U64(orr_timeline, events), U64(orr_timeline, order),
    U64(orr_timeline, chores), U64(orr_timeline, instant_work), U8(orr_timeline, stopped),
    U8(orr_timeline, unmonitored), LIST(orr_timeline, cells, orr_f64_layout),
    LIST(orr_timeline, streams, orr_stream_layout), LIST(orr_timeline, meters, meter_layout),
    LIST(orr_timeline, details, detail_layout), LIST(orr_timeline, resources, resource_layout),
    LIST(orr_timeline, stores, store_layout), LIST(orr_timeline, places, place_layout),
    LIST(orr_timeline, nodes, branch_layout), ORR_FIELD_AS("inclines", orr_timeline, ramps, orr_ramps_layout))};
static const orr_layout name_layout = {ORR_RECORD(orr_saved_name,
    LIST(orr_saved_name, text, orr_u8_layout), U32(orr_saved_name, index), U32(orr_saved_name, env),
    U8(orr_saved_name, class), U8(orr_saved_name, forgotten))};
static const orr_layout kind_layout = {ORR_RECORD(orr_saved_kind,
    LIST(orr_saved_kind, type, orr_u8_layout), LIST(orr_saved_kind, code, orr_u8_layout),
    U32(orr_saved_kind, env))};
static const orr_layout task_layout = {ORR_RECORD(orr_saved_task, ORR_TASK_FIELDS(TASK_COLUMN)
    U32(orr_saved_task, slot), U64(orr_saved_task, order), I32(orr_saved_task, due_priority),
    U8(orr_saved_task, ready))};
static const orr_layout extra_layout = {ORR_RECORD(orr_saved_extra, ORR_EXTRA_FIELDS(EXTRA_COLUMN)
    U32(orr_saved_extra, task))};
static const orr_layout claim_layout = {ORR_RECORD(orr_saved_claim, ORR_CLAIM_FIELDS(CLAIM_COLUMN)
    U32(orr_saved_claim, claim.tag.kind), U32(orr_saved_claim, claim.tag.id), U32(orr_saved_claim, owner),
    U8(orr_saved_claim, role), U8(orr_saved_claim, giver), U8(orr_saved_claim, chain))};
const orr_layout orr_image_layout = {ORR_RECORD(orr_image,
    ORR_FIELD(orr_image, timeline, saved_timeline_layout), LIST(orr_image, names, name_layout),
    LIST(orr_image, kinds, kind_layout), LIST(orr_image, tasks, task_layout),
    LIST(orr_image, free_tasks, handle_layout), LIST(orr_image, extras, extra_layout),
    LIST(orr_image, claims, claim_layout),
    LIST(orr_image, frames, orr_u8_layout), LIST(orr_image, items, orr_f64_layout),
    LIST(orr_image, offered, orr_f64_layout))};
/* clang-format on */

void orr_image_clear_lists(orr_image *image) {
    orr_layout lists = orr_image_layout;
    lists.fields++;
    orr_state_clear(&lists, image);
}

/* Fingerprints. */

typedef struct {
    uintptr_t address;
    GString *text;
} build_search;

static void append_build_id(GString *text, const char *notes, size_t size, size_t alignment) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t id = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        for (size_t i = 0; note->n_type == NT_GNU_BUILD_ID && i < note->n_descsz; i++)
            g_string_append_printf(text, "%02x", (unsigned char)notes[id + i]);
        at = (id + note->n_descsz + alignment - 1) & -alignment;
    }
}

static int visit_object(struct dl_phdr_info *object, G_GNUC_UNUSED size_t size, void *data) {
    const build_search *search = data;
    const ElfW(Phdr) *headers = object->dlpi_phdr, *end = headers + object->dlpi_phnum;
    bool contains = false;
    for (const ElfW(Phdr) *at = headers; at < end; at++)
        contains |= at->p_type == PT_LOAD && search->address - object->dlpi_addr - at->p_vaddr < at->p_memsz;
    for (const ElfW(Phdr) *at = headers; contains && at < end; at++)
        if (at->p_type == PT_NOTE)
            append_build_id(search->text, GSIZE_TO_POINTER(object->dlpi_addr + at->p_vaddr), at->p_memsz,
                            MAX(at->p_align, 4));
    return contains;
}

char *orr_type_fingerprint(const orr_type *type) {
    build_search search = {type->fire ? (uintptr_t)type->fire : (uintptr_t)type->body, g_string_new(NULL)};
    g_string_printf(search.text, "%zu bytes, ", type->size);
    if (type->version) {
        g_string_append_printf(search.text, "version %u", type->version);
    } else {
        g_string_append(search.text, "build ");
        dl_iterate_phdr(visit_object, &search);
    }
    return g_string_free(search.text, false);
}

/* Describing. */

#define APPEND(array, from, count)                                                                           \
    (orr_array_resize(array, (array)->length + (count)),                                                     \
     (count) ? memcpy((array)->at + (array)->length - (count), from, (count) * sizeof *(array)->at) : NULL)

static orr_saved_text saved_text(char *owned) {
    uint32_t size = (uint32_t)strlen(owned) + 1;
    return (orr_saved_text){owned, size, size};
}

static void describe_claim(orr_image *image, uint32_t index, uint8_t chain) {
    const orr_timeline *timeline = &image->timeline;
    const orr_claim *claim = CLAIM(index);
    const orr_line *in = LINE(claim->line);
    bool giver = in->role == LINE_REQUESTS
                     ? orr_claim_bank(timeline, index) != 0
                     : in->role >= LINE_TANK && timeline->places.at[in->owner].givers == claim->line;
    orr_saved_claim *saved = orr_array_push(&image->claims);
    *saved = (orr_saved_claim){*claim, in->owner, in->role, giver, chain};
    saved->claim.flags &= ~CLAIM_LINKED;
    if (in->role == LINE_PUTTERS) {
        APPEND(&image->offered, orr_frames_at(&timeline->frames, claim->tag.id),
               timeline->stores.at[in->owner].fields);
        saved->claim.tag.id = 0;
    }
}

static void describe_chain(orr_image *image, uint32_t first, uint8_t chain) {
    for (uint32_t claim = first; claim; claim = image->timeline.claims.at[claim].sibling)
        describe_claim(image, claim, chain);
}

static void save_task(orr_saved_task *to, const orr_task *from, uint32_t index) {
    bool timed = from->rank && from->state == TASK_WAITING;
    *to = (orr_saved_task){.slot = index,
                           .order = from->rank & ((UINT64_C(1) << ORDER_BITS) - 1),
                           .due_priority = timed ? orr_rank_priority(from->rank) : 0,
                           .ready = from->state == TASK_READY};
    ORR_TASK_FIELDS(SAVE_FIELD)
}

static void describe_task(orr_image *image, uint32_t index) {
    const orr_timeline *timeline = &image->timeline;
    const orr_task *task = TASK(index);
    save_task(orr_array_push(&image->tasks), task, index);
    APPEND(&image->frames, orr_task_frame(timeline, index), orr_task_type(timeline, index)->size);
    describe_chain(image, task->waits, CHAIN_WAITS);
    describe_chain(image, task->holds, CHAIN_HOLDS);
    if (task->extra) {
        *orr_array_push(&image->extras) = (orr_saved_extra){index, *EXTRA(index)};
        describe_chain(image, EXTRA(index)->waits, CHAIN_SET_ASIDE);
        for (uint32_t claim = LINE(EXTRA(index)->interrupts)->first; claim; claim = CLAIM(claim)->next)
            describe_claim(image, claim, CHAIN_NONE);
    }
}

static void describe_tasks(orr_image *image) {
    const orr_timeline *timeline = &image->timeline;
    for (uint32_t i = 1; i < timeline->kinds.length; i++) {
        const orr_kind *kind = &timeline->kinds.at[i];
        *orr_array_push(&image->kinds) = (orr_saved_kind){
            saved_text(g_strdup(kind->type->name)), saved_text(orr_type_fingerprint(kind->type)), kind->env};
        for (uint32_t task = kind->first; task; task = TASK(task)->next)
            describe_task(image, task);
    }
    for (uint32_t task = timeline->free_task; task; task = TASK(task)->next)
        *orr_array_push(&image->free_tasks) = (orr_process){task, TASK(task)->generation};
}

static void describe_items(orr_image *image, const orr_store_state *store) {
    size_t count = 0;
    g_autofree uint32_t *offsets = orr_store_by_age(store, &count);
    for (size_t i = 0; i < count; i++) {
        const double *item = store->items.at + offsets[i];
        APPEND(&image->items, item, store->fields);
        *orr_array_push(&image->items) = store->order == ORR_BY_PRIORITY ? item[store->fields] : 0;
    }
}

GVariant *orr_timeline_save(const orr_timeline *timeline) {
    orr_image image = {.timeline = *timeline};
    g_autofree orr_meter *meters = image.timeline.meters.at =
        g_memdup2(timeline->meters.at, timeline->meters.length * sizeof *meters);
    for (uint32_t cell = 0; cell < timeline->meters.length; cell++)
        meters[cell].timed = *orr_cell_timed(timeline, cell);
    size_t count = 0;
    const orr_name *names = orr_names_list(timeline, &count);
    for (const orr_name *name = names; count--; name++)
        *orr_array_push(&image.names) = (orr_saved_name){saved_text(g_strdup(name->text)), name->index,
                                                         name->env, name->class, name->forgotten};
    describe_tasks(&image);
    for (uint32_t store = 1; store < timeline->stores.length; store++)
        describe_items(&image, &timeline->stores.at[store]);
    GVariant *saved = orr_state_save(&orr_image_layout, &image);
    orr_image_clear_lists(&image);
    return saved;
}
