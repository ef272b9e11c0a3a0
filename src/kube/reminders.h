/* The Job controller makes no further pod until it has seen the last that it made. If its watch is
 * down while a pod is made and preempted, it never does. It stops waiting after five minutes, but
 * looks at the Job again only when that changes. So we change one that has made no pod by then. */
#pragma once

#include "kubeapi/client.h"
#include "kubemodel/pod.h"

typedef struct Reminders Reminders;

Reminders *reminders_create(KubeClient *client);
void reminders_destroy(Reminders *reminders);

/* Both ignore a pod that is not a Job's. */
void reminders_note_victim(Reminders *reminders, const KubePod *pod);
void reminders_note_new_pod(Reminders *reminders, const KubePod *pod);

/* Call it about once a second. */
void reminders_send(Reminders *reminders);
