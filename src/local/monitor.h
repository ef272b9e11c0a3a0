/* Keeps a helper process asking the driver about the GPUs, and passes on its reports, which are
 * those of gpus_list.h, one on each line. A helper that hangs or dies is replaced. */
#pragma once

#include "local/gpus.h"
#include "service/service.h"

typedef struct Monitor Monitor;

/* Fails only on a bad setting. Fake GPUs get no helper. */
Monitor *monitor_create(struct event_base *loop, Service *service, GError **error);
void monitor_destroy(Monitor *monitor);

/* As of the last report, and valid until the next; or NULL. */
const Gpu *monitor_find_gpu(const Monitor *monitor, const char *uuid);
