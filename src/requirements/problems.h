/* What is wrong with the files, gathered so that one run shows all of it. */
#pragma once

#include "base/error.h"

/* Each holds lines that read "PATH:LINE: cause". */
typedef struct {
    GPtrArray *errors;   /* something could not be read, so no result would be right */
    GPtrArray *flaws;    /* readable, but below the standard that `check` holds */
    GPtrArray *warnings; /* tolerated */
} Problems;

Problems *problems_create(void);
void problems_destroy(Problems *problems);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problems, problems_destroy)

/* Adds to one of the lists. */
void problems_add(GPtrArray *list, const char *path, int line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* If *error is set, moves it to the errors. */
void problems_take(Problems *problems, GError **error);
