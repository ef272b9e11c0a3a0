/* Signals, for a command that waits for a job and has to see it off. */
#pragma once

#include <signal.h>

#include "base/error.h"

enum {
    EXIT_BY_SIGNAL = 128
};

typedef struct {
    int fd; /* a signalfd */
    sigset_t original_mask;
} Signals;

/* Those that we were told to ignore, as by nohup, stay ignored. */
bool signals_catch(Signals *signals, sigset_t wanted, GError **error);

/* Does to us what the signal would have done: ends us, or returns once we are continued. */
void signals_yield_to(int number);
