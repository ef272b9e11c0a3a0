#include "import/kueue_fields.h"

#include <string.h>

#include "import/notes.h"
#include "kubemodel/scalar.h"

#define QUEUE (1U << KUEUE_CLUSTER_QUEUE)
#define COHORT (1U << KUEUE_COHORT)
#define LOCAL (1U << KUEUE_LOCAL_QUEUE)
#define FLAVOR (1U << KUEUE_FLAVOR)
#define TOPOLOGY (1U << KUEUE_TOPOLOGY)
#define FLAVORS "resourceGroups[].flavors"
#define RESOURCES FLAVORS "[].resources"

typedef enum {
    FORM_MAP,  /* whose keys are fields */
    FORM_LIST, /* of such maps */
    FORM_FREE_MAP,
    FORM_TEXT,
    FORM_NAME,
    FORM_QUANTITY,
    FORM_LOST, /* it has no counterpart */
} Form;

typedef struct {
    unsigned kinds;
    const char *path; /* under spec */
    Form form;
    bool is_required;
    const char *harmless; /* of a lost one: a pattern for the values that lose nothing */
    const char *instead;  /* and what happens otherwise */
} Field;

static const char CHECKS[] = "workloads start with no admission check";
static const char FUNGIBLE[] =
    "a job takes its team's own GPUs before it borrows, and free ones before it preempts";

static const Field FIELDS[] = {
    {QUEUE, "cohort", FORM_NAME},
    {QUEUE, "cohortName", FORM_NAME},
    {COHORT, "parent", FORM_NAME},
    {COHORT, "parentName", FORM_NAME},
    {QUEUE, "namespaceSelector", FORM_FREE_MAP},
    {QUEUE | COHORT, "resourceGroups", FORM_LIST},
    {QUEUE | COHORT, "resourceGroups[].coveredResources", FORM_LOST, .harmless = ".*"},
    {QUEUE | COHORT, FLAVORS, FORM_LIST, true},
    {QUEUE | COHORT, FLAVORS "[].name", FORM_NAME, true},
    {QUEUE | COHORT, RESOURCES, FORM_LIST, true},
    {QUEUE | COHORT, RESOURCES "[].name", FORM_TEXT, true},
    {QUEUE | COHORT, RESOURCES "[].nominalQuota", FORM_QUANTITY, true},
    {QUEUE | COHORT, RESOURCES "[].borrowingLimit", FORM_QUANTITY},
    {QUEUE | COHORT, RESOURCES "[].lendingLimit", FORM_QUANTITY},
    {QUEUE | COHORT | LOCAL, "fairSharing", FORM_MAP},
    {QUEUE | COHORT, "fairSharing.weight", FORM_QUANTITY},
    {LOCAL, "fairSharing.weight", FORM_LOST, false, "1",
     "a team's namespaces all have the same weight"},
    {QUEUE, "admissionScope", FORM_MAP},
    {QUEUE, "admissionScope.admissionMode", FORM_TEXT},
    {QUEUE, "preemption", FORM_MAP},
    {QUEUE, "preemption.reclaimWithinCohort", FORM_TEXT},
    {QUEUE, "preemption.withinClusterQueue", FORM_TEXT},
    {QUEUE, "preemption.borrowWithinCohort", FORM_MAP},
    {QUEUE, "preemption.borrowWithinCohort.policy", FORM_LOST, false, "Never",
     "priority means nothing between teams, whose borrowing is rebalanced by weight"},
    {QUEUE, "preemption.borrowWithinCohort.maxPriorityThreshold", FORM_LOST, .harmless = ".*"},
    {QUEUE, "queueingStrategy", FORM_LOST, false, "BestEffortFIFO",
     "later jobs may run while the first waits, and are preempted if they are in its way"},
    {QUEUE | LOCAL, "stopPolicy", FORM_LOST, false, "None",
     "its workloads will start; take its namespaces out of the team to stop them"},
    {QUEUE, "flavorFungibility", FORM_MAP},
    {QUEUE, "flavorFungibility.whenCanBorrow", FORM_LOST, false,
     "Borrow|MayStopSearch|TryNextFlavor", FUNGIBLE},
    {QUEUE, "flavorFungibility.whenCanPreempt", FORM_LOST, false, "TryNextFlavor", FUNGIBLE},
    {QUEUE, "flavorFungibility.preference", FORM_LOST, .instead = FUNGIBLE},
    {QUEUE, "admissionChecks", FORM_LOST, .instead = CHECKS},
    {QUEUE, "admissionChecksStrategy", FORM_LOST, .instead = CHECKS},
    {LOCAL, "clusterQueue", FORM_NAME, true},
    {FLAVOR, "nodeLabels", FORM_FREE_MAP},
    {FLAVOR, "topologyName", FORM_NAME},
    {FLAVOR, "nodeTaints", FORM_LOST, .instead = "only the taints on the nodes themselves count"},
    {FLAVOR, "tolerations", FORM_LOST,
     .instead = "nothing adds them to pods, so put them in the workloads"},
    {TOPOLOGY, "levels", FORM_LIST, true},
    {TOPOLOGY, "levels[].nodeLabel", FORM_TEXT, true},
};

typedef struct {
    const KueueObject *object;
    json_t *notes;
} Walk;

static bool check_map(const Walk *walk, const Value *map, const char *prefix, GError **error);

static bool applies(const Walk *walk, const Field *field)
{
    return field->kinds & (1U << walk->object->kind);
}

static const Field *find_field(const Walk *walk, const char *path)
{
    static const Field UNKNOWN = {.form = FORM_LOST, .instead = "it has no counterpart"};
    for (const Field *field = FIELDS; field < FIELDS + G_N_ELEMENTS(FIELDS); field++)
        if (applies(walk, field) && g_str_equal(field->path, path))
            return field;
    return &UNKNOWN;
}

static void note_loss(const Walk *walk, const Field *field, const char *path, const Value *value)
{
    const char *text = value->text ? value->text : "";
    g_autofree char *pattern =
        field->harmless ? g_strdup_printf("^(%s)\\z", field->harmless) : NULL;
    if ((value->text || value->count) &&
        !(pattern && g_regex_match_simple(pattern, text, G_REGEX_DOTALL, 0)))
        notes_add(walk->notes, walk->object->title, "%.200s%s%.60s is dropped; %s", path,
                  *text ? ": " : "", text, field->instead);
}

static bool check_field(const Walk *walk, const char *path, const Value *value, GError **error)
{
    const Field *field = find_field(walk, path);
    g_autofree char *prefix = g_strconcat(path, field->form == FORM_LIST ? "[]." : ".", NULL);
    int64_t amount = 0;
    switch (field->form) {
    case FORM_MAP:
        return check_map(walk, value, prefix, error);
    case FORM_LIST:
        for (size_t i = 0; value->kind == VALUE_LIST && i < value->count; i++)
            if (!check_map(walk, value->entries[i].value, prefix, error))
                return false;
        return value_expect(value, VALUE_LIST, path, "a list", error);
    case FORM_FREE_MAP:
        return value_expect(value, VALUE_MAP, path, "a map", error);
    case FORM_TEXT:
        return value_expect(value, VALUE_TEXT, path, "a word", error);
    case FORM_NAME:
        return kueue_check_name(value, path, error);
    case FORM_QUANTITY:
        return value_expect(value, VALUE_TEXT, path, "a quantity", error) &&
               (kube_quantity_parse(value->text, MILLI, &amount) ||
                value_fail(value, error, "%s must be a quantity such as 8, not '%.40s'", path,
                           value->text));
    case FORM_LOST:
        note_loss(walk, field, path, value);
        break;
    }
    return true;
}

static bool check_required(const Walk *walk, const Value *map, const char *prefix, GError **error)
{
    for (const Field *field = FIELDS; field < FIELDS + G_N_ELEMENTS(FIELDS); field++) {
        if (!field->is_required || !applies(walk, field) || !g_str_has_prefix(field->path, prefix))
            continue;
        const char *key = field->path + strlen(prefix);
        if (!strchr(key, '.') && !value_at(map, key))
            return value_fail(map, error, "%s has no spec.%s", walk->object->title, field->path);
    }
    return true;
}

static bool check_map(const Walk *walk, const Value *map, const char *prefix, GError **error)
{
    g_autofree char *what = g_strconcat("spec.", prefix, NULL);
    what[strlen(what) - 1] = '\0';
    if (!value_expect(map, VALUE_MAP, what, "a map", error))
        return false;
    for (size_t i = 0; i < map->count; i++) {
        const Entry *entry = &map->entries[i];
        g_autofree char *path = g_strconcat(prefix, entry->key->text, NULL);
        if (!value_is_blank(entry->value) && !check_field(walk, path, entry->value, error))
            return false;
    }
    return check_required(walk, map, prefix, error);
}

bool kueue_fields_check(const KueueObject *object, json_t *notes, GError **error)
{
    static const char *const KEYS[] = {"apiVersion", "kind",  "metadata",    "spec",
                                       "status",     "value", "description", NULL};
    const Value *value = object->value;
    const Value *spec = value_at(value, "spec");
    const Value nothing = {.path = value->path, .line = value->line};
    return value_check_keys(value, KEYS, object->title, error) &&
           check_map(&(Walk){object, notes}, spec ? spec : &nothing, "", error);
}
