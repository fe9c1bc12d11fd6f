/* The start of a kernel's source. The arithmetic is the text of the tables that the interpreters are built
 * from. */
#include "core/engine/prelude.h"
#include "core/engine/module.h"
#include "core/engine/plan.h"
#include "core/ir/scalar_ops.h"

#define OP_MACRO(name, arity, type, code) "#define " #name "(index, a, b, c, d) (" #code ")\n"
#define OP_NAME(name, ...) [ORR_OP_##name] = #name,

static const char op_macros[] =
    "#define CALL_OUT(position, x, y, ...) ({ VECTOR a = x, b = y, result; "
    "callee->call_out(callee, position, (double *)&a, (double *)&b, (double *)&result, WIDTH); result; })\n"
    "#define RING(index) (&rings[index])\n" ORR_INLINE_OPS(OP_MACRO) ORR_ENGINE_OPS(OP_MACRO);

/* Each differs if a compiler fuses or regroups operations, or forgets NaN, signed zeros or tiny numbers. */
#define PROBES(X)                                                                                            \
    X((a) * (b) + c)                                                                                         \
    X(a + b - a) X(a / 3) X(a * 0 + 0) X(PICK(a != a, b, c)) X(EXPONENTIAL(a)) X(LOGARITHM(b))
#define PROBE_TEXT(code) "*results++ = " #code ";"
#define PROBE_VALUE(code) code,

static const char probe_text[] =
    "void orr_probe(double a, double b, double c, double *results) {" PROBES(PROBE_TEXT) "}\n";

bool orr_probe_agrees(orr_probe *probe) {
    static const double operands[][3] = {
        {0.9, 1 / 0.9, -1}, {5, 1e-17, 0.1}, {NAN, 0.3, 2}, {-1e-310, 1e-310, 0}, {INFINITY, 7, -3}};
    bool agrees = true;
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        double a = operands[i][0], b = operands[i][1], c = operands[i][2];
        double wanted[] = {PROBES(PROBE_VALUE)}, results[G_N_ELEMENTS(wanted)];
        probe(a, b, c, results);
        for (size_t k = 0; k < G_N_ELEMENTS(wanted); k++)
            agrees &= isnan(wanted[k])
                          ? isnan(results[k])
                          : results[k] == wanted[k] && !signbit(results[k]) == !signbit(wanted[k]);
    }
    return agrees;
}

const char *orr_op_macro(uint8_t op) {
    static const char *const names[ORR_INSTRUCTION_KINDS] = {ORR_INLINE_OPS(OP_NAME) ORR_ENGINE_OPS(OP_NAME)};
    return names[op];
}

/* GCC 12 gets some shuffles of eight doubles wrong, such as 0 1 2 5 4 5 6 7, for which it picks vpermilpd. So
 * it must not make vectors of that width out of scalar code, which may read its operands in any order. */
#define VECTORISE_IN(bits)                                                                                   \
    "#if defined(__AVX512F__) && !defined(__clang__)\n"                                                      \
    "#pragma GCC target(\"prefer-vector-width=" #bits "\")\n#endif\n"

/* In scalar code a limit or a mode is best a branch, which is predicted; GCC would move it through an
 * integer register. Its older versions forget the command line at this pragma. */
GString *orr_module_begin(void) {
    GString *source =
        g_string_new("#pragma GCC optimize(\"no-if-conversion\", \"fp-contract=off\")\n" VECTORISE_IN(256)
                         ORR_NATIVE_TEXT ORR_ELEMENTARY_TEXT);
    g_string_append_printf(source, "%s#define WIDTH 1\n%s%s", op_macros, ORR_VECTOR_TEXT, probe_text);
    return source;
}

void orr_module_widen(GString *source, uint32_t width) {
    g_string_append_printf(source, "#undef WIDTH\n#define WIDTH %u\n%s%s", width,
                           width == 8 ? VECTORISE_IN(512) : "", ORR_VECTOR_TEXT);
}
