/* The units of every quantity. All are integers, so equal input gives equal output. */
#pragma once

#include <stdint.h>

/* A span, or a moment on the caller's clock, in milliseconds. */
typedef int64_t Millis;

#define SECOND_MS ((Millis)1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Later than any moment and longer than any span, yet a few of them can be added safely. */
#define NEVER ((Millis)1 << 60)

/* GPUs and CPUs are counted in thousandths. */
#define MILLI ((int64_t)1000)

/* An amount that nothing reaches: no limit, or a resource that the node doesn't constrain. */
#define UNLIMITED ((int64_t)1 << 50)
