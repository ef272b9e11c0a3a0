/* The part of `gpuaas status` that says what the caller could start now. */
#pragma once

#include "base/json.h"

/* `room` is the answer of /room. */
void status_room_print(const json_t *room);
