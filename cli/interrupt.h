/* Ctrl-C and SIGTERM. */
#pragma once

/* From now on a signal does not end the command, but sets the flag that this returns. */
const volatile int *cli_interrupt_catch(void);
/* Dies by the signal that was caught, if any was, so that a shell's loop stops too. */
void cli_interrupt_reraise(void);
