#include "interrupt.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

static volatile sig_atomic_t caught;

void cli_interrupt_reraise(void) {
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}

/* A signal that comes over a second after the first kills the command; sooner, it is the echo from a
 * launcher that signals both the process and its group. */
static void note_signal(int number) {
    static _Atomic int64_t first;
    int64_t now = g_get_monotonic_time(), earlier = 0;
    caught = number;
    if (!atomic_compare_exchange_strong(&first, &earlier, now) && now - earlier > G_USEC_PER_SEC)
        cli_interrupt_reraise();
}

const volatile int *cli_interrupt_catch(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &caught;
}
