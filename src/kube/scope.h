/* Which pods are ours to schedule. */
#pragma once

#include "base/error.h"

/* Each list ends with NULL, and is borrowed. */
typedef struct {
    char *const *namespaces; /* patterns; NULL if we are not confined */
    char *const *old_names;  /* of the schedulers that we stand in for, or NULL */
} Scope;

/* From "a,b-*". */
GStrv scope_split_namespaces(const char *text, GError **error);
/* From "volcano,kai-scheduler". */
GStrv scope_split_names(const char *text, GError **error);

bool scope_has_namespace(const Scope *scope, const char *namespace);
/* Whether we answer to this schedulerName, which may be NULL. */
bool scope_has_name(const Scope *scope, const char *name);
