/* Whether work that began by itself may be taken in as a borrower, where it is. */
#pragma once

#include "engine/engine.h"

/* The limit, spent budget or drain that forbids it; or REASON_NONE. It has one replica, and its
 * GPUs are named. */
Reason engine_check_intake(Engine *engine, const JobSpec *spec, Placement place);
