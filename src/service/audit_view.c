#include "service/audit_view.h"

json_t *audit_view(const Caller *caller, const AuditRecord *record)
{
    g_autoptr(json_t) view = audit_record_json(record);
    if (access_is_admin(caller))
        return g_steal_pointer(&view);
    json_t *details = json_object_get(view, "details");
    if (!record->team ||
        !access_sees_work(caller, record->team, record->user,
                          json_string_value(json_object_get(details, "namespace"))))
        return NULL;
    /* That may be another team's job, and could be guessed from the hash. */
    if (json_object_del(details, "for") == 0)
        json_object_set_new(view, "hash", json_null());
    return g_steal_pointer(&view);
}
