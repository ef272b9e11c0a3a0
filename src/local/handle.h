/* What this backend keeps in a record's handle: the processes that stand for the job. */
#pragma once

#include "local/process.h"

typedef struct {
    uid_t uid;
    ProcessId client;     /* the `gpuaas run` of an attached job */
    ProcessId supervisor; /* of the present run, once it has one */
} Handle;

char *handle_to_text(Handle handle);
Handle handle_from_text(const char *text);
