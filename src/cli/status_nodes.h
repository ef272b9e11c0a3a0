/* The GPUs of a cluster for `gpuaas status`: one row to a node, since one to a GPU is too many. */
#pragma once

#include "base/json.h"

/* `gpus` is that member of the status, in which a node's GPUs follow each other. */
void status_nodes_print(const json_t *gpus);

/* Why nothing new starts on it, or NULL. */
const char *status_nodes_unavailability(const json_t *gpu);
