/* The part of `gpuaas status` about processes that use GPUs outside any job. */
#pragma once

#include "base/json.h"

/* Prints nothing if there is none. */
void status_strangers_print(const json_t *gpus);
