/* Files that the build put into the program, through cmake/embed.cmake. */
#pragma once

#include <stddef.h>

/* An array of these is sorted by name, and ends with one that has no name. */
typedef struct {
    const char *name;  /* relative to the folder that was embedded */
    const char *bytes; /* followed by a NUL, which `size` doesn't count */
    size_t size;
} EmbeddedFile;

/* NULL if there is no such file. */
const EmbeddedFile *embedded_find(const EmbeddedFile *files, const char *name);
