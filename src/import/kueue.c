#include "import/kueue.h"

#include <string.h>

#include "base/quantity.h"
#include "import/kueue_access.h"
#include "import/kueue_teams.h"
#include "import/notes.h"
#include "import/policy_text.h"
#include "policy/policy.h"

/* Both are Never by default in Kueue, so their absence is a difference too. */
static void note_preemption(const KueueObjects *objects, const KueueObject *queue)
{
    const char *reclaim =
        value_text_at(queue->value, "spec.preemption.reclaimWithinCohort", "Never");
    const char *within = value_text_at(queue->value, "spec.preemption.withinClusterQueue", "Never");
    if (kueue_object_cohort(queue) && !g_str_equal(reclaim, "Any"))
        notes_add(objects->notes, queue->title,
                  "reclaimWithinCohort: %.40s is dropped; an owner always takes its GPUs back from "
                  "borrowers, whatever their priority",
                  reclaim);
    if (!g_str_equal(within, "LowerPriority"))
        notes_add(
            objects->notes, queue->title,
            "withinClusterQueue: %.40s is dropped; a job may preempt its team's jobs of lower "
            "priority, unless their class is protected, and no others",
            within);
}

static void finish_teams(const KueueObjects *objects, json_t *teams)
{
    const GPtrArray *queues = objects->of_kind[KUEUE_CLUSTER_QUEUE];
    for (guint i = 0; i < queues->len; i++) {
        const KueueObject *queue = queues->pdata[i];
        json_t *team = json_object_get(teams, queue->name);
        if (g_str_equal(value_text_at(queue->value, "spec.admissionScope.admissionMode", ""),
                        "UsageBasedAdmissionFairSharing"))
            json_object_set_new(team, "order", json_text("least-served"));
        kueue_access_grant(objects, queue, team);
        note_preemption(objects, queue);
    }
    const GPtrArray *locals = objects->of_kind[KUEUE_LOCAL_QUEUE];
    for (guint i = 0; i < locals->len; i++) {
        const KueueObject *local = locals->pdata[i];
        const char *queue = value_text_at(local->value, "spec.clusterQueue", "");
        if (!kueue_objects_find(objects, KUEUE_CLUSTER_QUEUE, queue))
            notes_add(objects->notes, local->title,
                      "its ClusterQueue %s is not in the files, so it is left out", queue);
    }
}

static bool add_priorities(const KueueObjects *objects, json_t *priorities, GError **error)
{
    const GPtrArray *classes = objects->of_kind[KUEUE_PRIORITY_CLASS];
    for (guint i = 0; i < classes->len; i++) {
        const KueueObject *class = classes->pdata[i];
        const Value *value = value_at(class->value, "value");
        int64_t number = 0;
        if (!value)
            return value_fail(class->value, error, "%s has no value", class->title);
        if (!value_expect(value, VALUE_TEXT, "value", "a whole number", error))
            return false;
        if (!quantity_parse_integer(value->text, INT32_MIN, INT32_MAX, &number, error))
            return value_blame(value, "value", error);
        if (quantity_parse_integer(class->name, 0, UNLIMITED, &(int64_t){0}, NULL))
            notes_add(objects->notes, class->title,
                      "a priority can't have a number as its name, so it is left out");
        else
            json_object_set_new(priorities, class->name, json_integer(MAX(number, -INT32_MAX)));
    }
    return true;
}

static bool has_label(const Policy *known, const char *label)
{
    for (int32_t level = 0; level < (int32_t)known->levels->len; level++)
        if (g_str_equal(policy_level(known, level)->label, label))
            return true;
    return false;
}

/* A level is named after the end of its label: "block" for cloud.provider.com/topology-block. */
static void add_level(Policy *known, const char *label, json_t *topology)
{
    g_autofree char *word = g_ascii_strdown(label, -1);
    const char *end = word + strlen(word);
    while (end > word && g_ascii_isalpha(end[-1]))
        end--;
    const char *stem = *end ? end : "level";
    g_autofree char *name = g_strdup(stem);
    for (int number = 2; json_object_get(topology, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s%d", stem, number);
    }
    policy_set_level(known, name, label);
    json_object_set_new(topology, name, json_text(label));
}

static void add_topology(const KueueObjects *objects, json_t *topology)
{
    g_autoptr(Policy) known = policy_default();
    const GPtrArray *topologies = objects->of_kind[KUEUE_TOPOLOGY];
    for (guint i = 0; i < topologies->len; i++) {
        const KueueObject *object = topologies->pdata[i];
        const Value *levels = value_at(object->value, "spec.levels");
        for (size_t j = 0; j < levels->count; j++) {
            const char *label = value_text_at(levels->entries[j].value, "nodeLabel", "");
            if (!has_label(known, label))
                add_level(known, label, topology);
        }
    }
}

static bool check_result(const json_t *policy, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    policy_text_add(text, policy);
    g_autoptr(Policy) parsed = policy_parse("policy", text->str, error);
    if (!parsed)
        g_prefix_error(error, "these objects make no valid policy: ");
    return parsed;
}

json_t *kueue_import(const KueueOptions *options, GError **error)
{
    static const char *const OPTIONAL[] = {"pools", "priorities", "topology"};
    g_autoptr(KueueObjects) objects = kueue_objects_read(options->paths, error);
    if (!objects)
        return NULL;
    if (!objects->of_kind[KUEUE_CLUSTER_QUEUE]->len) {
        error_set(error, ERROR_INPUT,
                  "there is no ClusterQueue in the files; 'gpuaas import --help' has the kubectl "
                  "command that exports them");
        return NULL;
    }
    g_autoptr(json_t) policy =
        json_pack("{s{} s{} s{} s{}}", "teams", "pools", "priorities", "topology");
    json_t *teams = json_object_get(policy, "teams");
    if (!kueue_teams_build(objects, options, teams, json_object_get(policy, "pools"), error) ||
        !add_priorities(objects, json_object_get(policy, "priorities"), error))
        return NULL;
    finish_teams(objects, teams);
    add_topology(objects, json_object_get(policy, "topology"));
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONAL); i++)
        if (!json_object_size(json_object_get(policy, OPTIONAL[i])))
            json_object_del(policy, OPTIONAL[i]);
    return check_result(policy, error)
               ? json_pack("{sO so}", "policy", policy, "notes", notes_list(objects->notes))
               : NULL;
}
