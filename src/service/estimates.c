#include "service/estimates.h"

#include "service/clock.h"

bool estimates_ask(const Service *service G_GNUC_UNUSED, const Record *record G_GNUC_UNUSED,
                   Estimate *estimate)
{
    *estimate = (Estimate){clock_now(), NEVER, NEVER, DOUBT_BUSY};
    return true;
}
