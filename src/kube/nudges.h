/* Some controllers make no pods until their scheduler lets them. Since we queue pods and nothing
 * else, we let those of ours go on at once. */
#pragma once

#include "kube/relatives.h"

typedef struct Nudges Nudges;

Nudges *nudges_create(Relatives *relatives, KubeClient *client, Scope scope);
void nudges_destroy(Nudges *nudges);

/* Call it about once a second. */
void nudges_send(Nudges *nudges);
