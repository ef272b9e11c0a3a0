/* What a request for a shell or a reservation adds to that for any job: above all, a class that
 * borrows from no owner unless it was asked to. */
#pragma once

#include "base/json.h"
#include "service/scheduler.h"

typedef struct {
    bool interactive;
    bool reservation;
    bool borrow;
    bool names_class;
} SessionRequest;

bool session_request_is_reservation(const json_t *body);

/* Takes its fields out of the body. */
bool session_request_take(json_t *body, SessionRequest *request, GError **error);

/* For the record that was read from the rest. */
bool session_request_apply(SessionRequest request, const Scheduler *scheduler, const Roster *roster,
                           Record *record, GError **error);
