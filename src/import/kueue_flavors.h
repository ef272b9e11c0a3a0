/* Kueue counts quota by flavor and resource, and a policy by model. This finds the name, of a model
 * or of a named pool, that means a flavor's GPUs. */
#pragma once

#include "import/kueue.h"
#include "import/kueue_objects.h"

/* One GPU resource of one flavor. */
typedef struct {
    const char *flavor;
    const char *resource;
    char *model; /* NULL: any, as a plain number means */
} KueueOffer;

/* Sets the model of each of `offers`, and adds to `pools` the named ones that this takes. */
void kueue_flavors_name(const KueueObjects *objects, const KueueOptions *options,
                        const GPtrArray *offers, json_t *pools);
