#include "service/audit_routes.h"

#include "ledger/audit_chain.h"
#include "ledger/audit_search.h"
#include "service/address.h"
#include "service/audit_view.h"
#include "service/usage_period.h"

enum {
    RECORDS_PER_PAGE = 1000
};

typedef struct {
    const Call *call;
    json_t *records;
    int64_t room;
    int64_t last;  /* the record that was added last */
    bool has_more; /* that the caller may see */
} Page;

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
    Page *page = context;
    g_autoptr(json_t) view = page->has_more ? NULL : audit_view(&page->call->caller, record);
    if (!view)
        return;
    page->has_more = page->room-- <= 0;
    if (page->has_more)
        return;
    json_array_append(page->records, view);
    page->last = record->seq;
}

json_t *audit_routes_list(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_auto(AuditFilter) filter = {0};
    g_autoptr(json_t) records = json_array();
    int64_t cursor = 0;
    Page page = {call, records, RECORDS_PER_PAGE};
    if (!read_filter(call, &filter, error) || !address_read_number(call, "after", &cursor, error) ||
        !address_read_number(call, "limit", &page.room, error))
        return NULL;
    page.room = MAX(page.room, 1);
    if (!audit_search(service_ledger(call->service), &filter, &cursor, RECORDS_PER_PAGE,
                      add_if_seen, &page, error))
        return NULL;
    cursor = page.has_more ? page.last : cursor;
    return json_pack("{sO so}", "records", records, "next",
                     cursor ? json_integer(cursor) : json_null());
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
