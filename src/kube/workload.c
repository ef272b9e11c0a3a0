#include "kube/workload.h"

#include "service/clock.h"

struct Workloads {
    struct event_base *loop;
    Service *service;
    Mirror *mirror;
    GHashTable *members; /* by uid */
    GPtrArray *unfiled;
    GHashTable *undeclared;
    Successes *successes;
    GHashTable *by_job;
    GHashTable *open;     /* line -> GQueue of Workload */
    GHashTable *families; /* name -> set of Workload */
    GQueue all, touched, due;
};

static GHashTable *table_by_name(GDestroyNotify destroy_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_value);
}

Workloads *workloads_create(struct event_base *loop, Service *service, Mirror *mirror)
{
    Workloads *table = g_new(Workloads, 1);
    *table = (Workloads){
        .loop = loop,
        .service = service,
        .mirror = mirror,
        .members = table_by_name((GDestroyNotify)member_destroy),
        .unfiled = g_ptr_array_new(),
        .undeclared = g_hash_table_new(NULL, NULL),
        .successes = successes_create(),
        .by_job = g_hash_table_new(g_int64_hash, g_int64_equal),
        .open = table_by_name((GDestroyNotify)g_queue_free),
        .families = table_by_name((GDestroyNotify)g_hash_table_unref),
    };
    return table;
}

void workloads_destroy(Workloads *table)
{
    if (!table)
        return;
    while (table->all.head)
        workload_destroy(table->all.head->data);
    g_hash_table_unref(table->members);
    g_ptr_array_unref(table->unfiled);
    g_hash_table_unref(table->undeclared);
    successes_destroy(table->successes);
    g_hash_table_unref(table->by_job);
    g_hash_table_unref(table->open);
    g_hash_table_unref(table->families);
    g_free(table);
}

Successes *workloads_successes(const Workloads *table)
{
    return table->successes;
}

/* ---- Members ---- */

Member *workloads_find_member(const Workloads *table, const char *uid)
{
    return g_hash_table_lookup(table->members, uid);
}

GList *workloads_list_members(const Workloads *table)
{
    return g_hash_table_get_values(table->members);
}

void workloads_add_member(Workloads *table, Member *member)
{
    g_hash_table_insert(table->members, g_strdup(member->pod->uid), member);
    g_hash_table_add(table->undeclared, member);
    workloads_unfile(table, member);
}

void workloads_destroy_member(Workloads *table, Member *member)
{
    g_autofree char *uid = g_strdup(member->pod->uid);
    mirror_assume(table->mirror, uid, NO_ID);
    mirror_set_job(table->mirror, uid, NO_ID);
    g_hash_table_remove(table->undeclared, member);
    g_hash_table_remove(table->members, uid);
}

GHashTable *workloads_undeclared(const Workloads *table)
{
    return table->undeclared;
}

GPtrArray *workloads_take_unfiled(Workloads *table)
{
    GPtrArray *unfiled = table->unfiled;
    table->unfiled = g_ptr_array_new();
    return unfiled;
}

void workload_add(Workload *workload, Member *member, bool is_placed)
{
    member->workload = workload;
    g_ptr_array_add(is_placed ? workload->placed : workload->pending, member);
    workload_touch(workload);
}

void workloads_unfile(Workloads *table, Member *member)
{
    member->workload = NULL;
    member->constraint = 0;
    g_ptr_array_add(table->unfiled, member);
}

void workload_unfile_pending(Workload *workload)
{
    for (guint i = 0; i < workload->pending->len; i++)
        workloads_unfile(workload->table, workload->pending->pdata[i]);
    g_ptr_array_set_size(workload->pending, 0);
}

/* ---- Workloads ---- */

/* A link's data is set while it is in its queue. */
static void enqueue(GQueue *queue, GList *link, Workload *workload)
{
    if (link->data)
        return;
    link->data = workload;
    g_queue_push_tail_link(queue, link);
}

static Workload *dequeue(GQueue *queue, GList *link)
{
    if (!link || !link->data)
        return NULL;
    g_queue_unlink(queue, link);
    return g_steal_pointer(&link->data);
}

Workload *workload_create(Workloads *table, const char *line, bool is_gang)
{
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){
        .table = table,
        .job = NO_ID,
        .line = g_strdup(line),
        .is_gang = is_gang,
        .placed = g_ptr_array_new(),
        .pending = g_ptr_array_new(),
        .extras = g_ptr_array_new(),
        .alarm_at = NEVER,
    };
    workload_clear_losses(workload);
    workload_set_open(workload, is_gang);
    enqueue(&table->all, &workload->in_all, workload);
    return workload;
}

void workload_destroy(Workload *workload)
{
    Workloads *table = workload->table;
    workload_set_job(workload, NO_ID);
    workload_set_open(workload, false);
    workload_set_constraints(workload, NULL);
    workload_join_family(workload, NULL);
    while (workload->extras->len)
        workload_set_core(workload->extras->pdata[0], NULL);
    workload_set_core(workload, NULL);
    dequeue(&table->all, &workload->in_all);
    dequeue(&table->touched, &workload->in_touched);
    dequeue(&table->due, &workload->in_due);
    g_clear_pointer(&workload->alarm, event_free);
    g_ptr_array_unref(workload->placed);
    g_ptr_array_unref(workload->pending);
    g_ptr_array_unref(workload->extras);
    g_free(workload->line);
    g_free(workload->setback);
    g_free(workload);
}

void workload_set_job(Workload *workload, JobId job)
{
    g_hash_table_remove(workload->table->by_job, &workload->job);
    workload->job = job;
    if (job != NO_ID)
        g_hash_table_insert(workload->table->by_job, &workload->job, workload);
    else
        g_clear_pointer(&workload->owners, json_decref);
}

Workload *workloads_find_job(const Workloads *table, JobId job)
{
    return g_hash_table_lookup(table->by_job, &job);
}

const Record *workload_record(const Workload *workload)
{
    return service_job(workload->table->service, workload->job);
}

void workload_clear_losses(Workload *workload)
{
    workload->losses =
        (Losses){.exit_status = NO_EXIT_STATUS, .broken_at = NEVER, .emptied_at = NEVER};
}

void workload_set_constraints(Workload *workload, GArray *constraints)
{
    g_autoptr(GArray) old = workload->constraints;
    for (guint i = 0; old && i < old->len; i++)
        mirror_release_constraint(workload->table->mirror, g_array_index(old, int32_t, i));
    workload->constraints = constraints;
}

void workload_set_open(Workload *workload, bool is_open)
{
    if (!workload->line || workload->is_open == is_open)
        return;
    workload->is_open = is_open;
    GHashTable *open = workload->table->open;
    if (!g_hash_table_contains(open, workload->line))
        g_hash_table_insert(open, g_strdup(workload->line), g_queue_new());
    GQueue *queue = g_hash_table_lookup(open, workload->line);
    if (is_open)
        g_queue_push_tail(queue, workload);
    else
        g_queue_remove(queue, workload);
    if (g_queue_is_empty(queue))
        g_hash_table_remove(open, workload->line);
}

Workload *workloads_find_open(const Workloads *table, const char *line)
{
    GQueue *queue = line ? g_hash_table_lookup(table->open, line) : NULL;
    return queue ? g_queue_peek_head(queue) : NULL;
}

void workload_set_core(Workload *workload, Workload *core)
{
    if (workload->core == core)
        return;
    if (workload->core) {
        g_ptr_array_remove(workload->core->extras, workload);
        workload_touch(workload->core);
    }
    workload->core = core;
    if (core)
        g_ptr_array_add(core->extras, workload);
    workload_touch(workload);
}

void workload_join_family(Workload *workload, char *family)
{
    GHashTable *families = workload->table->families;
    GHashTable *old = workload_family(workload);
    if (old && g_hash_table_remove(old, workload) && !g_hash_table_size(old))
        g_hash_table_remove(families, workload->family);
    g_free(workload->family);
    workload->family = family;
    if (family && !workload_family(workload))
        g_hash_table_insert(families, g_strdup(family), g_hash_table_new(NULL, NULL));
    if (family)
        g_hash_table_add(workload_family(workload), workload);
}

GHashTable *workload_family(const Workload *workload)
{
    return workload->family ? g_hash_table_lookup(workload->table->families, workload->family)
                            : NULL;
}

/* ---- What to look at ---- */

void workload_touch(Workload *workload)
{
    enqueue(&workload->table->touched, &workload->in_touched, workload);
    service_ask_for_turn(workload->table->service);
}

static void on_alarm(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Workload *workload = context;
    workload->alarm_at = NEVER;
    workload_touch(workload);
}

void workload_wake_at(Workload *workload, Millis at)
{
    if (at >= workload->alarm_at)
        return;
    if (!workload->alarm)
        workload->alarm = evtimer_new(workload->table->loop, on_alarm, workload);
    workload->alarm_at = at;
    clock_set_timer(workload->alarm, at);
}

bool workload_has_reached(Workload *workload, Millis at)
{
    bool has_come = at <= clock_now();
    if (!has_come)
        workload_wake_at(workload, at);
    return has_come;
}

void workload_set_due(Workload *workload)
{
    enqueue(&workload->table->due, &workload->in_due, workload);
}

Workload *workloads_take_touched(Workloads *table)
{
    return dequeue(&table->touched, table->touched.head);
}

Workload *workloads_take_due(Workloads *table)
{
    return dequeue(&table->due, table->due.head);
}

Workload *workloads_rotate(Workloads *table)
{
    Workload *workload = dequeue(&table->all, table->all.head);
    if (workload)
        enqueue(&table->all, &workload->in_all, workload);
    return workload;
}

guint workloads_count(const Workloads *table)
{
    return table->all.length;
}
