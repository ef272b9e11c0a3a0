/* What is due to happen in a run, in order: by time, then by step, then by job or node. */
#pragma once

#include <glib.h>

#include "base/units.h"

/* In the order that they take within one instant. */
typedef enum {
    STEP_FINISH,
    STEP_STOP,
    STEP_CHECKPOINT,
    STEP_NODE_DOWN,
    STEP_NODE_UP,
    STEP_NODE_CHANGE,
    STEP_ERA,
    STEP_ARRIVE,
    STEP_SCHEDULE,
    STEP_GIVE_UP,
} Step;

typedef struct {
    Millis time;
    Step step;
    int64_t subject; /* a JobId, a NodeId or the number of an era */
} Appointment;

typedef struct Agenda Agenda;

Agenda *agenda_create(void);
void agenda_destroy(Agenda *agenda);

/* One at NEVER or later, or one that is there already, changes nothing. */
void agenda_add(Agenda *agenda, Appointment appointment);

/* Does nothing if it isn't there. */
void agenda_cancel(Agenda *agenda, Appointment appointment);

/* Removes and returns the first. Its time is NEVER if there is none. */
Appointment agenda_take(Agenda *agenda);
