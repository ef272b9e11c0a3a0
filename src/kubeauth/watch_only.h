/* What the API does differently while the service only watches its cluster. */
#pragma once

#include "service/api.h"

/* For ApiBackend.admit: refuses each route that would change a job or the cluster. */
bool watch_only_admit(void *context, const Route *route, Call *call, GError **error);

/* Refuses a ticket, since redeeming one deletes its record. */
bool watch_only_check_credentials(Call *call, GError **error);

/* With no right to review tokens, the way to the dashboard is a link from the socket. This is the
 * identity in such a link, and the caller that it stands for. */
json_t *watch_only_operator_identity(const char *name);
bool watch_only_recognise_operator(Call *call, json_t *identity);
