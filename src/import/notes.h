/* What an import could not carry over. Objects that get the same message share one note, so a
 * hundred queues with one default make one line. */
#pragma once

#include "base/json.h"

/* `notes` is a JSON object from each message to the set of its subjects, in order of first use. */
void notes_add(json_t *notes, const char *subject, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* As an array of {objects, message}. */
json_t *notes_list(const json_t *notes);

/* An element of that as one line, which the caller frees. */
char *notes_line(const json_t *note);

/* The keys of an object that serves as a set, in the order that they were added. */
json_t *notes_list_keys(json_t *set);
