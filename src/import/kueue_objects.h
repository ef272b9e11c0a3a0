/* The objects in some files, by kind and name. Kueue's have been checked by kueue_fields.h. */
#pragma once

#include "base/json.h"
#include "input/document.h"

typedef enum {
    KUEUE_CLUSTER_QUEUE,
    KUEUE_COHORT,
    KUEUE_LOCAL_QUEUE,
    KUEUE_FLAVOR,
    KUEUE_PRIORITY_CLASS,
    KUEUE_TOPOLOGY,
    KUEUE_NAMESPACE, /* these two only say what selectors select */
    KUEUE_NODE,
    KUEUE_KIND_COUNT,
} KueueKind;

typedef struct {
    KueueKind kind;
    char *name;            /* for a LocalQueue, NAMESPACE/NAME */
    char *title;           /* "ClusterQueue vision" */
    const char *namespace; /* of a LocalQueue */
    const Value *value;
} KueueObject;

typedef struct {
    GPtrArray *of_kind[KUEUE_KIND_COUNT]; /* in the order of the files */
    GHashTable *by_title;
    GHashTable *local_queues; /* by their ClusterQueue's name, a GPtrArray */
    GPtrArray *documents;
    json_t *notes; /* see notes.h; each step of the import adds to them */
} KueueObjects;

KueueObjects *kueue_objects_read(const GPtrArray *paths, GError **error);
void kueue_objects_destroy(KueueObjects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KueueObjects, kueue_objects_destroy)

/* NULL if there is none. */
const KueueObject *kueue_objects_find(const KueueObjects *objects, KueueKind kind,
                                      const char *name);

/* The name of the cohort that a ClusterQueue or a Cohort is in, in either version; or NULL. */
const char *kueue_object_cohort(const KueueObject *object);

/* Whether Kubernetes would take it as a name. It is then no pattern. */
bool kueue_is_name(const char *text);
bool kueue_check_name(const Value *name, const char *what, GError **error);
