/* The sheet on which an evaluator rates one technology. */
#pragma once

#include "requirements/technology.h"

Grid *evaluation_create_blank(const GPtrArray *requirements);
Grid *evaluation_create_help(void);

/* A technology that the sheet doesn't name is named after the file. NULL after an error. */
Technology *evaluation_read(const char *path, const Contract *contract, Problems *problems);
