#include "sim/slurm.h"

#include <string.h>

#include "base/quantity.h"
#include "engine/types.h"

enum {
    MOST_IN_A_JOB = 1000000000,
    MOST_HOSTS = 100000,
    LONGEST_HOST_NAME = 253,
};

/* Splits at the commas that are outside brackets. */
static GStrv split_list(const char *text)
{
    GPtrArray *items = g_ptr_array_new();
    int depth = 0;
    for (const char *at = text;; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (*at && (*at != ',' || depth))
            continue;
        g_ptr_array_add(items, g_strstrip(g_strndup(text, at - text)));
        if (!*at)
            break;
        text = at + 1;
    }
    g_ptr_array_add(items, NULL);
    return (GStrv)g_ptr_array_free(items, FALSE);
}

/* ---- Jobs ---- */

static bool parse_memory(const char *text, int64_t *mib, GError **error)
{
    static const char UNITS[] = "KMGTP";
    size_t length = strspn(text, "0123456789.");
    const char *unit = strchr(UNITS, text[length] ? g_ascii_toupper(text[length]) : 'M');
    g_autofree char *number = g_strndup(text, length);
    int64_t milli = 0;
    bool is_sound =
        unit && strlen(text) <= length + 1 && quantity_parse_milli(number, UNLIMITED, &milli, NULL);
    for (const char *step = UNITS; is_sound && step < unit; step++)
        is_sound = !__builtin_mul_overflow(milli, 1024, &milli);
    *mib = milli / 1024 / MILLI;
    return is_sound || error_set(error, ERROR_INPUT, "'%.40s' is no amount of memory", text);
}

static bool add_tres(SlurmTres *tres, const char *name, const char *value, int64_t *typed_gpus,
                     GError **error)
{
    static const char TYPED[] = "gres/gpu:";
    int64_t *count = !g_ascii_strcasecmp(name, "gres/gpu") ? &tres->gpus
                     : !g_ascii_strcasecmp(name, "cpu")    ? &tres->cpus
                     : !g_ascii_strcasecmp(name, "node")   ? &tres->nodes
                                                           : NULL;
    if (count)
        return quantity_parse_integer(value, 0, MOST_IN_A_JOB, count, error);
    if (!g_ascii_strcasecmp(name, "mem"))
        return parse_memory(value, &tres->memory_mib, error);
    tres->has_shares |= g_str_has_prefix(name, "gres/shard") || g_str_has_prefix(name, "gres/mps");
    if (g_ascii_strncasecmp(name, TYPED, strlen(TYPED)) != 0)
        return true;
    int64_t gpus = 0;
    if (!quantity_parse_integer(value, 0, MOST_IN_A_JOB, &gpus, error))
        return false;
    if (gpus)
        g_string_append_printf(tres->types, "%s%s", *typed_gpus ? "|" : "", name + strlen(TYPED));
    *typed_gpus += gpus;
    return true;
}

bool slurm_parse_tres(const char *text, SlurmTres *tres, GError **error)
{
    *tres = (SlurmTres){.types = g_string_new(NULL)};
    int64_t typed_gpus = 0;
    g_auto(GStrv) items = split_list(text);
    for (char **item = items; *text && *item; item++) {
        char *equals = strchr(*item, '=');
        if (!equals)
            return error_set(error, ERROR_INPUT,
                             "'%.60s' is not a list such as cpu=8,gres/gpu=2,node=1", text);
        *equals = '\0';
        if (!add_tres(tres, *item, equals + 1, &typed_gpus, error))
            return false;
    }
    /* The plain count is the total, and the typed ones are the same GPUs again. */
    tres->gpus = MAX(tres->gpus, typed_gpus);
    return true;
}

void slurm_tres_clear(SlurmTres *tres)
{
    if (tres->types)
        g_string_free(tres->types, TRUE);
}

bool slurm_parse_short_duration(const char *text, Millis *duration)
{
    g_autofree char *whole = g_strconcat("0:", text, NULL);
    return quantity_parse_duration(whole, duration, NULL);
}

/* ---- Nodes ---- */

static void clear_gpus(void *gpus)
{
    g_free(((SlurmGpus *)gpus)->type);
}

/* "gpu", "gpu:4", "gpu:a100" or "gpu:a100:4". Any other resource is passed over. */
static bool add_gres(GArray *list, char *item, GError **error)
{
    item[strcspn(item, "(")] = '\0';
    g_auto(GStrv) parts = g_strsplit(item, ":", 3);
    if (!parts[0] || g_ascii_strcasecmp(parts[0], "gpu") != 0)
        return true;
    bool has_type = parts[1] && (parts[2] || parts[1][strspn(parts[1], "0123456789")]);
    const char *count = parts[1 + has_type];
    SlurmGpus gpus = {.count = 1};
    if (count && !quantity_parse_integer(count, 0, MOST_GPUS_PER_NODE, &gpus.count, error))
        return false;
    gpus.type = g_strdup(has_type ? parts[1] : "");
    g_array_append_val(list, gpus);
    return true;
}

GArray *slurm_parse_gres(const char *text, GError **error)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(SlurmGpus));
    g_array_set_clear_func(list, clear_gpus);
    g_auto(GStrv) items = split_list(text);
    for (char **item = items; *item; item++)
        if (!add_gres(list, *item, error))
            return NULL;
    return g_steal_pointer(&list);
}

static bool expand(const char *done, const char *rest, GPtrArray *names);

/* For "7" or "08-11", whose first number gives the width. */
static bool expand_range(const char *done, const char *range, const char *rest, GPtrArray *names)
{
    g_auto(GStrv) ends = g_strsplit(range, "-", 2);
    guint64 first = 0;
    guint64 last = 0;
    if (!ends[0] || !g_ascii_string_to_unsigned(ends[0], 10, 0, G_MAXINT32, &first, NULL) ||
        !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, G_MAXINT32, &last, NULL))
        return false;
    for (guint64 number = first; number <= last; number++) {
        g_autofree char *name = g_strdup_printf("%s%0*d", done, (int)strlen(ends[0]), (int)number);
        if (!expand(name, rest, names))
            return false;
    }
    return true;
}

static bool expand(const char *done, const char *rest, GPtrArray *names)
{
    int plain = (int)strcspn(rest, "[]");
    g_autofree char *name = g_strdup_printf("%s%.*s", done, plain, rest);
    rest += plain;
    if (strlen(name) > LONGEST_HOST_NAME || names->len >= MOST_HOSTS || (!*name && !*rest))
        return false;
    if (!*rest) {
        g_ptr_array_add(names, g_steal_pointer(&name));
        return true;
    }
    const char *close = strchr(rest, ']');
    if (!close || close <= rest + 1)
        return false;
    g_autofree char *inside = g_strndup(rest + 1, close - rest - 1);
    g_auto(GStrv) ranges = g_strsplit(inside, ",", -1);
    for (char **range = ranges; *range; range++)
        if (!expand_range(name, *range, close + 1, names))
            return false;
    return true;
}

GPtrArray *slurm_expand_hosts(const char *text, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) items = split_list(text);
    for (char **item = items; *item; item++) {
        if (!expand("", *item, names)) {
            error_set(error, ERROR_INPUT,
                      "'%.60s' is not a list of up to %d hosts, such as gpu[01-04,09]", text,
                      MOST_HOSTS);
            return NULL;
        }
    }
    return g_steal_pointer(&names);
}
