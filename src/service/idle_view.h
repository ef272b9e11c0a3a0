/* Utilisation and idleness in the API. */
#pragma once

#include "service/service.h"

/* `utilisation` and `idle`. The record may be the ledger's copy. */
void idle_view_add_job(json_t *view, const Service *service, const Record *record);

/* `utilisation` */
void idle_view_add_gpu(json_t *view, const InventoryGpu *gpu);

/* `idle_gpus` for each of its teams. */
void idle_view_add_status(json_t *status, const Service *service);
