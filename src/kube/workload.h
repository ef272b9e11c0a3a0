/* The pods of one job: a single pod or a gang, and those that come to replace them. */
#pragma once

#include "kube/device_counts.h"
#include "kube/member.h"
#include "kube/successes.h"
#include "kubemodel/mirror.h"
#include "service/service.h"

typedef struct Workloads Workloads;

/* What has become of the pods of the present run. */
typedef struct {
    bool was_bound;
    bool was_deleted; /* by us or by anyone */
    bool has_failed;
    int exit_status;
    Millis broken_at;  /* when a gang first lost a member, or NEVER */
    Millis emptied_at; /* when its last member left, or NEVER */
} Losses;

struct Workload {
    Workloads *table;
    JobId job;           /* NO_ID while it has none */
    char *line;          /* what its replacement pods have in common, or NULL */
    GPtrArray *placed;   /* of Member, in the order of the job's replicas */
    GPtrArray *pending;  /* of Member; a waiting job is made of the first `chosen` */
    GArray *constraints; /* the keys that it has taken from the mirror */
    guint chosen;
    bool is_gang;
    bool is_elastic;
    bool outlasts_losses; /* a gang that goes on when it loses a pod */
    bool is_cancelled;    /* its job has ended, and its pending pods are to be deleted */

    Losses losses;
    json_t *owners; /* the set of the UIDs that have owned a gang's pods in this job, or NULL */
    Millis vacant_until; /* how long its place in line is kept while it has no pods */
    char *setback;       /* why it couldn't be bound; it stays out of the queue until: */
    Millis setback_until;
    int unfinished; /* members of the run that haven't succeeded; at most 0 after a restart */

    /* For rollout.h. */
    bool stands_in;    /* for a pod of another revision, whose guarantee it has yet to get */
    bool was_moved;    /* we have replaced its pod to that end */
    Millis settles_at; /* when its rollout counts as standing still; 0 until that is asked */

    CountTrials counts;

    /* For extras.h. */
    Workload *core;    /* or NULL */
    GPtrArray *extras; /* of Workload: those whose core it is */

    /* The table's. */
    char *family;
    bool is_open;
    struct event *alarm;
    Millis alarm_at;
    GList in_all, in_touched, in_due;
};

Workloads *workloads_create(struct event_base *loop, Service *service, Mirror *mirror);
/* With every member, filed or not. */
void workloads_destroy(Workloads *table);

Successes *workloads_successes(const Workloads *table);

/* ---- Members ---- */

Member *workloads_find_member(const Workloads *table, const char *uid);
/* The caller frees the list. */
GList *workloads_list_members(const Workloads *table);
void workloads_add_member(Workloads *table, Member *member);
void workloads_destroy_member(Workloads *table, Member *member);

/* The set of Members whose `declared` is out of date. A new one is in it. */
GHashTable *workloads_undeclared(const Workloads *table);

/* The members that came with no workload, in order of arrival. The caller frees the array. */
GPtrArray *workloads_take_unfiled(Workloads *table);

void workload_add(Workload *workload, Member *member, bool is_placed);
/* For a member that the caller takes out of its workload's arrays. */
void workloads_unfile(Workloads *table, Member *member);
void workload_unfile_pending(Workload *workload);

/* ---- Workloads ---- */

/* Copies `line`. A gang is open from the start. */
Workload *workload_create(Workloads *table, const char *line, bool is_gang);
void workload_destroy(Workload *workload);

void workload_set_job(Workload *workload, JobId job);
Workload *workloads_find_job(const Workloads *table, JobId job);
/* NULL unless it has a live job. */
const Record *workload_record(const Workload *workload);
void workload_clear_losses(Workload *workload);

/* Takes the array over, and releases the keys that it had. */
void workload_set_constraints(Workload *workload, GArray *constraints);

/* An open workload takes in new pods of its line. */
void workload_set_open(Workload *workload, bool is_open);
/* The one that has been open longest, or NULL. */
Workload *workloads_find_open(const Workloads *table, const char *line);

/* `core` may be NULL. The workload and its old core are touched. */
void workload_set_core(Workload *workload, Workload *core);

/* A family is the pods of one Deployment. Takes the name over. */
void workload_join_family(Workload *workload, char *family);
/* The set of Workloads, itself among them; NULL if it has no family. */
GHashTable *workload_family(const Workload *workload);

/* ---- What to look at ---- */

/* It is to be reported on in the next turn, and then acted on. */
void workload_touch(Workload *workload);
/* Touches it no later than this. */
void workload_wake_at(Workload *workload, Millis at);
/* Whether that time has come. If not, it is woken then. */
bool workload_has_reached(Workload *workload, Millis at);
/* It is to be acted on at the end of this turn. */
void workload_set_due(Workload *workload);

/* Each returns NULL when there are no more. */
Workload *workloads_take_touched(Workloads *table);
Workload *workloads_take_due(Workloads *table);

/* Goes round them all, a step for each call. */
Workload *workloads_rotate(Workloads *table);
guint workloads_count(const Workloads *table);
