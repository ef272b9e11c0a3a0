/* All that we write on a pod. A user can write the same, so none of it is proof of anything. */
#pragma once

#include "base/json.h"
#include "kubemodel/pod.h"
#include "ledger/record.h"

#define SCHEDULER_NAME "gpuaas"
#define MARK_TIER "gpuaas.io/tier"     /* a label and an annotation */
#define MARK_JOB "gpuaas.io/job"       /* the job's id */
#define MARK_CORE "gpuaas.io/extra-of" /* the id of the job that is its gang's core */
#define MARK_NOTICE "gpuaas.io/notice" /* why it must stop, and by when */
#define MARK_MESSAGE "gpuaas: "        /* begins a status.message of ours */

/* Each gives a new reference to a map for a merge patch, empty if nothing needs to change. With
 * no record, our marks are removed. */
json_t *marks_annotations(const KubePod *pod, const Record *record);
json_t *marks_labels(const KubePod *pod, const Record *record);

/* A whole merge patch for both, or NULL. */
json_t *marks_metadata_patch(const KubePod *pod, const Record *record);
/* A strategic patch for the status, or NULL: removes what was said while the pod waited. */
json_t *marks_clearing_patch(const KubePod *pod, bool this_version);

bool marks_have_notice(const KubePod *pod);
bool marks_have_core(const KubePod *pod);

/* The start of a patch that applies to no other pod of the same name; if `this_version`, to no
 * later version either. A new reference. */
json_t *marks_patch(const KubePod *pod, bool this_version);

/* RFC 3339, as a new reference. */
json_t *marks_time(Millis at, bool with_microseconds);
