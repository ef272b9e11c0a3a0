/* A technology as the YAML file that technologies/ keeps. */
#pragma once

#include "input/document.h"
#include "requirements/technology.h"

/* Never NULL; `problems` says whether it can be relied on. */
Technology *technology_file_parse(const Document *document, const Contract *contract,
                                  Problems *problems);

/* One line for each rating, in the order of the requirements. */
void technology_file_add(GString *out, const Technology *technology, const Contract *contract);

/* Such as "technologies/run-ai.yaml" for "Run:ai". The caller frees it. */
char *technology_file_name(const char *technology);
