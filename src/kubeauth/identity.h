/* Who is calling over TCP, by the API server's word on their bearer token or their ticket. */
#pragma once

#include "kubeauth/reviews.h"
#include "service/api.h"

/* For an ApiBackend whose context is a Reviews. The caller's identity is the user, uid, groups and
 * extra of a SubjectAccessReview. */
void identity_establish(void *reviews, Call *call);
void identity_recognise(void *context, Call *call, json_t *identity);
