/* The table of steps, from which they are checked, compiled and described. To add one, write its row
 * and the function that compiles it. If no opcode does what it needs, list a new one in ops.h. */
#include "environments/model/steps/codegen.h"
#include "environments/scenario/check.h"
#include <orrery/describe.h>
#include <string.h>

#define NAME ORR_SHAPE_TEXT
#define VALUE ORR_SHAPE_EXPRESSION
#define MAP ORR_SHAPE_MAP
#define VALUES (ORR_SHAPE_EXPRESSION | ORR_SHAPE_NAMED)
#define NAMES (ORR_SHAPE_TEXT | ORR_SHAPE_OR_LIST)

// clang-format off
#define STREAM {"stream", NAME, "names its draws, which then keep their numbers when steps are inserted before it"}
#define KEYS(...) .keys = (const orr_key[]){__VA_ARGS__, STREAM, {NULL}}
#define TIMEOUT \
    {"timeout", VALUE, "how long to wait at most", "inf"}, \
    {"else", ORR_SHAPE_STEPS, "what to do on a time-out, or if the condition of an `if` is false"}
#define WHOM \
    {"process", NAME, "the name of a process"}, \
    {"instance", VALUE, "the handle of one instance, from `spawn` or `self`"}
#define STOCK \
    {"store", NAME, "a store of items"}, \
    {"tank", NAME, "a tank, instead"}, \
    {"amount", VALUE, "how much, for a tank"}
#define MEETING KEYS( \
    {"rendezvous", NAME, "where to meet", .required = true}, \
    {"value", VALUE, "what the other gets", "0"}, \
    {"into", NAME, "takes the other's value"}, \
    {"partner", NAME, "takes the other's handle"}, TIMEOUT)

/* STEP(verb, compiler, the keys that may stand beside the verb, shape, summary, keys) */
#define WAITS "timeout else"
#define STEPS(STEP) \
    STEP(wait, wait, WAITS, VALUE | MAP, "waits for a delay, a time, an event or the end of a process", KEYS( \
        {"for", VALUE, "a delay"}, \
        {"till", VALUE, "a time"}, \
        {"event", NAME, "an event, until it is next signalled"}, \
        {"into", NAME, "takes the value that the event is signalled with"}, WHOM, TIMEOUT)) \
    STEP(until, until, WAITS, VALUE | MAP, "waits for a condition", KEYS( \
        {"condition", VALUE, "what must hold", .required = true}, TIMEOUT)) \
    STEP(work, work, WAITS, MAP, "works continuously: its locals join the solver", KEYS( \
        {"rates", VALUES, "the rate of each local, or what it adds to that of a continuous variable", \
         .required = true}, \
        {"until", VALUE, "when the work is done", "never"}, TIMEOUT)) \
    STEP(set, set, "", VALUES, \
         "assigns in written order: locals, variables, continuous variables, schedules, operators' parameters") \
    STEP(tally, tally, "", VALUES, "records an observation of each tally") \
    STEP(record, record, "", MAP | ORR_SHAPE_NAMED, "adds a row to each record, which has a CSV file of its name", KEYS( \
        {"*", VALUE, "a field; one that has the name of a set is written as its label"})) \
    STEP(ramp, ramp, "", MAP, "starts a straight change, and goes on at once", KEYS( \
        {"target", NAME, "what `set` can assign, other than a local", .required = true}, \
        {"to", VALUE, "the final value", .required = true}, \
        {"over", VALUE, "how long it takes", .required = true})) \
    STEP(heading, heading, "", MAP, "reads where the ramp of a value is heading", KEYS( \
        {"target", NAME, "what `ramp` can change", .required = true}, \
        {"goal", NAME, "takes the final value, or the present one if no ramp is under way"}, \
        {"arrival", NAME, "takes the time at which it gets there"})) \
    STEP(log, log, "", NAME | MAP, "adds a line to the event log", KEYS( \
        {"text", NAME, "what it says"}, \
        {"kind", NAME, "the kind of line", "log"}, \
        {"target", NAME, "what it concerns"}, \
        {"value", VALUE, "a number to go with it"})) \
    STEP(request, request, WAITS, NAME | MAP, "waits for units of a resource, or of any or all of several", KEYS( \
        {"resource", NAME, "the resource"}, \
        {"any", NAMES | MAP, "resources, of which it takes the first that can be had; or {name: units}"}, \
        {"all", NAMES | MAP, "resources, which it takes all at once; or {name: units}"}, \
        {"units", VALUE, "how many, of each", "1"}, \
        {"priority", VALUE, "higher goes first", "0"}, \
        {"rank", VALUE, "among equal priorities, higher goes first; worked out when a unit comes free", "0"}, \
        {"preempt", VALUE, "whether to take units from holders of a lower priority", "false"}, \
        {"into", NAME, "takes the position in `any` of the resource that was granted, from 0"}, \
        {"unit", NAME, "takes the number of the unit that was granted, from 0"}, TIMEOUT)) \
    STEP(release, release, "", NAMES | MAP, "gives back a resource, or those in a list that it holds", KEYS( \
        {"resource", NAME, "the resource", .required = true}, \
        {"units", VALUE, "how many", "all that it holds"}, \
        {"to", VALUE, "the handle of a process that is to hold them instead"})) \
    STEP(capacity, capacity, "", VALUES, "changes the capacity of each resource") \
    STEP(put, put, WAITS, NAME | MAP, "puts an item in a store or an amount in a tank, waiting for room", KEYS( \
        STOCK, \
        {"value", VALUE | MAP, "the item, or {field: value}", "0"}, \
        {"priority", VALUE, "of the item, and while waiting; higher goes first", "0; in a priority store, a lone value"}, TIMEOUT)) \
    STEP(get, get, WAITS, NAME | MAP, "takes an item from a store or an amount from a tank, waiting for it", KEYS( \
        STOCK, \
        {"into", NAME | MAP, "takes the item; or {name: field}"}, \
        {"where", VALUE, "a condition on `item` or `item.FIELD` that the item must meet"}, \
        {"rank", VALUE, "an expression of `item` or `item.FIELD`; the highest is taken"}, \
        {"count", VALUE, "how many items to take at once; `into` takes the first", "1"}, \
        {"priority", VALUE, "while waiting at a tank; higher goes first", "0"}, TIMEOUT)) \
    STEP(signal, signal, "", NAME | MAP, "wakes all that are waiting for an event", KEYS( \
        {"event", NAME, "the event", .required = true}, \
        {"value", VALUE, "what they get", "0"})) \
    STEP(host, meet, WAITS, NAME | MAP, "waits at a rendezvous for a visitor", MEETING) \
    STEP(visit, meet, WAITS, NAME | MAP, "waits at a rendezvous for a host", MEETING) \
    STEP(spawn, spawn, "", NAME | MAP, "starts a process now, after the caller next waits", KEYS( \
        {"process", NAME, "the process", .required = true}, \
        {"with", VALUES, "values for its locals"}, \
        {"event", MAP, "logs it as an event of the timeline, as plans do", KEYS( \
            {"kind", NAME, "regime, maintenance, fault or a word of your own", .required = true}, \
            {"text", NAME, "its name", .required = true}, \
            {"target", NAME, "what it concerns"}, \
            {"id", NAME, "its id", "the caller's name"}, \
            {"lasts", NAME, "the local of the new instance that says how long it lasts"}, \
            {"duration", VALUE, "or else how long", "0"})}, \
        {"into", NAME, "takes the handle of the new instance"})) \
    STEP(call, call, "", NAME | MAP, "runs the steps of a process in place, with its own locals", KEYS( \
        {"process", NAME, "the process", .required = true}, \
        {"with", VALUES, "values for its locals"})) \
    STEP(interrupt, interrupt, "", NAME | MAP, \
         "makes instances leave their wait, run `on_interrupt`, and take the wait up again", KEYS( \
        WHOM, {"cause", VALUE, "what the handler reads as `cause`", "0"})) \
    STEP(suspend, suspend, "", NAME | MAP, "pauses instances until `resume`; alone, this one", KEYS(WHOM)) \
    STEP(resume, resume, "", NAME | MAP, "lets suspended instances go on", KEYS(WHOM)) \
    STEP(kill, kill, "", NAME | MAP, "ends instances, which release all that they hold", KEYS(WHOM)) \
    STEP(if, if, "then else", VALUE, "runs `then` if a condition holds, and `else` if not") \
    STEP(while, while, "do", VALUE, "runs `do` again and again while a condition holds") \
    STEP(repeat, repeat, "do", VALUE, "runs `do` a number of times") \
    STEP(loop, loop, "", ORR_SHAPE_STEPS, "runs steps for ever") \
    STEP(break, break, "", NAME, "leaves the innermost loop", .choices = ORR_WORDS("true")) \
    STEP(exit, exit, "", NAME, "ends the process", .choices = ORR_WORDS("true")) \
    STEP(stop, stop, "", NAME, "ends the run", .choices = ORR_WORDS("true"))

#define KEY(verb, compiler, companions, ...) {#verb, __VA_ARGS__},
static const orr_key keys[] = {
    STEPS(KEY)
    {"then", ORR_SHAPE_STEPS, "what to do if the condition of an `if` holds"},
    {"do", ORR_SHAPE_STEPS, "the body of `while` or `repeat`"},
    TIMEOUT,
    STREAM,
    {NULL},
};

#define VERB(verb, compiler, companions, ...) {orr_step_##compiler, companions},
static const struct {
    orr_verb *compile;
    const char *companions;
} verbs[] = {STEPS(VERB)};
// clang-format on

enum { VERBS = G_N_ELEMENTS(verbs) };

const orr_key *orr_step_keys(void) {
    return keys;
}

/* VERBS or more for a word that is not a verb. */
static size_t verb_index(const char *word) {
    const orr_key *key = word ? orr_key_find(keys, word) : NULL;
    return key ? (size_t)(key - keys) : VERBS;
}

static bool is_bare(size_t verb) {
    return verb < VERBS && (keys[verb].choices || verbs[verb].compile == orr_step_suspend);
}

static bool check_word(orr_codegen *gen, const orr_spec *step) {
    orr_nearest nearest = {orr_spec_text(step) ? orr_spec_text(step) : ""};
    if (is_bare(verb_index(nearest.word)))
        return true;
    if (strchr(nearest.word, ')'))
        return ORR_STEP_ERROR(
            gen, step, "'%s' is not a step; if YAML split a call at its comma, quote the call", nearest.word);
    for (size_t i = 0; i < VERBS; i++)
        if (is_bare(i))
            orr_nearest_offer(&nearest, keys[i].name);
    g_autofree char *hint = orr_nearest_hint(&nearest);
    return ORR_STEP_ERROR(gen, step, "'%s' is not a step%s", nearest.word,
                          *hint ? hint : "; write one as in 'wait: 5', with a space after the colon");
}

static bool check_shape(orr_codegen *gen, const orr_spec *step) {
    g_autoptr(GError) error = NULL;
    orr_spec_free(orr_check_value(step, &(orr_key){"step", MAP, .keys = keys}, &error));
    size_t count;
    const orr_problem *problems = orr_error_problems(error, &count);
    for (size_t i = 0; i < count; i++)
        orr_error_add(gen->compiler->error, error->code, problems[i].place, "%s", problems[i].text);
    return !error;
}

/* The entry of a step's map that holds its verb. */
static const orr_spec *find_verb(orr_codegen *gen, const orr_spec *step) {
    const orr_spec *found = NULL;
    ORR_SPEC_EACH(entry, step)
        if (!found && verb_index(orr_spec_key(entry)) < VERBS)
            found = entry;
    if (!found) {
        ORR_STEP_ERROR(gen, step, "this step does nothing; 'then', 'else', 'do' and 'timeout' %s",
                       "belong to the step before, with no '-' of their own");
        return NULL;
    }
    size_t verb = verb_index(orr_spec_key(found));
    ORR_SPEC_EACH(entry, step) {
        const char *key = orr_spec_key(entry);
        bool repeated =
            entry != found && verb_index(key) >= VERBS && keys[verb].keys && orr_spec_get(found, key);
        if (repeated ||
            (entry != found && !strstr(verbs[verb].companions, key) && !g_str_equal(key, "stream")))
            orr_error_add(gen->compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry),
                          "'%s' %s '%s'%s", key, repeated ? "is given twice for" : "does not go with",
                          orr_spec_key(found), verb_index(key) < VERBS ? "; start each step with '- '" : "");
    }
    return found;
}

static void compile_step(orr_codegen *gen, const orr_spec *step, const orr_written *outer) {
    orr_written *at = &gen->at;
    *at = (orr_written){step,
                        NULL,
                        orr_spec_text(step),
                        gen->script->waits.length,
                        ++gen->positions,
                        outer->stream,
                        outer->stream_position,
                        outer->depth + 1};
    *orr_array_push(&gen->script->waits) = NULL;
    if (orr_spec_kind_of(step) == ORR_SPEC_MAP) {
        if (!check_shape(gen, step) || !(at->argument = find_verb(gen, step)))
            return;
        at->verb = orr_spec_key(at->argument);
    } else if (!check_word(gen, step)) {
        return;
    }
    size_t verb = verb_index(at->verb);
    if (is_bare(verb) && g_strcmp0(orr_spec_text(at->argument), "") == 0)
        at->argument = NULL;
    const orr_spec *stream =
        keys[verb].keys ? orr_codegen_option(gen, "stream") : orr_spec_get(step, "stream");
    if (stream) {
        at->stream = stream;
        at->stream_position = at->position;
    }
    verbs[verb].compile(gen);
}

void orr_codegen_steps(orr_codegen *gen, const orr_spec *list) {
    orr_written outer = gen->at;
    if (list && orr_spec_kind_of(list) == ORR_SPEC_CODE)
        ORR_STEP_ERROR(gen, list, "C code can only be the whole of a process's steps");
    ORR_SPEC_EACH(step, list)
        compile_step(gen, step, &outer);
    gen->at = outer;
}
