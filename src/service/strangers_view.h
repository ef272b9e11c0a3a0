/* The processes that use a GPU outside any job, as JSON. */
#pragma once

#include "service/access.h"

/* Whose a process is, and which, is for its owner and the admins. */
json_t *strangers_view(const InventoryGpu *gpu, const Caller *caller);
