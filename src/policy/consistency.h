/* Whether a policy's settings agree with each other, whatever the hardware. */
#pragma once

#include "policy/policy.h"

bool consistency_check(const Policy *policy, GError **error);
