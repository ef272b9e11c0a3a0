/* What the fuzz targets share. A target gives some bytes to parsers, and aborts if one of them
 * breaks its promise; the sanitizers watch for the rest. */
#pragma once

#include "base/json.h"
#include "policy/catalog.h"

/* Each target defines it. A NUL follows the bytes, so they are also a text up to their first. */
void fuzz_target(const char *bytes, size_t size);

/* Declares fake_NAME(), to which the linker sends our calls of that function, and real_NAME(). It
 * must start a line, where CMakeLists.txt finds it. */
#define STAND_IN_FOR(name) \
    __typeof__(name) fake_##name __asm__("__wrap_" #name); \
    __typeof__(name) real_##name __asm__("__real_" #name)

/* For the drivers. */
void fuzz_run(const void *bytes, size_t size);

/* A folder that goes when the program ends. The product's temporary files are made there too. */
const char *fuzz_folder(void);

/* Writes a file there, and returns its path, which is not to be freed. */
const char *fuzz_file(const char *name, const char *bytes, size_t size);

/* A parser gives a result or an error that says something, and never both. Clears the error, and
 * returns `succeeded`. */
bool fuzz_check(bool succeeded, GError **error);

/* An array that frees its strings. */
GPtrArray *fuzz_strings(void);

/* The teams `vision` and `speech`, the level `rack`, the priority `urgent`, and no hardware. */
Policy *fuzz_policy(void);
