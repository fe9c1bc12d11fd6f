/* Crowds that wait on a threshold, a key or any of many resources, whose cost should grow as their number
 * does. Each tallies `served`, once for each unit of work. */
#include "bench.h"

#include <math.h>
#include <orrery/env.h>

typedef struct {
    const char *name, *text;
    double served; /* for each N */
} crowd;

static const crowd crowds[] = {
    {"tickets",
     "variables: {issued: 0, serving: 0}\n"
     "processes:\n"
     "  clerk: {start: 1, steps: [{repeat: N, do: [wait: 1, set: {serving: serving + 1}]}]}\n"
     "  customer:\n"
     "    {start: 0, count: N, locals: {me: 0},\n"
     "     steps: [set: {issued: issued + 1, me: issued}, until: serving >= me, tally: {served: 1}]}\n",
     1},
    {"parcels",
     "variables: {issued: 0, next: N}\n"
     "stores: {shelf: {}}\n"
     "processes:\n"
     "  van:\n"
     "    {start: 1, steps: [{repeat: N, do: [wait: 1, put: {store: shelf, value: next}, set: {next: next - "
     "1}]}]}\n"
     "  customer:\n"
     "    {start: 0, count: N, locals: {me: 0},\n"
     "     steps: [set: {issued: issued + 1, me: issued}, get: {store: shelf, where: item == me},\n"
     "             tally: {served: 1}]}\n",
     1},
    {"bids",
     "variables: {limit: 0}\n"
     "stores: {offers: {}}\n"
     "processes:\n"
     "  seller: {start: 0, count: N, steps: [put: {store: offers, value: 'uniform(10, 20)'}]}\n"
     "  buyer: {start: 1, count: N, steps: [get: {store: offers, where: item < limit}, tally: {served: 1}]}\n"
     "  market:\n"
     "    {start: 2, steps: [{repeat: 2000, do: [wait: 1, set: {limit: 'uniform(0, 10)'}]}, set: {limit: "
     "30}]}\n",
     1},
    {"backlog",
     "stores: {yard: {}}\n"
     "processes:\n"
     "  picker:\n"
     "    start: 0\n"
     "    steps:\n"
     "      - {repeat: N, do: [put: {store: yard, value: 0}]}\n"
     "      - repeat: N\n"
     "        do: [wait: 1, put: {store: yard, value: 1}, get: {store: yard, where: item == 1}, tally: "
     "{served: 1}]\n",
     1},
    {"any_bay",
     "resources: {bay: {over: {k: N}}}\n"
     "processes:\n"
     "  worker:\n"
     "    {start: 0, count: 2 * N, locals: {i: 0},\n"
     "     steps: [{repeat: 5, do: [request: {any: 'bay[*]', into: i}, wait: exponential(1), release: "
     "'bay[i]',\n"
     "                              tally: {served: 1}]}]}\n",
     10},
    {"stock_equations",
     "variables: {stock: 60}\n"
     "equations: {on_hand: 'max(stock, 0)', short: 'max(-stock, 0)', cost: 0.5 * on_hand + 5 * short}\n"
     "processes:\n"
     "  shop:\n"
     "    start: 0\n"
     "    steps:\n"
     "      - repeat: N\n"
     "        do:\n"
     "          - {repeat: 40, do: [wait: exponential(0.1), set: {stock: stock - 1}, tally: {served: 1}]}\n"
     "          - spawn: delivery\n"
     "  delivery: {steps: [wait: 2, set: {stock: stock + 40}]}\n",
     40},
};

/* Times the start and the run, but not the compiling. */
static bool time_crowd(const bench_request *request, GError **error) {
    const crowd *self = crowds;
    while (!g_str_equal(self->name, request->name))
        self++;
    double size = ceil(request->arguments[0]), units = self->served * size;
    g_autofree char *text = g_strdup_printf("parameters: {N: %.0f}\n%s", size, self->text);
    g_autoptr(orr_model) model = orr_model_parse(text, error);
    double started = bench_now(), before = bench_peak_bytes();
    g_autoptr(orr_env) env = model ? orr_env_start(model, NULL, error) : NULL;
    orr_figures served;
    if (!env || !orr_env_run(env, INFINITY, error) || !orr_env_figures(env, "served", &served))
        return false;
    bench_report(request, (bench_now() - started) / units, "served=%.0f bytes=%.0f", served.count,
                 (bench_peak_bytes() - before) / size);
    return bench_check("served", served.count, units, 0, error);
}

__attribute__((constructor)) static void register_crowds(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(crowds); i++)
        bench_register(crowds[i].name, "N", time_crowd);
}
