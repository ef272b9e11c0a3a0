/* Keeps the processes of a cgroup, and of those beneath it, from opening some character devices:
 * with a BPF program under v2, and with devices.deny under v1. Every other device stays as it was.
 * The kernel keeps the rule for as long as the cgroup is there, whatever becomes of us. */
#pragma once

#include "base/error.h"

/* `devices` is of dev_t. */
bool device_filter_deny(const char *cgroup, const GArray *devices, GError **error);
/* Takes that back. */
void device_filter_lift(const char *cgroup, const GArray *devices);

/* Whether that works here. For a cgroup of our own. */
bool device_filter_try(const char *cgroup, GError **error);
