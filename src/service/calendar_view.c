#include "service/calendar_view.h"

#include "service/clock.h"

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

static void add_bookings_of_file(json_t *list, const Policy *policy, Millis now)
{
    for (guint i = 0; i < policy->bookings->len; i++) {
        const PolicyBooking *entry = &g_array_index(policy->bookings, PolicyBooking, i);
        Arrangement booking = {.kind = ARRANGEMENT_BOOKING,
                               .from = entry->from,
                               .until = entry->until,
                               .team = policy_team(policy, entry->team)->name,
                               .model = entry->model,
                               .gpus = entry->gpus};
        if (entry->line && entry->until > now)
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

static void add_drains_of_file(json_t *list, const Policy *policy, Millis now)
{
    for (guint i = 0; i < policy->drains->len; i++) {
        const PolicyDrain *entry = &g_array_index(policy->drains, PolicyDrain, i);
        if (entry->line && entry->until > now)
            add_drain_of_file(list, entry);
    }
}

json_t *calendar_view(const Service *service, ArrangementKind kind)
{
    Millis now = clock_now();
    json_t *list = json_array();
    if (kind == ARRANGEMENT_BOOKING)
        add_bookings_of_file(list, service_policy(service), now);
    else
        add_drains_of_file(list, service_policy(service), now);
    g_autoptr(GPtrArray) made = arrangement_list(service_ledger(service), now);
    for (guint i = 0; i < made->len; i++)
        if (((const Arrangement *)made->pdata[i])->kind == kind)
            json_array_append_new(list, calendar_view_one(made->pdata[i]));
    return list;
}
