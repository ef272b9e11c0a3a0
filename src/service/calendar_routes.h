/* The API's steps for bookings and drains. Each action leaves its answer as the call's draft. */
#pragma once

#include "service/api.h"

json_t *calendar_list_bookings(void *context, Call *call, GError **error);
bool calendar_book(void *context, Call *call, GError **error);
bool calendar_unbook(void *context, Call *call, GError **error);

json_t *calendar_list_drains(void *context, Call *call, GError **error);
bool calendar_drain(void *context, Call *call, GError **error);
bool calendar_undrain(void *context, Call *call, GError **error);
