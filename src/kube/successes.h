/* The pods of gangs that have succeeded, for as long as they exist. Their controllers won't make
 * them again, so a gang that starts anew is so many fewer. */
#pragma once

#include "kube/member.h"

typedef struct Successes Successes;

Successes *successes_create(void);
void successes_destroy(Successes *successes);

/* Takes every version of each of our pods. */
void successes_note(Successes *successes, const KubePod *pod);
void successes_forget(Successes *successes, const char *uid);
/* Finds the gangs of those noted since. Returns false if the owners of some are still awaited. */
bool successes_sort(Successes *successes, Relatives *relatives);

/* All that have this gang's name, whoever made them. */
guint successes_count_named(const Successes *successes, const char *gang);

/* Those whose work the gang's pending pods carry on, and not those of a namesake. */
guint successes_count_kin(const Successes *successes, const Workload *workload);

/* Adds the owners of its placed members to those of its job. */
void successes_note_owners(Workload *workload);
