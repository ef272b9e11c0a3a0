/* Writes a run's events as JSON Lines. docs/simulator.md has the format. */
#pragma once

#include "sim/simulation.h"

typedef struct EventLog EventLog;

/* Replaces the file. The scenario must outlive the log. */
EventLog *event_log_create(const char *path, const Scenario *scenario, GError **error);
void event_log_destroy(EventLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventLog, event_log_destroy)

void event_log_add(EventLog *log, const SimEvent *event);

/* Fails if anything that was added could not be written. */
bool event_log_flush(EventLog *log, GError **error);
