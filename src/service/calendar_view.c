#include "service/calendar_view.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "service/clock.h"

#define PAST_MS (90 * DAY_MS)

/* Which are listed, by when they end. */
typedef struct {
    Millis after;
    Millis by;
} Window;

static bool is_listed(Window window, Millis until)
{
    return until > window.after && until <= window.by;
}

json_t *calendar_view_one(const Arrangement *arrangement)
{
    json_t *view = json_pack("{so so so so}", "id",
                             arrangement->id ? json_integer(arrangement->id) : json_null(), "by",
                             json_text(arrangement->user), "from", json_seconds(arrangement->from),
                             "until", json_seconds(arrangement->until));
    if (arrangement->kind == ARRANGEMENT_BOOKING) {
        json_object_set_new(view, "team", json_text(arrangement->team));
        json_object_set_new(view, "gpus", json_integer(arrangement->gpus));
        json_object_set_new(view, "model", json_text(arrangement->model));
    } else {
        json_object_set_new(view, "node", json_text(arrangement->node));
        json_object_set_new(
            view, "gpu", arrangement->gpu == NO_ID ? json_null() : json_integer(arrangement->gpu));
    }
    return view;
}

char *calendar_view_words(const Arrangement *arrangement, GTimeZone *zone)
{
    GString *text = g_string_new(arrangement_kind_name(arrangement->kind));
    g_string_append_printf(text, " %" PRId64 ": ", arrangement->id);
    if (arrangement->kind == ARRANGEMENT_BOOKING)
        g_string_append_printf(text, "%" PRId64 " %s%sGPU%s for team %s", arrangement->gpus,
                               arrangement->model ? arrangement->model : "",
                               arrangement->model ? " " : "", arrangement->gpus == 1 ? "" : "s",
                               arrangement->team);
    else if (arrangement->gpu == NO_ID)
        g_string_append_printf(text, "all GPUs of %s", arrangement->node);
    else
        g_string_append_printf(text, "GPU %d of %s", arrangement->gpu, arrangement->node);
    g_string_append_printf(text, ", from %s ", quantity_moment(arrangement->from, zone).text);
    if (arrangement->until == NEVER)
        g_string_append(text, "with no end");
    else
        g_string_append_printf(text, "until %s", quantity_moment(arrangement->until, zone).text);
    return g_string_free(text, FALSE);
}

static void add_bookings_of_file(json_t *list, const Policy *policy, Window window)
{
    for (guint i = 0; i < policy->bookings->len; i++) {
        const PolicyBooking *entry = &g_array_index(policy->bookings, PolicyBooking, i);
        Arrangement booking = {.kind = ARRANGEMENT_BOOKING,
                               .from = entry->from,
                               .until = entry->until,
                               .team = policy_team(policy, entry->team)->name,
                               .model = entry->model,
                               .gpus = entry->gpus};
        if (entry->line && is_listed(window, entry->until))
            json_array_append_new(list, calendar_view_one(&booking));
    }
}

static void add_drain_of_file(json_t *list, const PolicyDrain *entry)
{
    g_autofree char *nodes = g_strjoinv(", ", entry->nodes);
    Arrangement drain = {
        .kind = ARRANGEMENT_DRAIN, .from = entry->from, .until = entry->until, .node = nodes};
    for (guint i = 0; i < MAX(entry->gpus->len, 1); i++) {
        drain.gpu = entry->gpus->len ? g_array_index(entry->gpus, int32_t, i) : NO_ID;
        json_array_append_new(list, calendar_view_one(&drain));
    }
}

static void add_drains_of_file(json_t *list, const Policy *policy, Window window)
{
    for (guint i = 0; i < policy->drains->len; i++) {
        const PolicyDrain *entry = &g_array_index(policy->drains, PolicyDrain, i);
        if (entry->line && is_listed(window, entry->until))
            add_drain_of_file(list, entry);
    }
}

json_t *calendar_view(const Service *service, ArrangementKind kind, bool is_past)
{
    Millis now = clock_now();
    Window window = is_past ? (Window){now - PAST_MS, now} : (Window){now, NEVER};
    json_t *list = json_array();
    if (kind == ARRANGEMENT_BOOKING)
        add_bookings_of_file(list, service_policy(service), window);
    else
        add_drains_of_file(list, service_policy(service), window);
    g_autoptr(GPtrArray) made =
        is_past ? arrangement_list_within(service_ledger(service), window.after, now)
                : arrangement_list(service_ledger(service), now);
    for (guint i = 0; i < made->len; i++) {
        const Arrangement *each = made->pdata[i];
        if (each->kind == kind && is_listed(window, each->until))
            json_array_append_new(list, calendar_view_one(each));
    }
    return list;
}
