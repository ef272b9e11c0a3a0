/* Who is calling over TCP: by the API server's word on their bearer token or their ticket, by a
 * proxy's word, or as they were when they signed in. */
#pragma once

#include "kubeauth/proxy.h"
#include "kubeauth/reviews.h"
#include "service/api.h"

/* For an ApiBackend. The caller's identity is the user, uid, groups and extra of a
 * SubjectAccessReview. */
void identity_establish(Reviews *reviews, const ProxyOptions *proxy, Call *call);
void identity_recognise(void *context, Call *call, json_t *identity);
