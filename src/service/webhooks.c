#include "service/webhooks.h"

#include <inttypes.h>

#include "ledger/bookmarks.h"
#include "service/clock.h"
#include "service/courier.h"
#include "service/log.h"
#include "service/outpost.h"
#include "service/webhook_terms.h"

#define BOOKMARK "webhook"

enum {
    RECORDS_PER_READ = 32,
    MOST_UNSAVED_RECORDS = 10000,
    FIRST_RETRY_MS = 1000,
    LAST_RETRY_MS = 300000,
};

typedef enum {
    RESULT_DELIVERED,
    RESULT_FAILED,
    RESULT_DROPPED,
    RESULT_COUNT,
} Result;

typedef struct {
    Webhooks *webhooks;
    char *name;
    guint index; /* in the policy */
    int64_t seen_in;
    int64_t done;  /* every record up to this one is sent, dropped or not wanted */
    int64_t saved; /* as the ledger has that */
    int64_t order; /* the courier's, for the record after `done`; or 0 */
    Millis retry_ms;
    char *warning; /* while it is failing; or NULL */
    struct event *next;
} Hook;

struct Webhooks {
    struct event_base *loop;
    Service *service;
    GHashTable *hooks; /* by name */
    int64_t adoptions;
    Outpost *courier; /* NULL until there is a webhook */
    int64_t last_order;
    int64_t results[RESULT_COUNT];
};

static const PolicyWebhook *terms_of(const Hook *hook)
{
    return policy_webhook(service_policy(hook->webhooks->service), hook->index);
}

static void save_place(Hook *hook)
{
    hook->saved = hook->done;
    bookmark_set(service_ledger(hook->webhooks->service), BOOKMARK, hook->name, hook->done);
    service_ask_for_turn(hook->webhooks->service);
}

static void set_fault(Hook *hook, const char *fault)
{
    g_autofree char *before = hook->warning;
    hook->warning = fault ? g_strdup_printf("webhook %s is failing: %s", hook->name, fault) : NULL;
    if (fault && g_strcmp0(before, hook->warning) != 0)
        log_line("warning: %s", hook->warning);
}

static void retry_later(Hook *hook, const char *fault, Millis at_least_ms)
{
    hook->webhooks->results[RESULT_FAILED]++;
    set_fault(hook, fault);
    hook->retry_ms = CLAMP(hook->retry_ms * 2, FIRST_RETRY_MS, LAST_RETRY_MS);
    clock_set_timer(hook->next, clock_now() + MAX(hook->retry_ms, at_least_ms));
}

typedef struct {
    Hook *hook;
    char *body; /* of the first record that is to be sent */
    int64_t expired;
} Search;

static void consider(void *context, const AuditRecord *record)
{
    Search *search = context;
    Hook *hook = search->hook;
    if (search->body)
        return;
    bool is_wanted = webhook_wants(terms_of(hook), service_policy(hook->webhooks->service), record);
    bool has_expired = clock_now() - record->at > terms_of(hook)->give_up_after;
    if (is_wanted && !has_expired)
        search->body = webhook_body(terms_of(hook), record);
    search->expired += is_wanted && has_expired;
    hook->done = record->seq - (search->body != NULL);
}

static void post(Hook *hook, const char *body)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *url = webhook_address(terms_of(hook), &error);
    if (!url) {
        retry_later(hook, error->message, 0);
        return;
    }
    hook->order = ++hook->webhooks->last_order;
    g_autoptr(json_t) order =
        json_pack("{sI ss ss}", "id", (json_int_t)hook->order, "url", url, "body", body);
    outpost_send(hook->webhooks->courier, order);
}

/* A stretch at a time, so that a long backlog doesn't hold up the loop. */
static void advance(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Hook *hook = context;
    Ledger *ledger = service_ledger(hook->webhooks->service);
    Search search = {hook};
    bool was_read = audit_read(ledger, hook->done, RECORDS_PER_READ, consider, &search, NULL);
    hook->webhooks->results[RESULT_DROPPED] += search.expired;
    if (search.expired)
        log_line("warning: webhook %s gives up on %" PRId64 " old event%s", hook->name,
                 search.expired, search.expired == 1 ? "" : "s");
    if (search.expired || hook->done - hook->saved > MOST_UNSAVED_RECORDS)
        save_place(hook);
    if (search.body)
        post(hook, search.body);
    else if (was_read && hook->done < audit_last(ledger))
        clock_set_timer(hook->next, 0);
    g_free(search.body);
}

static void move_on(Hook *hook, Result result, const char *fault)
{
    hook->webhooks->results[result]++;
    set_fault(hook, fault);
    hook->retry_ms = 0;
    hook->done++;
    save_place(hook);
    clock_set_timer(hook->next, 0);
}

static void conclude(Hook *hook, const json_t *answer)
{
    int64_t status = json_integer_value(json_object_get(answer, "status"));
    int64_t retry_after_s = json_integer_value(json_object_get(answer, "retry_after_s"));
    const char *cause = json_string_value(json_object_get(answer, "fault"));
    g_autofree char *fault =
        status || !cause ? g_strdup_printf("it answers HTTP %" PRId64, status) : g_strdup(cause);
    /* These are about the one event, which would hold up the rest in vain. */
    bool is_rejected = status == 400 || status == 413 || status == 422;
    hook->order = 0;
    if (status / 100 == 2)
        move_on(hook, RESULT_DELIVERED, NULL);
    else if (is_rejected)
        move_on(hook, RESULT_DROPPED, fault);
    else
        retry_later(hook, fault, CLAMP(retry_after_s, 0, LAST_RETRY_MS / SECOND_MS) * SECOND_MS);
}

static void hook_destroy(void *item)
{
    Hook *hook = item;
    event_free(hook->next);
    g_free(hook->name);
    g_free(hook->warning);
    g_free(hook);
}

static gboolean has_order(void *name G_GNUC_UNUSED, void *hook, void *order)
{
    return ((Hook *)hook)->order == *(int64_t *)order;
}

static void on_answer(void *context, const json_t *answer)
{
    Webhooks *webhooks = context;
    int64_t order = json_integer_value(json_object_get(answer, "id"));
    Hook *hook = order ? g_hash_table_find(webhooks->hooks, has_order, &order) : NULL;
    if (hook)
        conclude(hook, answer);
}

static void wake(void *name G_GNUC_UNUSED, void *item, void *ledger)
{
    Hook *hook = item;
    if (!hook->order && !evtimer_pending(hook->next, NULL) && hook->done < audit_last(ledger))
        clock_set_timer(hook->next, 0);
}

static void wake_all(void *context)
{
    Webhooks *webhooks = context;
    g_hash_table_foreach(webhooks->hooks, wake, service_ledger(webhooks->service));
}

static void forget_order(void *name G_GNUC_UNUSED, void *hook, void *context G_GNUC_UNUSED)
{
    ((Hook *)hook)->order = 0;
}

static void on_courier_start(void *context)
{
    Webhooks *webhooks = context;
    g_hash_table_foreach(webhooks->hooks, forget_order, NULL);
    wake_all(webhooks);
}

/* A new one starts with what happens from now on. */
static Hook *add_hook(Webhooks *webhooks, const char *name)
{
    Ledger *ledger = service_ledger(webhooks->service);
    Hook *hook = g_new(Hook, 1);
    *hook = (Hook){webhooks, g_strdup(name), .next = evtimer_new(webhooks->loop, advance, hook),
                   .done = bookmark_get(ledger, BOOKMARK, name, audit_last(ledger))};
    g_hash_table_insert(webhooks->hooks, hook->name, hook);
    save_place(hook);
    return hook;
}

static gboolean drop_if_gone(void *name, void *item, void *context)
{
    Webhooks *webhooks = context;
    Hook *hook = item;
    if (hook->seen_in == webhooks->adoptions)
        return FALSE;
    bookmark_drop(service_ledger(webhooks->service), BOOKMARK, name);
    return TRUE;
}

void webhooks_adopt_policy(Webhooks *webhooks)
{
    const Policy *policy = service_policy(webhooks->service);
    if (policy->webhooks->len && !webhooks->courier)
        webhooks->courier =
            outpost_create(webhooks->loop, (OutpostSpec){COURIER_COMMAND, -1, on_courier_start,
                                                         on_answer, webhooks});
    webhooks->adoptions++;
    for (guint i = 0; i < policy->webhooks->len; i++) {
        const PolicyWebhook *terms = policy_webhook(policy, i);
        Hook *hook = g_hash_table_lookup(webhooks->hooks, terms->name);
        hook = hook ? hook : add_hook(webhooks, terms->name);
        hook->index = i;
        hook->seen_in = webhooks->adoptions;
        /* The policy may have changed in order to mend it. */
        hook->retry_ms = 0;
        event_del(hook->next);
        g_autoptr(GError) error = NULL;
        g_free(webhook_address(terms, &error));
        set_fault(hook, error ? error->message : NULL);
    }
    g_hash_table_foreach_remove(webhooks->hooks, drop_if_gone, webhooks);
    wake_all(webhooks);
}

Webhooks *webhooks_create(struct event_base *loop, Service *service)
{
    Webhooks *webhooks = g_new(Webhooks, 1);
    *webhooks = (Webhooks){loop, service,
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, hook_destroy)};
    audit_listen(service_ledger(service), wake_all, webhooks);
    webhooks_adopt_policy(webhooks);
    return webhooks;
}

void webhooks_destroy(Webhooks *webhooks)
{
    if (!webhooks)
        return;
    audit_stop_listening(service_ledger(webhooks->service), wake_all, webhooks);
    outpost_destroy(webhooks->courier);
    g_hash_table_unref(webhooks->hooks);
    g_free(webhooks);
}

void webhooks_list_warnings(const Webhooks *webhooks, GPtrArray *warnings)
{
    const Policy *policy = service_policy(webhooks->service);
    for (guint i = 0; i < policy->webhooks->len; i++) {
        const Hook *hook = g_hash_table_lookup(webhooks->hooks, policy_webhook(policy, i)->name);
        if (hook->warning)
            g_ptr_array_add(warnings, g_strdup(hook->warning));
    }
}

void webhooks_expose(const Webhooks *webhooks, Exposition *out)
{
    static const char *const RESULTS[] = {"delivered", "failed", "dropped"};
    exposition_declare(out, "gpuaas_webhook_events_total", "counter",
                       "Events delivered, attempts that failed, and events given up on.");
    for (Result result = 0; result < RESULT_COUNT; result++)
        exposition_add(out, LABELS("result", RESULTS[result]), (double)webhooks->results[result]);
    g_autoptr(GPtrArray) failing = g_ptr_array_new_with_free_func(g_free);
    webhooks_list_warnings(webhooks, failing);
    exposition_gauge(out, "gpuaas_failing_webhooks", "Webhooks whose last attempt failed.",
                     failing->len);
}
