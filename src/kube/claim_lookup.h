/* Whether a new pod's resource claims are for GPUs. It asks the API server and not the mirror,
 * which may not yet have a template that was made a moment before the pod. */
#pragma once

#include "kubeauth/reviews.h"

/* `doubt` names something that couldn't be read, or is NULL. */
typedef void ClaimVerdict(void *context, bool wants_gpus, const char *doubt);

/* `claims` is the pod's spec.resourceClaims, or NULL. Calls `done` once, now or later. */
void claim_lookup(Reviews *lookups, const char *namespace, const json_t *claims, ClaimVerdict *done,
                  void *context);
