#include "service/calendar_routes.h"

#include <inttypes.h>
#include <string.h>

#include "ledger/audit.h"
#include "service/address.h"
#include "service/arranging.h"
#include "service/calendar_request.h"
#include "service/calendar_view.h"
#include "service/clock.h"
#include "service/log.h"

#define WILDCARDS "*?[\\"

static json_t *list_kind(const Call *call, ArrangementKind kind, GError **error)
{
    bool is_past = false;
    return address_read_flag(call, "past", &is_past, error)
               ? calendar_view(call->service, kind, is_past)
               : NULL;
}

json_t *calendar_list_bookings(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    return list_kind(call, ARRANGEMENT_BOOKING, error);
}

json_t *calendar_list_drains(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    return list_kind(call, ARRANGEMENT_DRAIN, error);
}

/* A server needs no name. */
static bool settle_node(const Call *call, Arrangement *drain, GError **error)
{
    const Inventory *inventory = scheduler_inventory(service_scheduler(call->service));
    if (drain->kind != ARRANGEMENT_DRAIN || drain->node || drain->id)
        return true;
    if (inventory->nodes->len != 1)
        return error_set(error, ERROR_INPUT, "name a node, or give a pattern such as 'rack1-*'");
    drain->node = g_strdup(inventory_node(inventory, 0)->name);
    return true;
}

static GPtrArray *read_request(const Call *call, CalendarVerb verb, GError **error)
{
    if (!access_check_admin(&call->caller,
                            verb == CALENDAR_BOOK ? "book GPUs" : "drain or undrain GPUs", error))
        return NULL;
    g_autoptr(json_t) body = http_body(call->request, error);
    g_autoptr(GPtrArray) list =
        body ? calendar_request_read(body, verb, service_policy(call->service), clock_now(), error)
             : NULL;
    for (guint i = 0; list && i < list->len; i++)
        if (!settle_node(call, list->pdata[i], error))
            return NULL;
    return g_steal_pointer(&list);
}

/* Logs it, and returns its view. */
static json_t *report(const Call *call, bool is_made, const Arrangement *arrangement)
{
    json_t *view = calendar_view_one(arrangement);
    const char *noun = arrangement_kind_name(arrangement->kind);
    g_autofree char *text =
        calendar_view_words(arrangement, service_policy(call->service)->timezone);
    g_autofree char *kind = g_strconcat(noun, is_made ? ".made" : ".withdrawn", NULL);
    g_autofree char *message =
        g_strdup_printf("%s %s %s", call->caller.user, is_made ? "makes" : "withdraws", text);
    log_line("%s", message);
    audit_append(
        service_ledger(call->service),
        (AuditRecord){clock_now(), kind, call->caller.user, arrangement->team, .message = message},
        json_incref(view));
    return view;
}

/* All of them, or none. */
static json_t *make(const Call *call, CalendarVerb verb, GError **error)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    g_autoptr(GPtrArray) list = read_request(call, verb, error);
    if (!list)
        return NULL;
    for (guint i = 0; i < list->len; i++)
        if (!arranging_check(scheduler_catalog(scheduler), list->pdata[i], error))
            return NULL;
    json_t *made = json_array();
    for (guint i = 0; i < list->len; i++) {
        Arrangement *arrangement = list->pdata[i];
        arrangement->user = g_strdup(call->caller.user);
        arrangement_save(service_ledger(call->service), arrangement);
        json_array_append_new(made, report(call, true, arrangement));
    }
    service_rearrange(call->service);
    return made;
}

static bool names(char *pattern, const char *node)
{
    return g_str_equal(pattern, node) || policy_names_node((char *[]){pattern, NULL}, node);
}

/* Whatever nodes there are, so that the drains of those that have gone can be withdrawn too. */
static bool always_covers(char *wanted, const char *made)
{
    if (!strpbrk(made, WILDCARDS))
        return names(wanted, made);
    size_t stem = strcspn(wanted, WILDCARDS);
    return g_str_equal(wanted, made) ||
           (g_str_equal(wanted + stem, "*") && strncmp(wanted, made, stem) == 0);
}

/* A drain is withdrawn whole, so `wanted` must name every node that it does. */
static bool covers(const Inventory *inventory, char *wanted, char *made)
{
    guint drained = 0;
    guint both = 0;
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++) {
        const char *node = inventory_node(inventory, id)->name;
        drained += names(made, node);
        both += names(made, node) && names(wanted, node);
    }
    return always_covers(wanted, made) || (drained && both == drained);
}

static bool matches(const Call *call, const Arrangement *made, const Arrangement *wanted)
{
    const Inventory *inventory = scheduler_inventory(service_scheduler(call->service));
    return made->kind == wanted->kind && (!wanted->id || made->id == wanted->id) &&
           (!wanted->node || covers(inventory, wanted->node, made->node)) &&
           (wanted->gpu == NO_ID || made->gpu == wanted->gpu);
}

/* Adds the views of those that it withdraws. */
static void withdraw(const Call *call, const Arrangement *wanted, json_t *withdrawn)
{
    g_autoptr(GPtrArray) list = arrangement_list(service_ledger(call->service), clock_now());
    for (guint i = 0; i < list->len; i++) {
        const Arrangement *made = list->pdata[i];
        if (matches(call, made, wanted)) {
            arrangement_withdraw(service_ledger(call->service), made->id, clock_now());
            json_array_append_new(withdrawn, report(call, false, made));
        }
    }
}

bool calendar_book(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(json_t) made = make(call, CALENDAR_BOOK, error);
    call->draft = json_incref(json_array_get(made, 0));
    return call->draft != NULL;
}

bool calendar_unbook(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    if (!access_check_admin(&call->caller, "withdraw a booking", error))
        return false;
    g_autoptr(json_t) withdrawn = json_array();
    if (call->job)
        withdraw(call, &(Arrangement){call->job, ARRANGEMENT_BOOKING, .gpu = NO_ID}, withdrawn);
    if (!json_array_size(withdrawn))
        return error_set(error, ERROR_NOT_FOUND,
                         "there is no booking %" PRId64
                         ", or it is over; 'gpuaas bookings' lists them",
                         call->job);
    service_rearrange(call->service);
    call->draft = json_incref(json_array_get(withdrawn, 0));
    return true;
}

bool calendar_drain(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    call->draft = make(call, CALENDAR_DRAIN, error);
    return call->draft != NULL;
}

bool calendar_undrain(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(GPtrArray) wanted = read_request(call, CALENDAR_UNDRAIN, error);
    if (!wanted)
        return false;
    call->draft = json_array();
    for (guint i = 0; i < wanted->len; i++)
        withdraw(call, wanted->pdata[i], call->draft);
    if (!json_array_size(call->draft))
        return error_set(error, ERROR_NOT_FOUND,
                         "no such drain was made by command; 'gpuaas drains' lists them, each of "
                         "which is withdrawn whole");
    service_rearrange(call->service);
    return true;
}
