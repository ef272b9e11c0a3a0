/* The options that say how to read another program's file. */
#pragma once

#include <argp.h>

#include "sim/layout.h"

/* Its input is a FileHints that starts as zero. */
extern const struct argp HINT_PARSER;

void hints_clear(FileHints *hints);

/* Whether any is given that has no meaning without a jobs file. */
bool hints_need_jobs(const FileHints *hints);
