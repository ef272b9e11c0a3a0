/* Starts `gpuaas supervise` for a submitted job. The supervisor does nothing until it is released,
 * which gives the service time to make its identity durable: if the service dies before that, the
 * supervisor leaves, and so no job ever runs unknown to the ledger. */
#pragma once

#include "local/launch.h"
#include "local/terms.h"

/* Raises our own limit on open files, of which each job takes some; jobs get the old one. */
void spawn_raise_file_limit(void);

/* Returns the line to release it by, or -1. Its stderr is `log`. */
int spawn_supervisor(JobId job, int log, ProcessId *supervisor, GError **error);

/* `lines` and `terms` are by replica. Once the caller has closed the lines, or has died, all the
 * replicas begin or none does. Never blocks. */
bool spawn_release(const GArray *lines, const json_t *terms, const char *launch, GError **error);

/* The supervisor's side: waits on stdin, and then replaces that with /dev/null. */
bool spawn_await_release(Terms **terms, Launch **launch, GError **error);
