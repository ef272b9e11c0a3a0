/* Reports the checkpoints that running jobs have marked in their files, before each decision. */
#pragma once

#include "service/service.h"
#include "service/state_dir.h"

typedef struct Checkpoints Checkpoints;

/* Reports at once those that were marked while the service was down. */
Checkpoints *checkpoints_create(Service *service, const StateDir *state);
void checkpoints_destroy(Checkpoints *checkpoints);
