#include "service/usage_rows.h"

static const char *const FIGURE_NAMES[USAGE_FIGURE_COUNT] = {
    [USAGE_OWNED] = "owned",
    [USAGE_USED] = "used",
    [USAGE_GUARANTEED] = "guaranteed",
    [USAGE_BORROWED] = "borrowed",
    [USAGE_LENT] = "lent",
    [USAGE_IDLE] = "idle",
    [USAGE_LOST] = "lost",
    [USAGE_ESTIMATED] = "estimated",
};

/* A row is an array: the key's parts, the cost, and then the amounts. */
enum {
    KEY_PARTS = 5,
    AT_COST = KEY_PARTS,
    AT_AMOUNTS,
};

static void append_escaped(GString *name, const char *part)
{
    const char *end = part;
    while (g_ascii_isprint(*end) && *end != '\\' && *end != '"')
        end++;
    g_autofree char *rest = *end ? g_strescape(end, NULL) : NULL;
    g_string_append(g_string_append_len(name, part, end - part), rest ? rest : "");
}

static json_t *find_row(json_t *rows, const UsageKey *key)
{
    const char *parts[KEY_PARTS] = {key->period, key->team, key->user, key->model, key->namespace};
    /* Escaped text has no control character, so this sorts by part and is never ambiguous. */
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < KEY_PARTS; i++) {
        if (parts[i])
            append_escaped(name, parts[i]);
        else
            g_string_append_c(name, '\2');
        g_string_append_c(name, '\1');
    }
    json_t *row = json_object_get(rows, name->str);
    if (row)
        return row;
    row = json_array();
    for (size_t i = 0; i < KEY_PARTS; i++)
        json_array_append_new(row, json_text(parts[i]));
    json_array_append_new(row, json_real(0));
    for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++)
        json_array_append_new(row, json_integer(0));
    json_object_set_new(rows, name->str, row);
    return row;
}

void usage_rows_add(json_t *rows, const UsageKey *key, const UsageShare *share)
{
    json_t *row = find_row(rows, key);
    json_t *cost = json_array_get(row, AT_COST);
    json_real_set(cost, json_real_value(cost) + share->cost);
    for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++) {
        json_t *amount = json_array_get(row, AT_AMOUNTS + i);
        json_integer_set(amount, json_integer_value(amount) + share->amounts[i]);
    }
}

void usage_rows_read(const json_t *row, UsageKey *key, UsageShare *share)
{
    const char **parts[KEY_PARTS] = {&key->period, &key->team, &key->user, &key->model,
                                     &key->namespace};
    for (size_t i = 0; i < KEY_PARTS; i++)
        *parts[i] = json_string_value(json_array_get(row, i));
    *share = (UsageShare){.cost = json_real_value(json_array_get(row, AT_COST))};
    for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++)
        share->amounts[i] = json_integer_value(json_array_get(row, AT_AMOUNTS + i));
}

void usage_rows_sum(UsageShare *total, const UsageShare *share)
{
    total->cost += share->cost;
    for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++)
        total->amounts[i] += share->amounts[i];
}

json_t *usage_rows_view_share(const UsageShare *share, bool has_prices)
{
    json_t *view = json_object();
    json_t *exact = json_object();
    for (size_t i = 0; i < USAGE_FIGURE_COUNT; i++) {
        json_object_set_new(view, FIGURE_NAMES[i],
                            json_real((double)share->amounts[i] / USAGE_PER_GPU_HOUR));
        json_object_set_new(exact, FIGURE_NAMES[i], json_integer(share->amounts[i]));
    }
    json_object_set_new(view, "cost", has_prices ? json_real(share->cost) : json_null());
    json_object_set_new(view, "gpu_microseconds", exact);
    return view;
}

json_t *usage_rows_view(json_t *rows, bool has_prices)
{
    g_autoptr(GList) names = NULL;
    for (void *at = json_object_iter(rows); at; at = json_object_iter_next(rows, at))
        names = g_list_prepend(names, (char *)json_object_iter_key(at));
    names = g_list_sort(names, (GCompareFunc)g_strcmp0);
    json_t *list = json_array();
    for (const GList *name = names; name; name = name->next) {
        UsageKey key;
        UsageShare share;
        usage_rows_read(json_object_get(rows, name->data), &key, &share);
        json_t *view = json_pack("{ss? ss? ss? ss?}", "period", key.period, "team", key.team,
                                 "user", key.user, "model", key.model);
        json_object_update_new(view, usage_rows_view_share(&share, has_prices));
        json_array_append_new(list, view);
    }
    return list;
}
