/* Threads for whatever can block, so that the loop never does. */
#pragma once

#include <event2/event.h>

#include "base/error.h"

typedef struct Workers Workers;

Workers *workers_create(struct event_base *loop, GError **error);
/* Waits for the work in hand, and calls its `done`. */
void workers_destroy(Workers *workers);

/* Calls `work` on another thread, and then `done` on the loop. */
void workers_run(Workers *workers, void (*work)(void *), void (*done)(void *), void *context);
