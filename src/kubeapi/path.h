/* Paths and queries that hold names from users. */
#pragma once

#include <glib.h>

/* Fills each %s of the pattern, the only conversion there is, with escaped text:
 *
 *     kube_path("/api/v1/namespaces/%s/pods/%s/binding", namespace, name)
 *     kube_path("/api/v1/pods?labelSelector=%s", selector)
 *
 * Returns NULL if a part of the path is one that no object can be called (empty, ".", ".." or with
 * a slash), and a request for NULL is answered 404. The caller frees it. */
char *kube_path(const char *pattern, ...) G_GNUC_PRINTF(1, 2);
