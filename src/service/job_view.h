/* A job as the API shows it to one caller. api/openapi.yaml lists the fields. */
#pragma once

#include "base/json.h"
#include "service/access.h"
#include "service/service.h"

json_t *job_view(const Service *service, const Caller *caller, const Record *record);

/* The same with its history, under "events". */
json_t *job_view_in_full(const Service *service, const Caller *caller, JobId id, GError **error);

/* False if its estimate is worth waiting for, as in estimates_ask(). `record` may be NULL. */
bool job_view_is_ready(const Service *service, const Caller *caller, const Record *record);
