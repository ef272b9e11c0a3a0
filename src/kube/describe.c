#include "kube/describe.h"

#include <inttypes.h>

#include "base/text.h"
#include "kube/classes.h"
#include "kube/extras.h"
#include "kube/handle.h"
#include "kube/shape.h"
#include "kube/teams.h"
#include "policy/terms.h"
#include "service/clock.h"

enum {
    LONGEST_GANG_NAME = 63
};

static void replace_text(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

/* Those that are settled when a job starts. */
static void copy_terms(Record *seen, const Record *record)
{
    replace_text(&seen->models, record->models);
    seen->gpu_memory_mib = record->gpu_memory_mib;
    seen->time_limit = record->time_limit;
    seen->grace = record->grace;
    seen->retry = record->retry;
    seen->exclusive = record->exclusive;
}

/* An extra has the terms of its core, whatever its own pod says, but is never protected and always
 * comes back. */
static void follow_core(Record *seen, const Workload *workload)
{
    const Record *core = workload->core ? workload_record(workload->core) : NULL;
    if (!core)
        return;
    seen->core = core->id;
    replace_text(&seen->team, core->team);
    copy_terms(seen, core);
    seen->retry = true;
    seen->class = core->class == CLASS_PROTECTED ? CLASS_STANDARD : core->class;
    seen->priority = core->priority;
    seen->demand.together = core->demand.together;
    seen->demand.topology = core->demand.topology;
}

/* Kubernetes doesn't record who made a pod, so its service account stands for its user. */
static Record *begin(const Workload *workload, const GPtrArray *members, const Settings *settings)
{
    const KubePod *pod = member_pod_at(members, 0);
    const char *gang = workload->is_gang ? member_declared_at(members, 0)->gang_name : NULL;
    Record *seen = record_create();
    seen->namespace = g_strdup(pod->namespace);
    seen->name = gang ? g_utf8_substring(gang, 0, MIN(g_utf8_strlen(gang, -1), LONGEST_GANG_NAME))
                      : g_strdup(pod->name);
    seen->user = g_strconcat(pod->namespace, "/",
                             pod->service_account ? pod->service_account : "default", NULL);
    if (settings->models)
        seen->models = g_strdelimit(g_strdup(settings->models), ",", '|');
    seen->priority = settings->priority;
    seen->time_limit = settings->time_limit;
    seen->gpu_memory_mib = settings->gpu_memory_mib;
    seen->grace = settings->grace;
    seen->retry = workload->line && settings->requeue;
    seen->exclusive = settings->exclusive;
    seen->demand.together = settings->together;
    seen->demand.topology = g_intern_string(settings->level);
    seen->submitted_at = clock_now();
    for (guint i = 0; i < members->len; i++)
        seen->submitted_at = MIN(seen->submitted_at, member_pod_at(members, i)->created_at);
    return seen;
}

/* ---- Pending ---- */

/* The first cause stands. It may quote a user, and is shown on the pod. */
G_GNUC_PRINTF(3, 4)
static void hold(Record *seen, const char *code, const char *format, ...)
{
    if (seen->demand.hold)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    seen->demand.hold = text_printable(text);
    seen->demand.hold_code = g_intern_static_string(code);
}

static guint count_wanted(const Workload *workload, const Settings *settings, Record *seen)
{
    if (!workload->is_gang) {
        if (settings->gang_size > 1)
            hold(seen, "invalid-setting", "gpuaas.io/gang-size needs a name in gpuaas.io/gang");
        if (settings->gang_max > 1)
            hold(seen, "invalid-setting", "gpuaas.io/gang-max needs a name in gpuaas.io/gang");
        if (settings->level)
            hold(seen, "invalid-setting",
                 "only a gang's pods can share a %s; give them gpuaas.io/gang and gang-size",
                 settings->level);
        return 1;
    }
    if (!settings->gang_size)
        hold(seen, "invalid-setting",
             "gpuaas.io/gang needs gpuaas.io/gang-size, the number of pods that start together");
    /* After a whole gang has succeeded, its owner's next pods are a whole gang again. */
    int64_t size = MAX(settings->gang_size, 1);
    int64_t succeeded = successes_count_kin(workloads_successes(workload->table), workload);
    int64_t wanted = size - succeeded % size;
    if (settings->gang_total > succeeded)
        wanted = MIN(wanted, settings->gang_total - succeeded);
    /* The extras that never ran need not add up to another gang. */
    if (workload->is_elastic && succeeded >= size)
        wanted = MIN(size, workload->pending->len);
    if (workload->pending->len < wanted)
        hold(seen, "gang-incomplete", "its gang starts all at once, and has %u of %" PRId64 " pods",
             workload->pending->len, wanted);
    return (guint)MIN(wanted, workload->pending->len);
}

static void check_members(const Workload *workload, guint count, Record *seen)
{
    for (guint i = 0; i < count; i++) {
        const KubePod *pod = member_pod_at(workload->pending, i);
        if (pod->problem && workload->is_gang)
            hold(seen, pod->problem_code, "in pod %s of its gang, %s", pod->name, pod->problem);
        else if (pod->problem)
            hold(seen, pod->problem_code, "%s", pod->problem);
    }
    if (!shape_add_up(seen, workload->pending, count))
        hold(seen, "unsupported-field",
             "its gang's pods ask for different GPU resources; give them all the same one");
}

/* Back in the queue, it would have borrowers evicted for nothing again. */
static void check_refusals(const Workload *workload, guint count, Record *seen)
{
    bool is_doubted = false;
    for (guint i = 0; i < count; i++) {
        const Member *member = workload->pending->pdata[i];
        is_doubted |= member->doubted_on != NO_ID;
        if (member->refusal)
            hold(seen, "cannot-bind",
                 "pod %s cannot be bound: %s; it is queued once a dry run passes",
                 member->pod->name, member->refusal);
    }
    if (workload->setback)
        hold(seen, "cannot-bind", "%s; it will be tried again", workload->setback);
    if (is_doubted)
        hold(seen, "cannot-bind", "it could not be bound, and is queued once a dry run passes");
}

static void settle_terms(Record *seen, const Settings *settings, const Policy *policy)
{
    const PolicyTeam *team = terms_team(policy, seen->team);
    if (seen->time_limit == NEVER)
        seen->time_limit = terms_default(team).time_limit;
    JobClass asked = settings->has_class ? settings->class : terms_default(team).class;
    g_autoptr(GError) refusal = NULL;
    if (!terms_check(team, (Terms){asked, seen->priority, seen->time_limit}, &refusal) ||
        !terms_check_grace(policy, settings->grace, &refusal))
        hold(seen, "not-allowed", "%s", refusal->message);
}

static void choose(Workload *workload, guint count, Mirror *mirror, GArray *constraints)
{
    for (guint i = 0; i < count; i++) {
        Member *member = workload->pending->pdata[i];
        member->constraint = mirror_take_constraint(mirror, member->pod);
        g_array_append_val(constraints, member->constraint);
    }
    shape_sort(workload->pending, count);
    workload->chosen = count;
}

/* What the record says already, while its pods are being made anew. */
static Record *describe_vacancy(const Workload *workload)
{
    const Record *record = workload_record(workload);
    Record *seen = record_create();
    seen->name = g_strdup(record->name);
    seen->team = g_strdup(record->team);
    seen->user = g_strdup(record->user);
    copy_terms(seen, record);
    seen->core = record->core;
    seen->gpu_milli = record->gpu_milli;
    seen->class = record->class;
    seen->priority = record->priority;
    seen->handle = handle_write(workload);
    hold(seen, "awaiting-pods", "its place in line is kept for the pods that replace its old ones");
    return seen;
}

Record *describe_pending(Workload *workload, const Service *service, Mirror *mirror,
                         GArray *constraints)
{
    workload->chosen = 0;
    if (!workload->pending->len)
        return describe_vacancy(workload);
    g_ptr_array_sort(workload->pending, member_compare_age);
    for (guint i = 0; i < workload->pending->len; i++)
        ((Member *)workload->pending->pdata[i])->constraint = 0;
    const Policy *policy = service_policy(service);
    g_autoptr(GError) bad_setting = NULL;
    g_autoptr(GError) bad_team = NULL;
    Settings settings;
    settings_read(&settings, workload->pending, policy, &bad_setting);
    workload->is_elastic = workload->is_gang && settings.gang_max > settings.gang_size;
    if (workload->is_elastic)
        extras_rank(workload->pending);
    Record *seen = begin(workload, workload->pending, &settings);
    seen->team = g_strdup(teams_choose(policy, seen->namespace, &settings, &bad_team));
    if (bad_team && !workload->core)
        hold(seen, "no-team", "%s", bad_team->message);
    if (bad_setting)
        hold(seen, "invalid-setting", "%s", bad_setting->message);
    guint count = workload->core ? 1 : count_wanted(workload, &settings, seen);
    device_counts_choose(workload, count, seen, service, mirror);
    check_members(workload, count, seen);
    check_refusals(workload, count, seen);
    classes_set_pending(seen, workload, &settings, service);
    if (workload->core)
        follow_core(seen, workload);
    else
        settle_terms(seen, &settings, policy);
    if (!seen->demand.hold) {
        choose(workload, count, mirror, constraints);
        seen->demand.sets = shape_sets(workload->pending, count);
    }
    seen->handle = handle_write(workload);
    return seen;
}

/* ---- Placed ---- */

bool describe_is_costly(const Workload *workload, const Mirror *mirror)
{
    for (guint i = 0; i < workload->placed->len; i++) {
        const Member *member = workload->placed->pdata[i];
        if (member->is_ours && !mirror_may_disrupt(mirror, member->pod))
            return true;
    }
    return false;
}

static void add_places(Record *seen, const Workload *workload, const Mirror *mirror)
{
    seen->started_at = clock_now();
    for (guint i = 0; i < workload->placed->len; i++) {
        Member *member = workload->placed->pdata[i];
        const KubePod *pod = member->pod;
        member->constraint = 0;
        record_add_replica(seen, pod->node_name ? pod->node_name
                                                : mirror_node_name(mirror, member->place));
        seen->started_at = MIN(seen->started_at, pod->started_at);
        seen->unmanaged |= !member->is_ours;
    }
    shape_add_up(seen, workload->placed, workload->placed->len);
    seen->demand.sets = shape_sets(workload->placed, workload->placed->len);
    seen->demand.costly = describe_is_costly(workload, mirror);
}

/* Editing a running pod moves it to no other team, and buys it no more time. */
static void keep_terms(Record *seen, const Record *record, const Policy *policy)
{
    if (teams_has_namespace(policy, record->team, seen->namespace))
        replace_text(&seen->team, record->team);
    copy_terms(seen, record);
    seen->tier = record->tier;
}

/* A gang that is found with too few members, while others wait, was being bound when we stopped. */
static void count_found_gang(Workload *workload, const Settings *settings)
{
    int64_t absent = MAX(settings->gang_size - workload->placed->len, 0);
    guint succeeded = successes_count_named(workloads_successes(workload->table), workload->line);
    if (succeeded < absent && workload->pending->len)
        workload->losses.broken_at = clock_now();
}

Record *describe_placed(Workload *workload, const Service *service, const Mirror *mirror,
                        bool may_claim_tier)
{
    const Policy *policy = service_policy(service);
    const Record *record = workload_record(workload);
    Settings settings;
    settings_read(&settings, workload->placed, policy, NULL);
    Record *seen = begin(workload, workload->placed, &settings);
    seen->team = g_strdup(teams_choose(policy, seen->namespace, &settings, NULL));
    add_places(seen, workload, mirror);
    if (record)
        keep_terms(seen, record, policy);
    else if (may_claim_tier && !seen->unmanaged)
        seen->tier = classes_believe_tier(seen, workload, service);
    const PolicyTeam *team = terms_team(policy, seen->team);
    if (team)
        seen->priority = MIN(seen->priority, team->max_priority);
    /* GPUs that it inherits with a shared claim must fit the guarantee like any others. */
    seen->demand.tier_is_claimed = !record || seen->gpu_milli > record->gpu_milli;
    seen->exclusive &= !seen->unmanaged;
    if (seen->unmanaged)
        seen->time_limit = NEVER;
    else if (!record && seen->time_limit == NEVER)
        seen->time_limit = terms_default(team).time_limit;
    else if (!record && team)
        seen->time_limit = MIN(seen->time_limit, team->max_time_limit);
    if (!record && workload->is_gang)
        count_found_gang(workload, &settings);
    if (workload->is_gang)
        successes_note_owners(workload);
    workload->outlasts_losses |= member_declared_at(workload->placed, 0)->outlasts_losses;
    classes_set_placed(seen, workload, &settings, service);
    follow_core(seen, workload);
    seen->handle = handle_write(workload);
    return seen;
}
