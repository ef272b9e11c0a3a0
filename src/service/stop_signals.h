/* Breaks the loop on SIGTERM or SIGINT. */
#pragma once

#include <event2/event.h>
#include <glib.h>

typedef struct StopSignals StopSignals;

StopSignals *stop_signals_create(struct event_base *loop);
void stop_signals_destroy(StopSignals *signals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StopSignals, stop_signals_destroy)
