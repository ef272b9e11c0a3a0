#include "kube/declared.h"

#include <inttypes.h>
#include <string.h>

#include "engine/types.h"
#include "kube/dialects.h"
#include "kubemodel/field.h"

enum {
    MOST_OWNERS = 5, /* references may go round in a circle */
};

typedef struct {
    const KubePod *pod;
    Relatives *relatives;
    const Grouping *grouping;     /* or NULL */
    Relative group;               /* only a name, unless the grouping has PodGroups */
    Relative owners[MOST_OWNERS]; /* those that were found, nearest first */
    int owner_count;
    Declared found;
} Reading;

const Declaration *declared_find(const Declared *declared, const char *setting)
{
    EACH_ITEM(const Declaration, each, declared->all)
        if (g_str_equal(each->setting, setting))
            return each;
    return NULL;
}

static void clear_declaration(void *item)
{
    Declaration *declaration = item;
    intern_release(declaration->setting);
    intern_release(declaration->value);
    intern_release(declaration->source);
}

/* The first for a setting stands. */
static void declare(Reading *reading, const char *setting, const char *value, const char *source,
                    int rank)
{
    if (!value || !*value || declared_find(&reading->found, setting))
        return;
    Declaration declaration = {intern(setting), intern(value), intern(source), rank};
    LIST_ADD(reading->found.all, declaration, clear_declaration);
}

static const char *value_of(const Reading *reading, const char *setting)
{
    const Declaration *declaration = declared_find(&reading->found, setting);
    return declaration ? declaration->value : NULL;
}

/* ---- Who speaks for it ---- */

static bool is_found(Reading *reading, const Relative *relative)
{
    reading->found.is_partial |= relative->state == RELATIVE_AWAITED;
    return relative->state == RELATIVE_FOUND;
}

static void climb(Reading *reading, Relative owner)
{
    while (is_found(reading, &owner) && reading->owner_count < MOST_OWNERS) {
        reading->owners[reading->owner_count++] = owner;
        owner = relatives_find_owner(reading->relatives, &owner);
    }
}

static void find_owners(Reading *reading)
{
    const KubePod *pod = reading->pod;
    KindId kind = kinds_find(pod->owner.api_version, pod->owner.kind);
    const char *name = pod->owner.name;
    const char *uid = pod->owner.uid;
    for (KindId labelled = 0; labelled < KIND_COUNT; labelled++) {
        const char *key = RELATIVE_KINDS[labelled].name_label;
        if (key && dialects_pod_says(pod, key)) {
            kind = labelled;
            name = dialects_pod_says(pod, key);
            uid = NULL;
        }
    }
    if (kind && name)
        climb(reading, relatives_find(reading->relatives, kind, pod->namespace, name, uid));
}

static void find_group(Reading *reading)
{
    const KubePod *pod = reading->pod;
    const Grouping *grouping = dialects_find_grouping(pod);
    if (!grouping)
        return;
    reading->grouping = grouping;
    reading->group.name = dialects_pod_says(pod, grouping->key);
    if (grouping->pod_group)
        reading->group = relatives_find(reading->relatives, grouping->pod_group, pod->namespace,
                                        reading->group.name, NULL);
    is_found(reading, &reading->group);
}

/* ---- What they say ---- */

static const char *nearest_says(const Reading *reading, const char *key)
{
    const char *value = dialects_pod_says(reading->pod, key);
    if (!value)
        value = labels_get(reading->group.digest, key);
    for (int i = 0; !value && i < reading->owner_count; i++)
        value = labels_get(reading->owners[i].digest, key);
    return value;
}

static void read_ours(Reading *reading, const Labels *labels, int rank)
{
    for (size_t i = 0; i < labels_count(labels); i++) {
        const Label *label = &labels->items[i];
        if (g_str_has_prefix(label->key, OUR_PREFIX))
            declare(reading, label->key + strlen(OUR_PREFIX), label->value, label->key, rank);
    }
}

/* Without such an object the name stands, and may be one of the policy's. */
static const char *look_up_class(Reading *reading, const Word *word, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(word->classes) && word->classes[i]; i++) {
        Relative class = relatives_find(reading->relatives, word->classes[i], "", name, NULL);
        if (is_found(reading, &class))
            return labels_get(class.digest, FACT_NUMBER);
    }
    return name;
}

static void read_words(Reading *reading)
{
    read_ours(reading, reading->pod->annotations, 0);
    read_ours(reading, reading->pod->labels, 0);
    read_ours(reading, reading->group.digest, 1);
    for (int i = 0; i < reading->owner_count; i++)
        read_ours(reading, reading->owners[i].digest, 1);
    for (const Word *word = DIALECT_WORDS; word->key; word++) {
        const char *value = nearest_says(reading, word->key);
        if (!value || value_of(reading, word->setting) ||
            (word->when && g_ascii_strcasecmp(word->when, value) != 0))
            continue;
        declare(reading, word->setting,
                word->means ? word->means : look_up_class(reading, word, value), word->key,
                2 + (int)(word - DIALECT_WORDS));
    }
}

/* ---- Its gang ---- */

static void name_gang(Reading *reading, const char *prefix, const char *name)
{
    g_autofree char *gang = g_strconcat(prefix, name, NULL);
    reading->found.gang = intern(gang);
    reading->found.gang_name = intern(name);
}

/* Other schedulers take a size for the least, and start further pods as there is room. */
static void declare_least(Reading *reading, const char *size, const char *source, int rank)
{
    g_autofree char *most = g_strdup_printf("%d", MOST_REPLICAS);
    declare(reading, "gang-size", size, source, rank);
    declare(reading, "gang-max", most, "gang-max", rank);
}

static bool is_alone(const char *size)
{
    return size && (g_str_equal(size, "0") || g_str_equal(size, "1"));
}

static char *explain_lack(const Relative *group)
{
    const char *api = RELATIVE_KINDS[group->kind].api_version;
    if (group->state == RELATIVE_NO_API)
        return g_strdup_printf("the cluster has no PodGroups of %s; install their definition, or "
                               "use gpuaas.io/gang and gang-size",
                               api);
    if (group->state == RELATIVE_MISSING)
        return g_strdup_printf("there is no PodGroup '%.80s' of %s in its namespace; create it",
                               group->name, api);
    return g_strdup_printf("gpuaas can't read the PodGroups of %s; ask the admin to see its log",
                           api);
}

static void join_group(Reading *reading)
{
    const Grouping *grouping = reading->grouping;
    const char *size = grouping->size_key ? dialects_pod_says(reading->pod, grouping->size_key)
                                          : labels_get(reading->group.digest, FACT_NUMBER);
    if (is_alone(size))
        return;
    name_gang(reading, "group/", reading->group.name);
    if (size) {
        declare_least(reading, size, grouping->size_key ? grouping->size_key : "spec.minMember",
                      RANK_OF_GROUP);
        return;
    }
    g_autofree char *why = grouping->size_key ? g_strconcat("it needs ", grouping->size_key, NULL)
                                              : explain_lack(&reading->group);
    declare(reading, SAYS_UNSUPPORTED, why, grouping->key, RANK_OF_GROUP);
}

/* The outermost that knows how many pods it makes, or NULL. */
static const Relative *find_maker(const Reading *reading)
{
    for (int i = reading->owner_count - 1; i >= 0; i--)
        if (labels_get(reading->owners[i].digest, FACT_PODS))
            return &reading->owners[i];
    return NULL;
}

static const char *label_of(const Reading *reading, const char *key)
{
    return key ? dialects_pod_says(reading->pod, key) : NULL;
}

/* Sets `stage` only where the pod's stage starts apart from the rest. */
static int64_t count_fellows(const Reading *reading, const Relative *maker, const char **stage)
{
    const char *value = label_of(reading, RELATIVE_KINDS[maker->kind].stage_label);
    g_autofree char *key = g_strconcat(FACT_PODS, value, NULL);
    const char *tally = labels_get(maker->digest, key);
    *stage = tally ? value : NULL;
    return kinds_count_pods(tally ? tally : labels_get(maker->digest, FACT_PODS), reading->pod);
}

static int64_t total_of(const Relative *maker)
{
    const char *total = labels_get(maker->digest, FACT_TOTAL);
    return total ? g_ascii_strtoll(total, NULL, 0) : 0;
}

/* A Job's further pods are its next round, which starts together too. */
static void take_size(Reading *reading, const Relative *maker, int64_t pods)
{
    g_autofree char *size = g_strdup_printf("%" PRId64, MAX(pods, 1));
    g_autofree char *source = g_strconcat(RELATIVE_KINDS[maker->kind].name, " ", maker->name, NULL);
    reading->found.gang_total = total_of(maker);
    if (reading->found.gang_total)
        declare(reading, "gang-size", size, source, RANK_OF_OWNER);
    else
        declare_least(reading, size, source, RANK_OF_OWNER);
}

static void name_after(Reading *reading, const Relative *owner, const char *stage)
{
    const char *part = label_of(reading, RELATIVE_KINDS[owner->kind].part_label);
    const Relative *above = owner + 1;
    if (above < reading->owners + reading->owner_count && RELATIVE_KINDS[above->kind].names_gang)
        owner = above;
    g_autofree char *prefix = g_strconcat(RELATIVE_KINDS[owner->kind].plural, "/", NULL);
    g_autofree char *name = g_strconcat(owner->name, part ? "/" : "", part ? part : "",
                                        stage ? "/" : "", stage ? stage : "", NULL);
    name_gang(reading, prefix, name);
}

static void join_owner(Reading *reading, bool is_asked)
{
    const Relative *maker = find_maker(reading);
    const Declaration *least = declared_find(&reading->found, SAYS_LEAST);
    const char *stage = NULL;
    int64_t pods = maker ? count_fellows(reading, maker, &stage) : 0;
    if (least && reading->owner_count) {
        if (is_alone(least->value))
            return;
        name_after(reading, maker ? maker : reading->owners, stage);
        declare_least(reading, least->value, least->source, RANK_OF_GROUP);
        return;
    }
    if (!maker)
        return;
    bool is_whole = value_of(reading, SAYS_WHOLE) && total_of(maker) <= pods;
    if (RELATIVE_KINDS[maker->kind].is_gang_on_request ? is_asked || (is_whole && pods > 1)
                                                       : pods > 1) {
        name_after(reading, maker, stage);
        take_size(reading, maker, pods);
    }
}

/* A PodGroup for all of an owner's stages would wait for pods that come only once others run. */
static void find_gang(Reading *reading)
{
    const char *own = value_of(reading, "gang");
    if (g_strcmp0(own, "false") == 0)
        return;
    const Relative *maker = find_maker(reading);
    const char *stage = NULL;
    int64_t pods = maker ? count_fellows(reading, maker, &stage) : 0;
    if (own && (!maker || !g_str_equal(own, "true"))) {
        name_gang(reading, "", own);
        if (maker)
            take_size(reading, maker, pods);
    } else if (reading->grouping && !own && !stage) {
        join_group(reading);
    } else {
        join_owner(reading, own != NULL);
    }
}

static void read_losses(Reading *reading)
{
    for (int i = 0; i < reading->owner_count; i++) {
        const Relative *owner = &reading->owners[i];
        const Kind *kind = &RELATIVE_KINDS[owner->kind];
        reading->found.outlasts_losses |= kind->outlasts_losses;
        if (reading->found.to_suspend || !labels_get(owner->digest, FACT_SUSPENDS) ||
            g_strcmp0(label_of(reading, kind->vital.key), kind->vital.value) != 0)
            continue;
        g_autofree char *path = kinds_path(owner->kind, owner->namespace, owner->name);
        reading->found.to_suspend = intern(path);
        reading->found.suspension = intern(labels_get(owner->digest, FACT_SUSPENDS));
    }
}

Declared declared_read(const KubePod *pod, Relatives *relatives)
{
    Reading reading = {.pod = pod, .relatives = relatives};
    find_owners(&reading);
    find_group(&reading);
    read_words(&reading);
    find_gang(&reading);
    read_losses(&reading);
    return reading.found;
}

void declared_clear(Declared *declared)
{
    list_destroy(declared->all);
    intern_release(declared->gang);
    intern_release(declared->gang_name);
    intern_release(declared->to_suspend);
    intern_release(declared->suspension);
    *declared = (Declared){0};
}

bool declared_equal(const Declared *a, const Declared *b)
{
    if (a->gang != b->gang || a->gang_total != b->gang_total || a->to_suspend != b->to_suspend ||
        a->suspension != b->suspension || a->outlasts_losses != b->outlasts_losses ||
        (a->all ? a->all->len : 0) != (b->all ? b->all->len : 0))
        return false;
    EACH_ITEM(const Declaration, each, a->all) {
        const Declaration *other = declared_find(b, each->setting);
        if (!other || other->value != each->value || other->source != each->source)
            return false;
    }
    return true;
}
