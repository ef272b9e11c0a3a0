#include "kubemodel/taints.h"

static void clear_taint(void *item)
{
    Taint *taint = item;
    intern_release(taint->key);
    intern_release(taint->value);
    intern_release(taint->effect);
}

static void add(GArray **list, const json_t *object)
{
    Taint taint = {field_intern(object, "key"), field_intern(object, "value"),
                   field_intern(object, "effect"), field_is(object, "operator", "Exists")};
    LIST_ADD(*list, taint, clear_taint);
}

GArray *taints_read(const json_t *array)
{
    GArray *taints = NULL;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *taint = json_array_get(array, i);
        if (field_text(taint, "key") && !field_is(taint, "effect", "PreferNoSchedule"))
            add(&taints, taint);
    }
    return taints;
}

GArray *tolerations_read(const json_t *array)
{
    GArray *tolerations = NULL;
    for (size_t i = 0; i < json_array_size(array); i++)
        add(&tolerations, json_array_get(array, i));
    return tolerations;
}

static bool is_tolerated(const Taint *taint, const GArray *tolerations)
{
    EACH_ITEM(const Taint, toleration, tolerations)
        if ((!toleration->effect || toleration->effect == taint->effect) &&
            (toleration->key ? toleration->key == taint->key : toleration->any_value) &&
            (toleration->any_value || toleration->value == taint->value))
            return true;
    return false;
}

const char *taints_untolerated(const GArray *taints, const GArray *tolerations, bool lasting_only)
{
    EACH_ITEM(const Taint, taint, taints)
        if (!is_tolerated(taint, tolerations) &&
            !(lasting_only && g_str_has_prefix(taint->key, "node.kubernetes.io/")))
            return taint->key;
    return NULL;
}
