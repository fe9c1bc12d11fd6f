/* The calls that draw from a distribution. */
#include "core/expr/calls.h"

/* False, with a problem, if the arguments are constants that a draw would refuse. */
static bool accepts(orr_call *call, const orr_distribution *distribution, const orr_ref *args,
                    unsigned count) {
    orr_ir *ir = call->translator->ir;
    g_autofree double *values = g_new(double, count);
    for (unsigned i = 0; i < count; i++)
        if (!orr_ir_is_constant(ir, args[i], &values[i]))
            return true;
    if (call->guard != orr_ir_flag(ir, true) || orr_distribution_accepts(distribution, values, count))
        return true;
    orr_call_fail(call, "%s(%s) needs %s", distribution->name, distribution->parameters,
                  distribution->domain);
    return false;
}

orr_ref orr_call_draw(orr_call *call, const orr_distribution *distribution, const orr_ref *args,
                      unsigned count) {
    const orr_expr_scope *scope = call->translator->scope;
    if (!scope->stream)
        return orr_call_fail(call, "nothing can be drawn at random here; %s",
                             "draw it into a parameter, a variable or a local, and use that");
    return accepts(call, distribution, args, count)
               ? orr_ir_draw(scope->ir, distribution, scope->stream(scope->data),
                             orr_translator_use_guard(call->translator), args, count)
               : ORR_NO_REF;
}

/* The plain draw is left unused, and its stream goes to the truncated one. */
orr_ref orr_call_truncated(orr_call *call) {
    orr_ir *ir = call->translator->ir;
    g_autofree orr_ref *args = orr_call_arguments(call);
    if (!orr_call_takes(call, "draw, low, high", 3) || args[0] == ORR_NO_REF)
        return ORR_NO_REF;
    const orr_node *plain = orr_ir_node(ir, args[0]);
    const orr_distribution *within =
        plain->op == ORR_OP_DRAW ? orr_distribution_truncated(plain->distribution) : NULL;
    if (!within)
        return orr_call_fail(call, "the first argument must be a bare draw, as in truncated(normal(5, 2), 0, "
                                   "inf), and not bernoulli, choice or discrete");
    g_autofree orr_ref *all = g_new(orr_ref, within->arity);
    for (unsigned i = 0; i < within->arity; i++)
        all[i] = i + 1 < plain->arity ? plain->arg[i + 1] : args[i + 2 - plain->arity];
    return accepts(call, within, all, within->arity)
               ? orr_ir_draw(ir, within, plain->index, plain->arg[0], all, within->arity)
               : ORR_NO_REF;
}
