/* What a job's pods ask for under gpuaas.io/. In a gang, one member may speak for all. */
#pragma once

#include "policy/policy.h"

/* Text belongs to the pods, and is NULL if none gives it. */
typedef struct {
    const char *team;
    const char *models;
    bool has_class;
    JobClass class;
    int32_t priority; /* else the highest of their PriorityClasses */
    int64_t gpu_memory_mib;
    Millis time_limit;
    Millis grace; /* this and the gang's numbers are 0 if none gives them */
    int64_t gang_size;
    int64_t gang_max;
    bool requeue;
    bool exclusive;
    Togetherness together;
    const char *level; /* of the topology */
} Settings;

/* From an array of Member. On an error, which names the label, the rest are read all the same. */
bool settings_read(Settings *settings, const GPtrArray *members, const Policy *policy,
                   GError **error);
