#include "service/address.h"

#include <string.h>

#include "base/guess.h"
#include "base/quantity.h"
#include "service/request.h"

static bool path_matches(const char *pattern, const char *path, JobId *job)
{
    const char *slot = strstr(pattern, "{id}");
    if (!slot)
        return g_str_equal(pattern, path);
    size_t before = (size_t)(slot - pattern);
    if (strncmp(pattern, path, before) != 0)
        return false;
    size_t digits = strspn(path + before, "0123456789");
    g_autofree char *id = g_strndup(path + before, digits);
    return g_str_equal(slot + strlen("{id}"), path + before + digits) &&
           quantity_parse_integer(id, 0, UNLIMITED, job, NULL);
}

const Route *address_find_route(const Route *routes, Call *call)
{
    for (const Route *route = routes; route->method; route++)
        if (g_str_equal(route->method, http_method(call->request)) &&
            path_matches(route->path, http_path(call->request), &call->job))
            return route;
    return NULL;
}

bool address_check_parameters(const Route *route, const Call *call, GError **error)
{
    if (g_strcmp0(route->parameters, ROUTE_ANY_PARAMETERS) == 0)
        return true;
    g_auto(GStrv) names = g_strsplit(route->parameters ? route->parameters : "", ", ", -1);
    const char *const *known = (const char *const *)names;
    g_autoptr(GPtrArray) given = http_parameter_names(call->request);
    for (guint i = 0; i < given->len; i++) {
        const char *name = given->pdata[i];
        guint first;
        if (!g_strv_contains(known, name))
            return error_set(error, ERROR_INPUT, "unknown parameter '%.40s'%s; this route takes %s",
                             name, guess_at(name, known).text, *known ? route->parameters : "none");
        if (g_ptr_array_find_with_equal_func(given, name, g_str_equal, &first) && first < i)
            return error_set(error, ERROR_INPUT, "the parameter '%s' is given twice", name);
    }
    return true;
}

bool address_read_number(const Call *call, const char *name, int64_t *value, GError **error)
{
    g_autofree char *text = http_parameter(call->request, name);
    if (!text || quantity_parse_integer(text, 0, UNLIMITED, value, error))
        return true;
    g_prefix_error(error, "%s: ", name);
    return false;
}

bool address_read_flag(const Call *call, const char *name, bool *flag, GError **error)
{
    g_autofree char *text = http_parameter(call->request, name);
    if (!text || request_read_flag(text, flag, error))
        return true;
    g_prefix_error(error, "%s: ", name);
    return false;
}
