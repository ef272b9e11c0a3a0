/* Logs each lasting fault once, however many requests meet it. */
#pragma once

#include <curl/curl.h>

#include "base/error.h"
#include "kubeapi/request.h"

typedef struct KubeComplaints KubeComplaints;

KubeComplaints *kube_complaints_create(void);
void kube_complaints_destroy(KubeComplaints *complaints);

/* Give it every reply, good ones too, which end an outage. */
void kube_complaints_hear_reply(KubeComplaints *complaints, CURLcode result,
                                const KubeReply *reply);

/* And every fetch of a credential; `failure` may be NULL. */
void kube_complaints_hear_fetch(KubeComplaints *complaints, const GError *failure);

/* Whether the log has already dealt with a reply like this. */
bool kube_complaints_cover(const KubeReply *reply);
