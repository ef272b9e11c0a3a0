/* What a caller may do, by the API server's word on their rights over pods. */
#pragma once

#include "kubeauth/reviews.h"
#include "service/api.h"

/* For an ApiBackend. If one question fails, so does the call. */
void rbac_look_up(Reviews *reviews, Call *call);
