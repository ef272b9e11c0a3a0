/* Tells the engine of a job that is already running, on whatever remains of its GPUs. */
#pragma once

#include "service/spec.h"

/* Changes the spec to suit the place. */
void restore_run(Engine *engine, const Inventory *inventory, const Record *record, Spec *spec);
