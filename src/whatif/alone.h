/* Every team alone on what it owns: the yardstick. It is a plain queue and not our engine, so that
 * a fault in the engine can't hide in both sides of a comparison. */
#pragma once

#include "whatif/study.h"

/* Fills in the outcome's fates and hours. */
void alone_play(Outcome *outcome, const Study *study);
