#include "service/history_route.h"

#include "base/quantity.h"
#include "service/address.h"
#include "service/clock.h"

bool history_route_first_page(Ledger *ledger, Period period, Millis latest, PastPage *page,
                              GError **error)
{
    Millis earliest = past_earliest(ledger);
    *page = (PastPage){MAX(period.from, earliest), MIN(period.until, latest)};
    if (page->from < page->until)
        return true;
    if (earliest >= latest)
        return error_set(error, ERROR_INPUT, "the ledger has no history yet");
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    return error_set(error, ERROR_INPUT,
                     "the ledger has nothing of this period: it reaches from %s to %s; choose "
                     "another, such as --period all",
                     quantity_moment(earliest, utc).text, quantity_moment(latest, utc).text);
}

json_t *history_route_show_page(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    Ledger *ledger = service_ledger(call->service);
    Period period = {0, NEVER};
    PastPage page;
    if (!access_check_admin(&call->caller, "read every team's history", error) ||
        !usage_period_read(call, &period, error) ||
        !address_read_number(call, "from_ms", &period.from, error) ||
        !address_read_number(call, "until_ms", &period.until, error) ||
        !history_route_first_page(ledger, period, clock_now(), &page, error) ||
        !address_read_number(call, "after_job", &page.after_job, error) ||
        !address_read_number(call, "after_change", &page.after_change, error))
        return NULL;
    return past_read_page(ledger, page, error);
}
