/* A call's draft holds its place in the audit log. */
#include "service/event_routes.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "service/address.h"
#include "service/notice.h"

enum {
    RECORDS_PER_PAGE = 200
};

typedef struct {
    Call *call;
    json_t *events;
    int64_t last;
    bool missed; /* some have been dropped from the log */
} Page;

static bool set_place(Call *call, int64_t after, GError **error)
{
    int64_t last = audit_last(service_ledger(call->service));
    if (after > last)
        return error_set(error, ERROR_INPUT,
                         "there is no event %" PRId64 " yet, as the last is %" PRId64
                         "; if the ledger was replaced, start from 0",
                         after, last);
    json_decref(call->draft);
    call->draft = json_integer(after);
    return true;
}

static void add_if_seen(void *context, const AuditRecord *record)
{
    Page *page = context;
    page->last = record->seq;
    g_autoptr(json_t) notice = notice_topic(record) ? notice_json(record) : NULL;
    const char *namespace = json_string_value(json_object_get(notice, "namespace"));
    if (notice && access_sees_work(&page->call->caller, record->team, record->user, namespace))
        json_array_append(page->events, notice);
}

/* The events are NULL after an error, or if rights have to be looked up first. */
static Page read_page(Call *call, GError **error)
{
    Ledger *ledger = service_ledger(call->service);
    int64_t after = json_integer_value(call->draft);
    Page page = {call, json_array(), after, after && after + 1 < audit_first(ledger)};
    if (!audit_read(ledger, after, RECORDS_PER_PAGE, add_if_seen, &page, error) ||
        access_is_in_doubt(&call->caller))
        g_clear_pointer(&page.events, json_decref);
    return page;
}

bool event_routes_start_page(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    int64_t after = 0;
    bool waits = false;
    if (!address_read_flag(call, "wait", &waits, error) ||
        !address_read_number(call, "after", &after, error) || !set_place(call, after, error))
        return false;
    if (waits)
        call->awaited_record = after + 1;
    return true;
}

json_t *event_routes_show_page(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Page page = read_page(call, error);
    if (!page.events)
        return NULL;
    return json_pack("{so sI sI sb}", "events", page.events, "next", (json_int_t)page.last, "last",
                     (json_int_t)audit_last(service_ledger(call->service)), "missed", page.missed);
}

bool event_routes_start_stream(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    int64_t after = audit_last(service_ledger(call->service));
    const char *seen = http_header(call->request, "Last-Event-ID");
    if (!address_read_number(call, "after", &after, error))
        return false;
    if (seen && *seen && !quantity_parse_integer(seen, 0, UNLIMITED, &after, error)) {
        g_prefix_error(error, "Last-Event-ID: ");
        return false;
    }
    return set_place(call, after, error);
}

/* It ends with an id that has no data: that moves the client's place past what it isn't shown, and
 * in quiet times keeps the connection alive. */
json_t *event_routes_continue_stream(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Page page = read_page(call, error);
    g_autoptr(json_t) events = page.events;
    if (!events)
        return NULL;
    GString *text = g_string_new(page.missed ? "event: missed\ndata: {}\n\n" : "");
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        g_autofree char *data = json_dumps(event, JSON_OUTPUT_FLAGS | JSON_COMPACT);
        g_string_append_printf(text, "id: %" JSON_INTEGER_FORMAT "\ndata: %s\n\n",
                               json_integer_value(json_object_get(event, "id")), data);
    }
    g_string_append_printf(text, "id: %" PRId64 "\n\n", page.last);
    json_integer_set(call->draft, page.last);
    call->awaited_record = page.last + 1;
    return api_answer_piece(call, "text/event-stream", g_string_free_to_bytes(text));
}
