/* truth.json: what each name means, what causes it, and the loops. */
#include "json_values.h"
#include "writer.h"

typedef struct {
    orr_json json;
    GTree *loops; /* from each one's name to an array of its members' names */
} truth;

static void write_quantity(const orr_quantity *quantity, void *data) {
    truth *self = data;
    orr_json_open_row(&self->json, quantity->name, '{');
    orr_json_text(&self->json, "kind", quantity->kind);
    orr_json_text(&self->json, "role", quantity->role);
    orr_json_text(&self->json, "level", quantity->level);
    orr_json_text(&self->json, "unit", quantity->unit);
    orr_json_text(&self->json, "loop", quantity->loop);
    orr_json_text(&self->json, "note", quantity->note);
    cli_json_texts(&self->json, "causes", quantity->causes);
    orr_json_close(&self->json, '}');
    if (!quantity->loop)
        return;
    if (!g_tree_lookup(self->loops, quantity->loop))
        g_tree_insert(self->loops, g_strdup(quantity->loop), g_strv_builder_new());
    g_strv_builder_add(g_tree_lookup(self->loops, quantity->loop), quantity->name);
}

static gboolean write_loop(void *name, void *members, void *json) {
    g_auto(GStrv) names = g_strv_builder_end(members);
    cli_json_texts(json, name, (const char *const *)names);
    return false;
}

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    return g_strcmp0(a, b);
}

static void finish(G_GNUC_UNUSED void *state, const cli_results *results, GString *out) {
    truth self = {{out}, g_tree_new_full(compare_names, NULL, g_free, (GDestroyNotify)g_strv_builder_unref)};
    orr_json_open(&self.json, NULL, '{');
    orr_json_open(&self.json, "names", '{');
    orr_model_each_quantity(results->facts->model, write_quantity, &self);
    orr_json_close(&self.json, '}');
    orr_json_open(&self.json, "loops", '{');
    g_tree_foreach(self.loops, write_loop, &self.json);
    orr_json_close(&self.json, '}');
    orr_json_close(&self.json, '}');
    g_tree_unref(self.loops);
}

const cli_writer cli_truth_writer = {"truth.json", .finish = finish};
