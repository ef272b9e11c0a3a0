/* The signals by which a command may ask to be given notice. */
#pragma once

#include "base/error.h"

/* "USR1", "SIGUSR1", "usr1" or its number. */
bool notice_signal_parse(const char *text, int *signal, GError **error);
/* Without "SIG". 0 is the default, as in BatchState. */
const char *notice_signal_name(int signal);
