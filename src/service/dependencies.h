/* Jobs that follow others. A job can only name jobs that exist, so there is never a cycle; and only
 * those of its own team, since all who see it see what it waits for. */
#pragma once

#include "service/access.h"

/* `text` has ids between commas or white space. The record has its team, and is not yet submitted.
 */
bool dependencies_read(const char *text, const Caller *caller, Record *record, GError **error);

/* Lets each such job into the queue, or cancels it, in the turn in which that is settled. */
typedef struct Dependencies Dependencies;

Dependencies *dependencies_create(Service *service);
void dependencies_destroy(Dependencies *dependencies);
