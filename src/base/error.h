/* The one error type is GError. Its code says whose fault it is, which decides the exit status
 * and the HTTP status. Callers add context with g_prefix_error(). */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_FAILED,       /* the work could not be done */
    ERROR_INPUT,        /* wrong usage or input */
    ERROR_DENIED,       /* the caller may not do this */
    ERROR_NOT_FOUND,    /* no such job or route */
    ERROR_UNIDENTIFIED, /* the caller has not proved who they are */
    ERROR_UNAVAILABLE,  /* trying later may help */
} ErrorCode;

GQuark error_domain(void);

/* Both set *error and return false, so that a check can end in `return error_set(...)`. */
bool error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Appends the text of errno. */
bool error_set_errno(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Errors from other domains count as ERROR_FAILED. */
ErrorCode error_code(const GError *error);
