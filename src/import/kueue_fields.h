/* Goes through every field of one of Kueue's objects, so that none is dropped in silence. One that
 * the import reads must have the right shape; any other gets a note, unless it changes nothing. */
#pragma once

#include "import/kueue_objects.h"

bool kueue_fields_check(const KueueObject *object, json_t *notes, GError **error);
