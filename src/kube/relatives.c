#include "kube/relatives.h"

#include "kubeapi/informer.h"
#include "kubemodel/field.h"
#include "service/clock.h"
#include "service/log.h"

/* An API that is broken, by a dead conversion webhook say, holds its pods up for no longer. */
#define PATIENCE_MS (20 * SECOND_MS)

enum {
    INQUIRIES_BETWEEN_SWEEPS = 1024,
};

typedef struct Shelf Shelf;

typedef struct {
    Shelf *shelf;
    char *namespace;
    char *name;
    RelativeState state;
    Labels *digest;
    bool is_used;
    KubeCall *call; /* an inquiry that is on its way */
} Entry;

/* The tables are of Entry, by "namespace/name"; an inquiry after a UID has that too. */
struct Shelf {
    Relatives *relatives;
    KindId kind;
    KubeInformer *informer; /* NULL until it is needed */
    struct event *patience;
    bool has_listed;
    bool is_overdue;
    GHashTable *watched;
    GHashTable *inquiries; /* until the watch shows the object, or nobody cares */
};

struct Relatives {
    struct event_base *loop;
    KubeClient *client;
    Scope scope;
    void (*on_news)(void *context);
    void *context;
    Shelf shelves[KIND_COUNT];
    GHashTable *held; /* set of Entry */
    bool has_change;
    int inquired; /* since the last change was taken */
};

static char *key_of(const char *namespace, const char *name)
{
    return g_strconcat(namespace, "/", name, NULL);
}

/* Never by the UID alone: a pod may claim that of an owner in another namespace. */
static char *inquiry_key(const char *key, const char *uid)
{
    return g_strjoin("/", key, uid, NULL);
}

static Entry *entry_create(Shelf *shelf, const char *namespace, const char *name)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){shelf, g_strdup(namespace), g_strdup(name)};
    return entry;
}

static void entry_destroy(void *item)
{
    Entry *entry = item;
    g_hash_table_remove(entry->shelf->relatives->held, entry);
    kube_call_cancel(entry->call);
    labels_destroy(entry->digest);
    g_free(entry->namespace);
    g_free(entry->name);
    g_free(entry);
}

static Relative relative_of(const Entry *entry)
{
    return (Relative){entry->shelf->kind, entry->namespace, entry->name, entry->state,
                      entry->digest};
}

static void tell(Relatives *relatives, bool is_change)
{
    relatives->has_change |= is_change;
    relatives->on_news(relatives->context);
}

/* ---- Watching ---- */

static void take_over(Entry *entry, GHashTable *table, const char *key)
{
    const Entry *old = g_hash_table_lookup(table, key);
    if (old && (old->is_used || table == entry->shelf->inquiries)) {
        entry->is_used = true;
        if (!labels_equal(old->digest, entry->digest))
            tell(entry->shelf->relatives, old->state != RELATIVE_AWAITED);
    }
    g_hash_table_remove(table, key);
}

static void on_changed(void *context, json_t *object)
{
    Shelf *shelf = context;
    Relatives *relatives = shelf->relatives;
    const char *namespace = field_text(object, "metadata.namespace");
    const char *name = field_text(object, "metadata.name");
    if (!name)
        return;
    Entry *entry = entry_create(shelf, namespace ? namespace : "", name);
    entry->digest = kinds_digest(shelf->kind, object, &relatives->scope);
    char *key = key_of(entry->namespace, name);
    g_autofree char *exact = inquiry_key(key, labels_get(entry->digest, FACT_UID));
    take_over(entry, shelf->watched, key);
    take_over(entry, shelf->inquiries, key);
    take_over(entry, shelf->inquiries, exact);
    g_hash_table_insert(shelf->watched, key, entry);
    if (labels_get(entry->digest, FACT_HELD))
        g_hash_table_add(relatives->held, entry);
}

/* An owner's pods go with it, but those of a PodGroup or a class may wait for a successor. */
static void on_deleted(void *context, const KubeName *name, json_t *last G_GNUC_UNUSED)
{
    Shelf *shelf = context;
    g_autofree char *key = key_of(name->namespace, name->name);
    const Entry *old = g_hash_table_lookup(shelf->watched, key);
    if (old && old->is_used && labels_get(old->digest, FACT_NUMBER))
        tell(shelf->relatives, true);
    g_hash_table_remove(shelf->watched, key);
}

static void on_synced(void *context)
{
    Shelf *shelf = context;
    event_del(shelf->patience);
    tell(shelf->relatives, shelf->is_overdue || g_hash_table_size(shelf->inquiries));
    shelf->has_listed = true;
    shelf->is_overdue = false;
}

static void on_overdue(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Shelf *shelf = context;
    log_line("warning: cannot list the %s of %s; what they declare is unknown until then",
             RELATIVE_KINDS[shelf->kind].plural, RELATIVE_KINDS[shelf->kind].api_version);
    shelf->is_overdue = true;
    tell(shelf->relatives, false);
}

static Shelf *open_shelf(Relatives *relatives, KindId kind)
{
    Shelf *shelf = &relatives->shelves[kind];
    if (shelf->informer)
        return shelf;
    g_autofree char *path = kinds_path(kind, "", NULL);
    KubeInformerSpec spec = {.path = path,
                             .changed = on_changed,
                             .deleted = on_deleted,
                             .synced = on_synced,
                             .context = shelf,
                             .optional = true};
    *shelf = (Shelf){
        .relatives = relatives,
        .kind = kind,
        .informer = kube_informer_create(relatives->client, &spec),
        .patience = evtimer_new(relatives->loop, on_overdue, shelf),
        .watched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_destroy),
        .inquiries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_destroy),
    };
    clock_set_timer(shelf->patience, clock_now() + PATIENCE_MS);
    return shelf;
}

/* ---- Asking ---- */

static void on_answer(void *context, const KubeReply *reply)
{
    Entry *entry = context;
    Shelf *shelf = entry->shelf;
    entry->call = NULL;
    g_autoptr(json_t) object = reply->problem ? NULL : kube_reply_json(reply);
    if (object)
        entry->digest = kinds_digest(shelf->kind, object, &shelf->relatives->scope);
    RelativeState lack = reply->status == KUBE_NOT_FOUND ? RELATIVE_MISSING : RELATIVE_UNREADABLE;
    entry->state = object ? RELATIVE_FOUND : lack;
    tell(shelf->relatives, false);
}

static Entry *inquire(Shelf *shelf, const char *namespace, const char *name)
{
    Entry *entry = entry_create(shelf, namespace, name);
    entry->state = RELATIVE_AWAITED;
    shelf->relatives->inquired++;
    g_autofree char *path = kinds_path(shelf->kind, namespace, name);
    KubeRequest request = {KUBE_GET, path, NULL, KUBE_URGENT, .timeout_ms = PATIENCE_MS};
    entry->call = kube_client_send(shelf->relatives->client, &request, on_answer, entry, NULL);
    return entry;
}

static bool has_uid(const Entry *entry, const char *uid)
{
    return !uid || g_strcmp0(labels_get(entry->digest, FACT_UID), uid) == 0;
}

Relative relatives_find(Relatives *relatives, KindId kind, const char *namespace, const char *name,
                        const char *uid)
{
    Shelf *shelf = open_shelf(relatives, kind);
    Relative lacking = {kind, namespace, name, RELATIVE_MISSING};
    if (!shelf->has_listed) {
        lacking.state = shelf->is_overdue ? RELATIVE_UNREADABLE : RELATIVE_AWAITED;
        return lacking;
    }
    g_autofree char *key = key_of(namespace, name);
    Entry *entry = g_hash_table_lookup(shelf->watched, key);
    if (!entry || !has_uid(entry, uid)) {
        g_autofree char *exact = inquiry_key(key, uid);
        entry = g_hash_table_lookup(shelf->inquiries, exact);
        if (!entry) {
            entry = inquire(shelf, namespace, name);
            g_hash_table_insert(shelf->inquiries, g_steal_pointer(&exact), entry);
        }
    }
    entry->is_used = true;
    if (entry->state == RELATIVE_MISSING && relatives_lack_api(relatives, kind))
        lacking.state = RELATIVE_NO_API;
    else if (entry->state != RELATIVE_FOUND || has_uid(entry, uid))
        return relative_of(entry);
    return lacking;
}

Relative relatives_find_owner(Relatives *relatives, const Relative *owned)
{
    const Labels *digest = owned->digest;
    KindId kind =
        kinds_find(labels_get(digest, FACT_OWNER_API), labels_get(digest, FACT_OWNER_KIND));
    const char *name = labels_get(digest, FACT_OWNER_NAME);
    if (!kind || !name)
        return (Relative){.state = RELATIVE_MISSING};
    return relatives_find(relatives, kind, owned->namespace, name,
                          labels_get(digest, FACT_OWNER_UID));
}

bool relatives_lack_api(Relatives *relatives, KindId kind)
{
    return kube_informer_absence(open_shelf(relatives, kind)->informer) == KUBE_NOT_FOUND;
}

static gboolean is_forgotten(void *key G_GNUC_UNUSED, void *item, void *context G_GNUC_UNUSED)
{
    Entry *entry = item;
    bool was_used = entry->is_used;
    entry->is_used = false;
    return !was_used;
}

bool relatives_take_change(Relatives *relatives)
{
    if (!relatives->has_change && relatives->inquired < INQUIRIES_BETWEEN_SWEEPS)
        return false;
    relatives->has_change = false;
    relatives->inquired = 0;
    for (Shelf *shelf = relatives->shelves; shelf < relatives->shelves + KIND_COUNT; shelf++)
        if (shelf->informer)
            g_hash_table_foreach_remove(shelf->inquiries, is_forgotten, NULL);
    return true;
}

GArray *relatives_list_held(const Relatives *relatives)
{
    GArray *held = g_array_new(FALSE, FALSE, sizeof(Relative));
    GHashTableIter at;
    g_hash_table_iter_init(&at, relatives->held);
    for (void *entry; g_hash_table_iter_next(&at, &entry, NULL);) {
        Relative relative = relative_of(entry);
        g_array_append_val(held, relative);
    }
    return held;
}

Relatives *relatives_create(struct event_base *loop, KubeClient *client, Scope scope,
                            void (*on_news)(void *context), void *context)
{
    Relatives *relatives = g_new(Relatives, 1);
    *relatives =
        (Relatives){loop, client, scope, on_news, context, .held = g_hash_table_new(NULL, NULL)};
    for (KindId kind = 0; kind < KIND_COUNT; kind++)
        if (RELATIVE_KINDS[kind].may_be_held)
            open_shelf(relatives, kind);
    return relatives;
}

void relatives_destroy(Relatives *relatives)
{
    if (!relatives)
        return;
    for (Shelf *shelf = relatives->shelves; shelf < relatives->shelves + KIND_COUNT; shelf++) {
        if (!shelf->informer)
            continue;
        kube_informer_destroy(shelf->informer);
        event_free(shelf->patience);
        g_hash_table_unref(shelf->watched);
        g_hash_table_unref(shelf->inquiries);
    }
    g_hash_table_unref(relatives->held);
    g_free(relatives);
}
