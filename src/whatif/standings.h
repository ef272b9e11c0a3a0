/* Compares what became of each job, outcome by outcome. */
#pragma once

#include "whatif/study.h"

typedef struct {
    Millis below;
    const char *name;
} WaitBand;

extern const WaitBand WAIT_BANDS[WAIT_BAND_COUNT];

/* From every outcome's fates and its teams' hours. */
void standings_draw_up(Study *study);

/* Whether its jobs end later than alone on average, or some that would end alone never do. */
bool standing_is_worse(const Standing *standing);

/* The teams that have jobs or own something: first those that are worse off in some scenario, then
 * by the GPU-hours that they hold in the first. The caller frees the array, of TeamId. */
GArray *standings_rank_teams(const Study *study);
