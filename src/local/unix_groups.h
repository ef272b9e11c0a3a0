/* Which of this machine's Unix groups look like teams. */
#pragma once

#include <glib.h>

/* Their names, sorted: groups that people are in, and that are neither the system's nor one user's
 * private group. A directory server may decline to list its own. */
GStrv unix_groups_find_teams(void);
