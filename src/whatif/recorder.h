/* Follows the run of one scenario, and fills in its outcome. */
#pragma once

#include "whatif/study.h"

typedef struct Recorder Recorder;

/* Scenarios count from 0. */
Recorder *recorder_create(Study *study, size_t scenario);
void recorder_add(Recorder *recorder, const SimEvent *event);
/* Once the run is over. It frees the recorder. */
void recorder_finish(Recorder *recorder);
