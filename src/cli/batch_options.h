/* The options that say when a command may start, and how it is told to stop. */
#pragma once

#include <argp.h>

/* Its input is the request, a json_t. */
extern const struct argp BATCH_OPTIONS_PARSER;
