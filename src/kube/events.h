/* Kubernetes Events, sent behind everything else and never waited for. */
#pragma once

#include "kubeapi/client.h"
#include "kubemodel/pod.h"

typedef struct Events Events;

typedef struct {
    bool is_warning;
    const char *reason; /* in CamelCase */
    const char *text;
} Note;

Events *events_create(KubeClient *client);
void events_destroy(Events *events);

/* A PodOwner can name any object. */
void events_tell(Events *events, const char *namespace, const PodOwner *object, Note note);
void events_tell_pod(Events *events, const KubePod *pod, Note note);
/* The pod's controller, if it has one. A reason that it has just been told isn't repeated for each
 * of its other pods. */
void events_tell_owner(Events *events, const KubePod *pod, Note note);
