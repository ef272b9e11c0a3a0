/* Reads a request for a new job. Quantities may be JSON numbers, or text as people type it. */
#pragma once

#include "base/json.h"
#include "policy/catalog.h"
#include "service/access.h"

/* A record for service_submit(), without its command. `other_fields` are the backend's own, and
 * end with NULL; any further field is an error. */
Record *submission_read(const json_t *body, const char *const *other_fields, const Caller *caller,
                        const Catalog *catalog, Membership is_member, GError **error);

/* Reads a body that has only a `priority` into the record, if its team may ask for that. */
bool submission_read_priority(const json_t *body, const Catalog *catalog, Record *record,
                              GError **error);
