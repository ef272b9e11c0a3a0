/* Turns Kueue's objects into a policy: docs/import-kueue.md. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    GPtrArray *paths;
    GHashTable *models;       /* from a flavor's name to the model that the user says it is */
    GPtrArray *gpu_resources; /* more names to count as GPUs */
} KueueOptions;

/* {policy, notes}. The policy is valid; the notes, as in notes.h, say what it lacks. */
json_t *kueue_import(const KueueOptions *options, GError **error);
