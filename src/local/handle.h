/* What this backend keeps in a record's handle: the processes that stand for the job. */
#pragma once

#include "local/process.h"

typedef struct {
    uid_t uid;
    ProcessId client;  /* the `gpuaas run` of an attached job */
    ProcessId adopted; /* by `gpuaas adopt` */
} Handle;

/* `supervisors` are the ProcessIds of the present run, by replica; or NULL. */
char *handle_to_text(Handle handle, const GArray *supervisors);
Handle handle_from_text(const char *text);
/* The caller frees the array. */
GArray *handle_supervisors(const char *text);
