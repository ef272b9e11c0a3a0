#include "service/audit_routes.h"

#include "ledger/audit_chain.h"
#include "ledger/audit_search.h"
#include "service/address.h"
#include "service/audit_view.h"
#include "service/usage_period.h"

enum {
    MATCHES_PER_TURN = AUDIT_RECORDS_PER_PAGE + 1 /* the last shows that a full page has a next */
};

/* What one turn adds to a page. */
typedef struct {
    const Caller *caller;
    json_t *records;
    int64_t room;
    bool has_more; /* that the caller may see */
} Finds;

static bool read_filter(const Call *call, AuditFilter *filter, GError **error)
{
    filter->kind = http_parameter(call->request, "kind");
    filter->team = http_parameter(call->request, "team");
    filter->user = http_parameter(call->request, "user");
    g_autofree char *order = http_parameter(call->request, "order");
    filter->newest_first = g_strcmp0(order, "newest") == 0;
    if (order && !filter->newest_first && !g_str_equal(order, "oldest"))
        return error_set(error, ERROR_INPUT, "order: '%.40s' is neither oldest nor newest", order);
    Period period = {0, NEVER};
    if (!usage_period_read(call, &period, error))
        return false;
    filter->from = period.from;
    filter->until = period.until;
    return address_read_number(call, "job", &filter->job, error);
}

static void add_if_seen(void *context, const AuditRecord *record)
{
    Finds *finds = context;
    g_autoptr(json_t) view = finds->has_more ? NULL : audit_view(finds->caller, record);
    if (!view)
        return;
    finds->has_more = finds->room-- <= 0;
    if (!finds->has_more)
        json_array_append(finds->records, view);
}

/* The call's draft holds the page so far, and what is left of its stretch. */
static void save_draft(Call *call, json_t *records, AuditStretch left)
{
    json_decref(call->draft);
    call->draft = json_pack("[OIII]", records, (json_int_t)left.low, (json_int_t)left.high,
                            (json_int_t)left.next);
}

static json_t *load_draft(const Call *call, AuditStretch *left)
{
    *left = (AuditStretch){json_integer_value(json_array_get(call->draft, 1)),
                           json_integer_value(json_array_get(call->draft, 2)),
                           json_integer_value(json_array_get(call->draft, 3))};
    return json_incref(json_array_get(call->draft, 0));
}

static json_t *page_view(json_t *records, int64_t next)
{
    return json_pack("{sO so}", "records", records, "next",
                     next ? json_integer(next) : json_null());
}

/* A page ends at a record that the caller sees, or with its stretch. Ending at a hidden match would
 * show when others were busy, so many of those take further turns instead. */
json_t *audit_routes_list(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Ledger *ledger = service_ledger(call->service);
    g_auto(AuditFilter) filter = {0};
    int64_t after = 0;
    int64_t limit = AUDIT_RECORDS_PER_PAGE;
    if (!read_filter(call, &filter, error) || !address_read_number(call, "after", &after, error) ||
        !address_read_number(call, "limit", &limit, error))
        return NULL;
    AuditStretch left = audit_search_stretch(ledger, &filter, after);
    g_autoptr(json_t) records = call->draft ? load_draft(call, &left) : json_array();
    g_autoptr(json_t) found = json_array();
    Finds finds = {&call->caller, found,
                   CLAMP(limit, 1, AUDIT_RECORDS_PER_PAGE) - (int64_t)json_array_size(records)};
    if (!audit_search(ledger, &filter, &left, MATCHES_PER_TURN, add_if_seen, &finds, error) ||
        access_is_in_doubt(&call->caller))
        return NULL;
    json_array_extend(records, found);
    if (finds.has_more) {
        const json_t *last = json_array_get(records, json_array_size(records) - 1);
        return page_view(records, json_integer_value(json_object_get(last, "seq")));
    }
    if (left.low > left.high)
        return page_view(records, left.next);
    save_draft(call, records, left);
    return NULL;
}

static bool read_link(const Call *call, const char *name, AuditLink *link, GError **error)
{
    g_autofree char *text = http_parameter(call->request, name);
    return !text || audit_link_parse(text, link, error);
}

json_t *audit_routes_verify(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    AuditLink after = {0};
    AuditLink saved = {0};
    if (!access_check_admin(&call->caller, "verify the audit log", error) ||
        !read_link(call, "after", &after, error) || !read_link(call, "head", &saved, error))
        return NULL;
    return audit_chain_verify(service_ledger(call->service), after, saved, error);
}
