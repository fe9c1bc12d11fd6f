/* The snapshot file: what it refuses, and that old ones still open. */
#include "environments/runtime/run.h"
#include "environments/snapshot/snapshot.h"
#include "tests/environments/models.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *folder, *path;
} scratch;

static scratch scratch_new(void) {
    char *folder = g_dir_make_tmp(NULL, NULL);
    return (scratch){folder, g_build_filename(folder, "snapshot", NULL)};
}

static void scratch_clear(scratch *self) {
    g_autoptr(GDir) listing = g_dir_open(self->folder, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(self->folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(self->folder);
    g_free(self->folder);
    g_free(self->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scratch, scratch_clear)

static const char counter[] =
    "variables: {n: 0}\nprocesses: {p: {start: 0, steps: [loop: [set: {n: n + 1}, wait: 1]]}}";

static void assert_refused(const char *path, const orr_code *code, const char *reason) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(orr_env_restore(path, code, &error));
    assert_error_says(error, reason);
}

START_TEST(a_cut_or_altered_file_is_refused_with_the_reason) {
    g_auto(scratch) place = scratch_new();
    g_autoptr(orr_env) env = start_text(counter);
    ck_assert(orr_env_save(env, place.path, NULL));
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_file_get_contents(place.path, &bytes, &size, NULL);
    for (size_t cut = 8; cut < size; cut += size / 7) {
        g_file_set_contents(place.path, bytes, (gssize)cut, NULL);
        assert_refused(place.path, NULL, "truncated");
    }
    const size_t offsets[] = {0, 8, 12, size / 2, size - 1};
    const char *reasons[] = {"not an Orrery snapshot", "later release", "checksum", "checksum", "checksum"};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        bytes[offsets[i]] ^= 64;
        g_file_set_contents(place.path, bytes, (gssize)size, NULL);
        assert_refused(place.path, NULL, reasons[i]);
        bytes[offsets[i]] ^= 64;
    }
}
END_TEST

START_TEST(a_wrong_file_is_refused_before_it_is_read) {
    assert_refused("/dev/zero", NULL, "not an Orrery snapshot");
    g_auto(scratch) place = scratch_new();
    assert_refused(place.path, NULL, g_strerror(ENOENT));
    assert_refused(place.folder, NULL, g_strerror(EISDIR));
    g_autoptr(orr_env) env = start_text(counter);
    ck_assert(orr_env_save(env, place.path, NULL));
    ck_assert_int_eq(truncate(place.path, INT64_C(1) << 36), 0);
    assert_refused(place.path, NULL, "checksum");
}
END_TEST

START_TEST(saving_writes_through_links_and_keeps_permissions) {
    g_auto(scratch) place = scratch_new();
    g_autofree char *link = g_build_filename(place.folder, "latest", NULL);
    g_autoptr(orr_env) env = start_text(counter);
    ck_assert(symlink("snapshot", link) == 0 && orr_env_save(env, link, NULL) &&
              g_chmod(place.path, 0600) == 0);
    run_until(env, 3);
    ck_assert(orr_env_save(env, link, NULL) && g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    g_autoptr(orr_env) restored = orr_env_restore(place.path, NULL, NULL);
    ck_assert_double_eq(orr_env_time(restored), 3);
    GStatBuf status;
    ck_assert(g_stat(place.path, &status) == 0 && (status.st_mode & 0777) == 0600);
    ck_assert(g_remove(place.path) == 0 && symlink("latest", place.path) == 0 &&
              !orr_env_save(env, link, NULL));
}
END_TEST

/* Leaves the program this many more bytes of addresses. With 0, lifts the cap. */
static void cap_memory(rlim_t more) {
    g_autofree char *sizes = NULL;
    struct rlimit cap;
    ck_assert(g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL) && getrlimit(RLIMIT_AS, &cap) == 0);
    cap.rlim_cur = more ? g_ascii_strtoull(sizes, NULL, 10) * (rlim_t)getpagesize() + more : cap.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &cap), 0);
}

START_TEST(running_out_of_memory_is_an_error) {
    static const char *const large[] = {
        "processes: {p: {start: 0, count: 400000, steps: [wait: 9]}}",
        "operators: [{id: c, op: constant, value: 1}, {id: d, op: delay, theta: 4000000, inputs: {u: c}}]"};
    g_auto(scratch) place = scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(large); i++) {
        g_autoptr(orr_env) env = start_text(large[i]);
        ck_assert(orr_env_save(env, place.path, NULL));
        g_autoptr(GError) forking = NULL, saving = NULL, restoring = NULL;
        cap_memory(20 << 20);
        bool any = orr_env_fork(env, &forking) || orr_env_save(env, place.path, &saving) ||
                   orr_env_restore(place.path, NULL, &restoring);
        cap_memory(0);
        ck_assert(!any);
        assert_error_says(forking, "not enough memory");
        assert_error_says(saving, "not enough memory");
        assert_error_says(restoring, "not enough memory");
    }
}
END_TEST

/* Rewrites the body, and seals the file again. */
static void forge(const char *path, const char *pattern, const char *replacement) {
    g_auto(orr_snapshot) snapshot = {0};
    ck_assert(orr_snapshot_read(&snapshot, path, NULL, NULL));
    g_autoptr(orr_model) model = orr_model_new(snapshot.source, NULL);
    g_autoptr(GVariant) changed = rewritten(snapshot.body, pattern, replacement);
    ck_assert(orr_snapshot_write(path, orr_snapshot_pack("environment", model, changed, NULL), NULL));
}

START_TEST(an_environment_opens_as_an_experiment_of_one_run_even_if_its_model_has_a_sweep) {
    g_autoptr(orr_env) env = start_text("duration: 4\nparameters: {k: 1}\nsweep: {k: [5, 7]}\n"
                                        "continuous: {x: {initial: 0, rate: k}}\n");
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    run_until(env, 1);
    ck_assert(g_close(g_file_open_tmp(NULL, &path, NULL), NULL) && orr_env_save(env, path, NULL));
    g_autoptr(orr_env) restored = orr_env_restore(path, NULL, &error);
    g_autoptr(orr_experiment) experiment = orr_experiment_restore(path, NULL, &error);
    g_remove(path);
    assert_no_error(error);
    ck_assert_double_eq_tol(orr_env_read(restored, "x"), 1, 1e-12);
    ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, NULL, &error), ORR_EXPERIMENT_FINISHED);
    ck_assert_uint_eq(orr_experiment_facts_of(experiment)->point_count, 1);
    ck_assert_double_eq_tol(
        orr_experiment_across(experiment, 0, orr_experiment_find(experiment, "x"), ORR_FINAL).mean, 4, 1e-12);
}

START_TEST(an_impossible_state_is_refused_despite_its_checksum) {
    static const char *const forgeries[][3] = {
        {"'in_instant': <[^>]*>", "'in_instant': <[byte 255]>", "'in_instant'"},
        {"'status': <[^>]*>", "'status': <[byte 0]>", "'run'"},
        /* Times in the past, and steps that would never shrink. */
        {"'solver_due': <[^>]*>", "'solver_due': <[0.5]>", "'run'"},
        {"'warmup': <[^>]*>", "'warmup': <[nan]>", "'run'"},
        {"'lane': <.int64 [0-9]+", "'lane': <(int64 -1000000000000", "'run'"},
        {"'wake': <[^>]*>", "'wake': <[0.5]>", "'solvers'"},
        {"('natural': <.)[^,]*", "\\1inf", "'stride'"},
        /* Something of the plant that this release would lose. */
        {"'u.value'", "'u.other'", "'u.other'"},
        /* A subsystem in two islands, and a process that waits for a condition at a step that has none. */
        {"('subsystems': <.*?<.uint32) 0, 1", "\\1 0, 0", "'solvers'"},
        {"('point': <.uint32) 1", "\\1 2", "'tasks'"},
    };
    g_auto(scratch) place = scratch_new();
    g_autoptr(orr_env) env =
        start_text("variables: {v: 0}\ncontinuous: {x: {initial: 1, rate: -x}, y: {initial: 1, rate: -y}}\n"
                   "operators: [{id: u, op: schedule, value: 1}]\ntriggers: [{when: x < 0, do: [stop]}]\n"
                   "processes: {p: {start: 0, locals: {a: 1}, steps: [until: v > a, wait: 1]}}");
    run_until(env, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(forgeries); i++) {
        ck_assert(orr_env_save(env, place.path, NULL));
        forge(place.path, forgeries[i][0], forgeries[i][1]);
        assert_refused(place.path, NULL, forgeries[i][2]);
    }
}
END_TEST

static void assert_consistent(const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) restored = orr_env_restore(path, NULL, &error);
    assert_no_error(error);
    ck_assert_double_eq(orr_env_read(restored, "n"), orr_env_time(restored));
}

START_TEST(a_write_that_runs_out_of_room_leaves_the_last_snapshot) {
    g_auto(scratch) place = scratch_new();
    g_autoptr(orr_env) env = start_text(counter);
    ck_assert(orr_env_save(env, place.path, NULL));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
    g_autoptr(GError) error = NULL;
    orr_env_save(env, place.path, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_error_says(error, "cannot write the snapshot");
    assert_consistent(place.path);
}
END_TEST

static void save_for_ever(orr_env *env, const char *path) {
    for (;;) {
        orr_env_run(env, orr_env_time(env) + 1, NULL);
        orr_env_save(env, path, NULL);
    }
}

START_TEST(a_kill_at_any_moment_leaves_a_whole_snapshot) {
    g_auto(scratch) place = scratch_new();
    g_autoptr(orr_env) env = start_text(counter);
    ck_assert(orr_env_save(env, place.path, NULL));
    for (unsigned round = 0; round < 10; round++) {
        pid_t writer = fork();
        if (!writer)
            save_for_ever(env, place.path);
        g_usleep(2000 + 1300 * round);
        kill(writer, SIGKILL);
        waitpid(writer, NULL, 0);
        assert_consistent(place.path);
    }
}
END_TEST

typedef struct {
    double total;
} adder_frame;

ORR_PROCESS(adder, adder_frame) {
    for (;;) {
        orr_variable_set(env, orr_variable_find(env, "total"), self->total += orr_env_time(env));
        ORR_WAIT(1);
    }
}
ORR_END

static orr_env *start_adder(const orr_type *type) {
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec_add(spec, "variables", "total", "0", NULL);
    orr_spec *process = orr_spec_add(orr_spec_map(spec, "processes"), "adder", "start", "0", NULL);
    orr_spec_put(process, "steps", orr_spec_new_code(ORR_CODE_PROCESS, type->name, type));
    g_autoptr(orr_model) model = orr_model_new(spec, NULL);
    return orr_env_start(model, NULL, NULL);
}

START_TEST(a_process_in_c_goes_on_only_with_the_same_code) {
    g_auto(scratch) place = scratch_new();
    g_autoptr(orr_env) env = start_adder(&adder);
    run_until(env, 4.5);
    ck_assert(orr_env_save(env, place.path, NULL));
    assert_refused(place.path, NULL, "needs the C code 'adder'");
    orr_type changed = adder;
    changed.version = 2;
    assert_refused(place.path, &(orr_code){(const void *[]){&changed, NULL}}, "adder");
    g_autoptr(orr_env) restored =
        orr_env_restore(place.path, &(orr_code){(const void *[]){&adder, NULL}}, NULL);
    run_until(restored, 10.5);
    ck_assert_double_eq(orr_env_read(restored, "total"), 55);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("snapshot", a_cut_or_altered_file_is_refused_with_the_reason,
                    a_wrong_file_is_refused_before_it_is_read,
                    saving_writes_through_links_and_keeps_permissions, running_out_of_memory_is_an_error,
                    an_environment_opens_as_an_experiment_of_one_run_even_if_its_model_has_a_sweep,
                    an_impossible_state_is_refused_despite_its_checksum,
                    a_write_that_runs_out_of_room_leaves_the_last_snapshot,
                    a_kill_at_any_moment_leaves_a_whole_snapshot,

                    a_process_in_c_goes_on_only_with_the_same_code);
}
