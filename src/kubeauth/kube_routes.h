/* The routes that only a server has, which here say what to use instead. */
#pragma once

#include "service/api.h"

extern const Route KUBE_ROUTES[];

/* Sets the error that answers a submission, and returns false. */
bool kube_routes_refuse_command(GError **error);
