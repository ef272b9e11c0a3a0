/* How two YAML documents differ, key by key, whatever their layout and comments. */
#pragma once

#include "input/document.h"

/* Lines such as "teams.vision.guarantee: 4 -> 2". The array frees its strings. */
GPtrArray *policy_changes_between(const Document *before, const Document *after);
