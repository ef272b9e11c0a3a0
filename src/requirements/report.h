/* A comparison in each format but the terminal's. Each is written in report_FORMAT.c. */
#pragma once

#include "base/json.h"
#include "requirements/comparison.h"

void report_add_csv(GString *out, const Comparison *comparison);
bool report_add_xlsx(GString *out, const Comparison *comparison, GError **error);
void report_add_html(GString *out, const Comparison *comparison);
json_t *report_json(const Comparison *comparison);
void report_add_markdown(GString *out, const Comparison *comparison);

/* The part of the Markdown that the PRD has too, with headings of level 3. */
void report_add_markdown_status(GString *out, const Comparison *comparison);
