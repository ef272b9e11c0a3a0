/* A service with fuzz_policy() and one node. It has no backend, so its jobs run nothing. */
#pragma once

#include "service/service.h"

Service *sample_service_create(struct event_base *loop, const char *ledger_path, GError **error);

/* Afterwards one job has ended, one runs and one waits. */
void sample_service_add_jobs(Service *service, struct event_base *loop);
