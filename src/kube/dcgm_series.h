/* dcgm-exporter's series, and which of them are a pod's. */
#pragma once

#include "kubemodel/node.h"
#include "kubemodel/pod.h"
#include "service/idle.h"

typedef struct DcgmSeries DcgmSeries;

/* PromQL for each GPU's peak over the window. The caller frees it. */
char *dcgm_series_query(Millis window);

/* From that query's result. It fails if nothing in it is a reading. */
DcgmSeries *dcgm_series_read(const json_t *result, GError **error);
void dcgm_series_destroy(DcgmSeries *series);

/* Of a pod that has GPUs. `node` is NULL if it is out of sight. */
Reading dcgm_series_gauge(const DcgmSeries *series, const KubePod *pod, const KubeNode *node);
