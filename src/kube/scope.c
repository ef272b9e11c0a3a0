#include "kube/scope.h"

#include <fnmatch.h>

#include "kube/marks.h"

GStrv scope_split_namespaces(const char *text, GError **error)
{
    g_auto(GStrv) patterns = g_strsplit(text, ",", -1);
    bool is_valid = *patterns != NULL;
    for (char **pattern = patterns; *pattern; pattern++)
        is_valid &= *g_strstrip(*pattern) != '\0';
    if (is_valid)
        return g_steal_pointer(&patterns);
    error_set(error, ERROR_INPUT, "--namespaces: give names or patterns, as in vision,speech-*");
    return NULL;
}

static bool check_name(const char *name, GError **error)
{
    if (!g_regex_match_simple("^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", name, G_REGEX_RAW, 0))
        return error_set(error, ERROR_INPUT,
                         "--answer-to: '%.60s' is no scheduler's name; give a list such as "
                         "volcano,kai-scheduler",
                         name);
    return !g_str_equal(name, "default-scheduler") ||
           error_set(error, ERROR_INPUT,
                     "--answer-to: kube-scheduler would bind the pods of default-scheduler too; "
                     "have admission route the GPU pods to gpuaas instead");
}

GStrv scope_split_names(const char *text, GError **error)
{
    g_auto(GStrv) names = g_strsplit(*text ? text : ",", ",", -1);
    for (char **name = names; *name; name++)
        if (!check_name(g_strstrip(*name), error))
            return NULL;
    return g_steal_pointer(&names);
}

bool scope_has_namespace(const Scope *scope, const char *namespace)
{
    for (char *const *pattern = scope->namespaces; pattern && *pattern; pattern++)
        if (fnmatch(*pattern, namespace, 0) == 0)
            return true;
    return !scope->namespaces;
}

bool scope_has_name(const Scope *scope, const char *name)
{
    return name &&
           (g_str_equal(name, SCHEDULER_NAME) ||
            (scope->old_names && g_strv_contains((const char *const *)scope->old_names, name)));
}
