/* Puts a limit on a call that takes an `interrupt`. */
#pragma once

#include "base/error.h"
#include "base/units.h"

/* A descriptor that is readable once the time is up. The caller closes it. */
int timer_start(Millis timeout, GError **error);
