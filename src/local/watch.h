/* Tells the loop when a process has exited, whether or not it is our child; if so, reaps it. */
#pragma once

#include <event2/event.h>

#include "local/process.h"

typedef struct Watch Watch;

/* Calls `gone` once, from the loop, which may destroy the watch. */
Watch *watch_create(struct event_base *loop, ProcessId process, void (*gone)(void *),
                    void *context);
void watch_destroy(Watch *watch);
