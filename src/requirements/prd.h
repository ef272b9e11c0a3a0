/* The requirements document: document.md, with each {{placeholder}} line filled in. */
#pragma once

#include "requirements/comparison.h"

#define PRD_TEMPLATE "document.md"

/* A placeholder that is unknown is an error. Leaving out requirements is a flaw. */
void prd_add(GString *out, const char *folder, const Comparison *comparison, Problems *problems);
