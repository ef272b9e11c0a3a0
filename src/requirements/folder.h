/* The files of a set of requirements. `folder` is a path, or NULL for the set that is built into
 * the program; names are relative to it. */
#pragma once

#include "input/document.h"

bool folder_has(const char *folder, const char *name);
bool folder_is_yaml(const char *name);

/* The YAML files in one part, such as "categories", in name order; none if it is absent. */
GPtrArray *folder_list(const char *folder, const char *part, GError **error);

char *folder_read_text(const char *folder, const char *name, GError **error);
Document *folder_read_document(const char *folder, const char *name, GError **error);

/* Writes the built-in set to a folder that is new or empty. */
bool folder_copy_built_in(const char *destination, GError **error);
