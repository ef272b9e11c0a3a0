/* Which pods belong together. Every name begins with the namespace, so no label or owner reference
 * can reach a job of another. The caller frees what is returned. */
#pragma once

#include "kube/declared.h"

/* NULL if it is in no gang. */
char *kinship_gang(const KubePod *pod, const Declared *declared);

/* What it has in common with the pod that its controller would replace it by; NULL if bare. */
char *kinship_line(const KubePod *pod);

/* Its number in an indexed Job or a StatefulSet, or INT64_MAX. */
int64_t kinship_index(const KubePod *pod);

/* Its Deployment, or NULL. */
char *kinship_family(const KubePod *pod);

bool kinship_is_batch_job(const KubePod *pod);
/* NULL unless it is a Job's. */
char *kinship_job_path(const KubePod *pod);

/* It is meant to stay up, or nothing would bring it back. */
bool kinship_is_service(const KubePod *pod);
