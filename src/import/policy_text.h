/* Writes a policy as a person would: a line for each key of a team, and the rest in brackets. */
#pragma once

#include "base/json.h"

void policy_text_add(GString *out, const json_t *policy);
