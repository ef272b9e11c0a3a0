/* A server's policy file: read at the start, and again on SIGHUP or when the API asks. A new policy
 * is applied whole or not at all. */
#pragma once

#include "service/service.h"

typedef struct PolicyFile PolicyFile;

/* policy.yaml in $GPUAAS_CONFIG_DIR, or else in /etc/gpuaas for root and ~/.config/gpuaas for
 * others. The caller frees it. */
char *policy_file_usual_path(void);
/* The same, or NULL if nothing is there. */
char *policy_file_find(void);

/* With no `path` it is the usual file, as soon as that exists. From now on, SIGHUP waits for the
 * loop to run. */
PolicyFile *policy_file_create(struct event_base *loop, const char *path);
void policy_file_destroy(PolicyFile *file);

/* The policy to start with; the default one if there is no file. */
Policy *policy_file_read_first(PolicyFile *file, GError **error);

/* Before the loop runs. */
void policy_file_attach(PolicyFile *file, Service *service);
