/* A comparison and a review as plain text that fits the terminal. */
#pragma once

#include "requirements/comparison.h"
#include "requirements/review.h"

/* A matrix, or with notes a list; and then where each technology stands. */
void terminal_add_comparison(GString *out, const Comparison *comparison, bool with_notes);

void terminal_add_review(GString *out, const Review *review);
