/* The charts of the page, as markup that page/style.css draws. Their words are HTML and not SVG, so
 * that they keep their size on a phone. */
#pragma once

#include "whatif/study.h"

void charts_add_allocation(GString *out, const Study *study);
void charts_add_waits(GString *out, const Study *study);
void charts_add_loans(GString *out, const Study *study, const Outcome *outcome);
