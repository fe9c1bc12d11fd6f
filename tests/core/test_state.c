#include "core/state.h"
#include "tests/suite.h"

typedef struct {
    double weight;
    uint32_t marks[3];
    ORR_ARRAY(int32_t) stops;
} parcel;

typedef struct {
    uint64_t clock;
    ORR_ARRAY(parcel) parcels;
    ORR_ARRAY(double) cache;
} depot;

static bool check_parcel(void *state, GError **error) {
    return ((parcel *)state)->weight >= 0 ||
           orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, "too light");
}

static const orr_layout parcel_layout = {ORR_RECORD(parcel, ORR_FIELD(parcel, weight, orr_f64_layout),
                                                    ORR_FIELD_FIXED(parcel, marks, orr_u32_layout),
                                                    ORR_FIELD_ARRAY(parcel, stops, orr_i32_layout)),
                                         .loaded = check_parcel};
static const orr_layout depot_layout = {ORR_RECORD(depot, ORR_FIELD(depot, clock, orr_u64_layout),
                                                   ORR_FIELD_ARRAY(depot, parcels, parcel_layout),
                                                   ORR_FIELD_UNSAVED_ARRAY(depot, cache, orr_f64_layout))};

static depot depot_of(uint32_t count) {
    depot made = {.clock = 77};
    orr_array_resize(&made.parcels, count);
    for (uint32_t i = 0; i < count; i++) {
        parcel *each = &made.parcels.at[i];
        *each = (parcel){.weight = i + 0.5, .marks = {1, 2, (uint32_t)i}};
        for (uint32_t stop = 0; stop < i; stop++)
            *orr_array_push(&each->stops) = -(int32_t)stop;
    }
    *orr_array_push(&made.cache) = 1;
    return made;
}

static void assert_depot(const depot *found, uint32_t count) {
    ck_assert_uint_eq(found->clock, 77);
    ck_assert_uint_eq(found->parcels.length, count);
    for (uint32_t i = 0; i < count; i++) {
        const parcel *each = &found->parcels.at[i];
        ck_assert(each->weight == i + 0.5 && each->marks[1] == 2 && each->marks[2] == i);
        ck_assert_uint_eq(each->stops.length, i);
        for (uint32_t stop = 0; stop < i; stop++)
            ck_assert_int_eq(each->stops.at[stop], -(int32_t)stop);
    }
}

START_TEST(a_copy_is_deep_and_reuses_its_target) {
    depot copy = {0};
    for (uint32_t round = 0; round < 3; round++) {
        uint32_t count = round == 1 ? 2 : 5;
        depot original = depot_of(count);
        orr_state_copy(&depot_layout, &copy, &original);
        orr_state_clear(&depot_layout, &original);
        assert_depot(&copy, count);
        ck_assert_uint_eq(copy.cache.length, 1);
    }
    orr_state_clear(&depot_layout, &copy);
}
END_TEST

static GVariant *saved_depot(double first_weight) {
    depot original = depot_of(4);
    original.parcels.at[0].weight = first_weight;
    GVariant *saved = g_variant_ref_sink(orr_state_save(&depot_layout, &original));
    orr_state_clear(&depot_layout, &original);
    return saved;
}

START_TEST(saving_and_loading_keep_all_but_the_unsaved) {
    g_autoptr(GVariant) saved = saved_depot(0.5);
    depot loaded = {0};
    ck_assert(orr_state_load(&depot_layout, &loaded, saved, NULL));
    assert_depot(&loaded, 4);
    ck_assert_uint_eq(loaded.cache.length, 0);
    orr_state_clear(&depot_layout, &loaded);
}
END_TEST

START_TEST(fields_are_found_by_name_in_a_later_layout) {
    typedef struct {
        double added;
        uint64_t clock;
    } later;
    const orr_layout layout = {
        ORR_RECORD(later, ORR_FIELD(later, added, orr_f64_layout), ORR_FIELD(later, clock, orr_u64_layout))};
    g_autoptr(GVariant) saved = saved_depot(0.5);
    later loaded = {.added = 3};
    ck_assert(orr_state_load(&layout, &loaded, saved, NULL));
    ck_assert(loaded.added == 3 && loaded.clock == 77);
}
END_TEST

START_TEST(wrong_types_sizes_and_values_are_refused) {
    GVariant *wrong[] = {
        saved_depot(-1),
        g_variant_ref_sink(g_variant_new_parsed("{'clock': <[1.5]>}")),
        g_variant_ref_sink(g_variant_new_parsed("{'clock': <[uint64 1, 2]>}")),
        g_variant_ref_sink(g_variant_new_parsed("{'parcels': <([uint32 4000000000], <@a{sv} {}>)>}")),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(GError) error = NULL;
        depot loaded = {0};
        ck_assert(!orr_state_load(&depot_layout, &loaded, wrong[i], &error));
        ck_assert(g_error_matches(error, ORR_ERROR, ORR_ERROR_SNAPSHOT));
        orr_state_clear(&depot_layout, &loaded);
        g_variant_unref(wrong[i]);
    }
}
END_TEST

START_TEST(a_bool_loads_only_as_0_or_1) {
    typedef struct {
        bool set;
    } flag;
    const orr_layout layout = {ORR_RECORD(flag, ORR_FIELD(flag, set, orr_u8_layout))};
    for (int byte = 0; byte < 4; byte++) {
        g_autoptr(GVariant) saved = g_variant_ref_sink(g_variant_new_parsed("{'set': <[%y]>}", byte));
        ck_assert_int_eq(orr_state_load(&layout, &(flag){0}, saved, NULL), byte <= 1);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("state", a_copy_is_deep_and_reuses_its_target,
                    saving_and_loading_keep_all_but_the_unsaved, fields_are_found_by_name_in_a_later_layout,
                    wrong_types_sizes_and_values_are_refused, a_bool_loads_only_as_0_or_1);
}
