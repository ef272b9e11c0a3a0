/* What a caller may do, by the API server's word on their rights over pods. */
#pragma once

#include "kubeauth/reviews.h"
#include "service/api.h"

/* For an ApiBackend whose context is a Reviews. If one question fails, so does the call. */
void rbac_look_up(void *reviews, Call *call);
