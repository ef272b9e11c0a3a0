/* When a waiting job will start. docs/estimates.md says what each figure assumes. */
#pragma once

#include "base/units.h"

/* Why there is no expected start. */
typedef enum {
    DOUBT_NONE,
    DOUBT_NO_HISTORY,  /* it waits for jobs with no time limit, and none like them has ended yet */
    DOUBT_BLOCKED,     /* it would still wait if every job ended */
    DOUBT_TOO_FAR,     /* too much has to happen first */
    DOUBT_CONSTRAINTS, /* it waits for pods that it must run beside, or apart from */
    DOUBT_NOT_IN_LINE, /* it is kept out of the queue, or is an extra */
    DOUBT_BUSY,        /* the service hasn't worked it out yet */
} Doubt;

typedef struct {
    Millis made_at;
    Millis expected_at; /* NEVER if there is a doubt */
    Millis latest_at;   /* NEVER unless it is certain */
    Doubt doubt;
} Estimate;
