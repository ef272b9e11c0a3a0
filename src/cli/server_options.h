/* The options that say where a service's files and GPUs are, for `serve` and `doctor`. */
#pragma once

#include <argp.h>

/* A child parser, whose input is a ServerOptions. */
extern const struct argp SERVER_OPTIONS_PARSER;
