/* What a study comes to, in words. The caller frees each result. */
#pragma once

#include "whatif/study.h"

/* One sentence, on the first scenario against every team alone. */
char *conclusion_headline(const Study *study);

/* Which of several scenarios has the shortest wait, without finishing fewer jobs; or NULL. */
char *conclusion_choice(const Study *study);

/* Sentences on a scenario: against every team alone, and against the first scenario. */
GStrv conclusion_findings(const Study *study, const Outcome *outcome);

/* What the figures rest on. */
GStrv conclusion_basis(const Study *study);
