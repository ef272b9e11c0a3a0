/* A job as the API shows it to one caller. api/openapi.yaml lists the fields. */
#pragma once

#include "service/api.h"

json_t *job_view(const Service *service, const Caller *caller, const Record *record);

/* The same with its history, under "events". */
json_t *job_view_in_full(const Service *service, const Caller *caller, JobId id, GError **error);

/* False if its estimate is worth waiting for, as in estimates_ask(). `record` may be NULL. */
bool job_view_is_ready(const Service *service, const Caller *caller, const Record *record);

/* Appends the job to the call's draft, and makes it the call's job. False, with no error, if that
 * has to wait for its estimate or the caller's rights. */
bool job_view_add_to_page(Call *call, JobId id, GError **error);
