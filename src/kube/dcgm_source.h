/* A Prometheus server that holds dcgm-exporter's metrics. */
#pragma once

#include "base/json.h"
#include "kubeapi/config.h"

/* The flags of `gpuaas serve`; NULL if not given. */
typedef struct {
    const char *url;
    const char *ca_path;
    const char *token_path;
    const char *interval;
} DcgmOptions;

typedef struct {
    KubeConfig *server; /* NULL if there is none */
    Millis interval;
} DcgmSource;

bool dcgm_source_init(DcgmSource *source, const DcgmOptions *options, GError **error);
void dcgm_source_clear(DcgmSource *source);

/* The array of series that an instant query gives. It blocks, until `*give_up` at the latest, and
 * any thread may call it. */
json_t *dcgm_source_query(const DcgmSource *source, const char *query, int *give_up,
                          GError **error);
