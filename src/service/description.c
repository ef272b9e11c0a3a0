#include "service/description.h"

#include "base/embedded.h"
#include "service/routes.h"

extern const EmbeddedFile API_DESCRIPTION[];

json_t *description_show(void *context G_GNUC_UNUSED, Call *call, GError **error G_GNUC_UNUSED)
{
    const EmbeddedFile *file = embedded_find(API_DESCRIPTION, "openapi.yaml");
    return api_answer_bytes(call, "application/yaml", g_bytes_new_static(file->bytes, file->size));
}

json_t *description_list_routes(const Route *of_backend)
{
    const Route *tables[] = {ROUTES_FOR_ANYONE, ROUTES_FOR_USERS, of_backend};
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Route *route = tables[i]; route->method; route++)
            json_array_append_new(
                list, json_pack("{ss ss}", "method", route->method, "path", route->path));
    return list;
}
