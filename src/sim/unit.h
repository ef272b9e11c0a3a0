/* The units in which another program may give a plain number. */
#pragma once

#include "base/error.h"
#include "base/units.h"

typedef enum {
    MEASURE_NONE,
    MEASURE_TIME,
    MEASURE_MEMORY,
} Measure;

typedef struct {
    Measure measure;
    const char *name;
    int64_t size;      /* in milliseconds or bytes */
    const char *words; /* that suggest it in a heading, with a space on each side */
} Unit;

/* By its name or one of its words, in any case. */
const Unit *unit_find(Measure measure, const char *name, GError **error);

/* What a heading such as "Runtime (min)" suggests, unless that is seconds or MiB; or NULL. */
const Unit *unit_suggested(Measure measure, const char *heading);
