/* The actions on one command. Each leaves in the call the job to answer with. */
#pragma once

#include "service/api.h"

bool batch_routes_hold(void *context, Call *call, GError **error);
bool batch_routes_release(void *context, Call *call, GError **error);
bool batch_routes_set_priority(void *context, Call *call, GError **error);
bool batch_routes_checkpoint(void *context, Call *call, GError **error);
bool batch_routes_rerun(void *context, Call *call, GError **error);

/* Keeps what a rerun needs of the request that has made this job. */
void batch_routes_keep_request(const Call *call, JobId job, const json_t *body);
