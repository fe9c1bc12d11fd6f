/* The start of a kernel's source. The arithmetic is the text of the tables that the interpreters are built
 * from. */
#include "core/engine/prelude.h"
#include "core/engine/module.h"
#include "core/engine/plan.h"

#define OP_MACRO(name, arity, type, code) "#define " #name "(index, a, b, c, d) (" #code ")\n"
#define OP_NAME(name, ...) [ORR_OP_##name] = #name,

static const char op_macros[] =
    "#define CALL_OUT(position, x, y, ...) ({ VECTOR a = x, b = y, result; "
    "callee->serve(callee, position, (double *)&a, (double *)&b, (double *)&result, WIDTH); result; })\n"
    "#define RING(index) (&rings[index])\n" ORR_INLINE_OPS(OP_MACRO) ORR_ENGINE_OPS(OP_MACRO);

const char *orr_op_macro(uint8_t op) {
    static const char *const names[ORR_ORDER_KINDS] = {ORR_INLINE_OPS(OP_NAME) ORR_ENGINE_OPS(OP_NAME)};
    return names[op];
}

/* In scalar code a limit or a mode is best a branch, which is predicted; GCC would move it through an
 * integer register. Its older versions forget the command line at this pragma. */
GString *orr_module_begin(void) {
    GString *source =
        g_string_new("#pragma GCC optimize(\"no-if-conversion\", \"fp-contract=off\")\n" ORR_NATIVE_TEXT
                         ORR_ELEMENTARY_TEXT);
    g_string_append_printf(source, "%s#define WIDTH 1\n%s", op_macros, ORR_VECTOR_TEXT);
    return source;
}

void orr_module_widen(GString *source, uint32_t width) {
    g_string_append_printf(source, "#undef WIDTH\n#define WIDTH %u\n%s", width, ORR_VECTOR_TEXT);
}
