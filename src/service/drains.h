#pragma once

#include "engine/types.h"

#include <glib.h>

/* Whether one of a node's catalog_drains() has the GPU at this position now. */
static inline bool drains_cover(const GArray *drains, int32_t gpu, Millis now)
{
    for (guint i = 0; i < drains->len; i++) {
        const Drain *drain = &g_array_index(drains, Drain, i);
        if ((drain->gpu == NO_ID || drain->gpu == gpu) && drain->from <= now && now < drain->until)
            return true;
    }
    return false;
}
