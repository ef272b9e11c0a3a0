/* Gives a shell or a reservation more time. */
#pragma once

#include "service/api.h"

/* The action of POST /jobs/{id}/extend. */
bool session_extend(void *context, Call *call, GError **error);
