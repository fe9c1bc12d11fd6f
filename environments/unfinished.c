/* Weak stand-ins, so that the library links while its parts arrive. */
#include "environments/run.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define W __attribute__((weak))
W const orr_layout orr_continuous_layout = {.size = sizeof(orr_continuous)};
W void orr_continuous_declare(orr_compiler *c, uint32_t s) {
}
W void orr_continuous_compile(orr_compiler *c, uint32_t s) {
}
W bool orr_continuous_moves(const orr_compiler *c, orr_ref r) {
    return false;
}
W uint32_t orr_guard_compile(orr_compiler *c, orr_ref r, const orr_spec *s) {
    return 0;
}
W uint32_t orr_work_compile(orr_compiler *c, uint32_t s, const orr_work_rate *r, size_t n, orr_ref u,
                            const orr_spec *p) {
    return 0;
}
W void orr_continuous_finish(orr_compiler *c) {
}
W const orr_continuous_variable *orr_continuous_variables(const orr_model *m, size_t *n) {
    *n = 0;
    return NULL;
}
W void orr_continuous_rates(orr_run *r, double *x) {
}
W void orr_continuous_prepare(orr_run *r) {
}
W void orr_continuous_start(orr_run *r) {
}
W void orr_continuous_hold(orr_run *r, bool h) {
}
W bool orr_continuous_restore(orr_run *r, GError **e) {
    return true;
}
W double orr_continuous_commit(orr_run *r) {
    return INFINITY;
}
W void orr_continuous_arrive(orr_run *r) {
}
W bool orr_continuous_is_awaited(const orr_run *r) {
    return false;
}
W double orr_continuous_pull(orr_run *r, uint32_t c) {
    return r->line.cells.at[c];
}
W void orr_continuous_assign(orr_run *r, uint32_t c, double v) {
}
W void orr_continuous_notice(orr_run *r, uint32_t i) {
}
W uint32_t orr_guard_add(orr_run *r, uint32_t c, const double *l, uint32_t o) {
    return 0;
}
W bool orr_guard_holds(const orr_run *r, uint32_t g) {
    return false;
}
W bool orr_guard_is_live(const orr_run *r, uint32_t g) {
    return false;
}
W void orr_guard_remove(orr_run *r, uint32_t g) {
}
W bool orr_work_begin(orr_run *r, uint32_t c, double t) {
    return false;
}
W void orr_work_withdraw(orr_run *r, uint32_t i) {
}
W void orr_work_pause(orr_run *r, uint32_t i) {
}
W void orr_work_resume(orr_run *r, uint32_t i) {
}
W char *orr_work_describe(const orr_run *r, uint32_t i) {
    return NULL;
}
W bool orr_continuous_accepts(const orr_run *r, char role, uint32_t i) {
    return false;
}
W bool orr_continuous_figures(orr_run *r, const orr_symbol *s, orr_figures *f) {
    return false;
}
W void orr_continuous_reset_statistics(orr_run *r) {
}
W uint64_t orr_continuous_steps(const orr_run *r) {
    return 0;
}
W struct orr_coarse *orr_coarse_new(orr_compiler *c) {
    return NULL;
}
W bool orr_coarse_start(orr_run *r, bool *m, GError **e) {
    return true;
}
