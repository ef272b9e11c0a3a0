/* What a job's pods declare, checked. In a gang, one member may speak for all. */
#pragma once

#include "policy/policy.h"

/* Text belongs to the members or the policy, and is NULL if none gives it. */
typedef struct {
    const char *team;
    const char *queue;        /* stands for a team */
    const char *queue_source; /* the label that names it */
    const char *models;
    bool has_class;
    JobClass class;
    int32_t priority; /* else the highest of their PriorityClasses */
    int64_t gpu_memory_mib;
    Millis time_limit;
    Millis grace; /* this and the gang's numbers are 0 if none gives them */
    int64_t gang_size;
    int64_t gang_max;
    int64_t gang_total; /* the pods of all its rounds */
    bool size_is_exact; /* it is given in our words, and so is no least */
    bool requeue;
    bool exclusive;
    Togetherness together;
    const char *level; /* of the topology */
} Settings;

/* From an array of Member. On an error, which names the label, the rest are read all the same. */
bool settings_read(Settings *settings, const GPtrArray *members, const Policy *policy,
                   GError **error);
