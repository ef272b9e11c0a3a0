/* The service on one Linux server: its GPUs, its users and its processes. */
#pragma once

#include "local/enforcer.h"
#include "service/listening.h"

typedef struct {
    const char *state_path;
    const char *policy_path; /* NULL for the usual one, if that exists */
    const char *fake_gpus;   /* such as "4xH100"; NULL for the real ones */
    ListenOptions network;
    EnforcerOptions enforcement;
} ServerOptions;

/* Serves until SIGTERM or SIGINT. Jobs keep running after that. */
bool server_run(const ServerOptions *options, GError **error);

/* Whether the kernel has what following a job's processes needs. */
bool server_check_kernel(GError **error);
