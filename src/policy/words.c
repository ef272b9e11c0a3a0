/* Words for classes, tiers and promises. Those for reasons are in reasons.c. */
#include "policy/words.h"

#include "base/text.h"

static const char *const CLASSES[] = {
    [CLASS_STANDARD] = "standard",
    [CLASS_OPPORTUNISTIC] = "opportunistic",
    [CLASS_PROTECTED] = "protected",
    NULL,
};

const char *words_class(JobClass class)
{
    return CLASSES[class];
}

const char *words_tier(Tier tier)
{
    return tier == TIER_GUARANTEED ? "guaranteed" : "borrowed";
}

QuantityText words_gpus(int64_t gpu_milli)
{
    QuantityText out = quantity_milli(gpu_milli);
    g_strlcat(out.text, gpu_milli == MILLI ? " GPU" : " GPUs", sizeof out.text);
    return out;
}

QuantityText words_amount(const PolicyAmount *amount)
{
    QuantityText out = quantity_milli(amount->gpu_milli);
    if (amount->is_percentage)
        g_strlcat(out.text, "%", sizeof out.text);
    if (amount->shape.count)
        g_snprintf(out.text, sizeof out.text, "%dx%d", amount->shape.count, amount->shape.gpus);
    return out;
}

const char *words_budget_period(const PolicyBudget *budget)
{
    return budget->is_monthly ? "month" : "week";
}

const char *words_budget_effect(const PolicyBudget *budget)
{
    return budget->stops_starting ? "stop-starting" : "stop-borrowing";
}

bool words_parse_class(const char *text, JobClass *class, GError **error)
{
    for (size_t i = 0; CLASSES[i]; i++) {
        if (g_ascii_strcasecmp(text, CLASSES[i]) == 0) {
            *class = (JobClass)i;
            return true;
        }
    }
    g_autofree char *suggestion = text_suggest(text, CLASSES);
    return error_set(error, ERROR_INPUT, "there is no class '%.40s'; %s", text, suggestion);
}

static guint count_like(const GArray *holdings, Holding like)
{
    guint count = 0;
    for (guint i = 0; i < holdings->len; i++) {
        Holding other = g_array_index(holdings, Holding, i);
        count += other.gpus == like.gpus && other.whole_node == like.whole_node;
    }
    return count;
}

/* "2 whole nodes", with their sizes where these differ. */
static void append_whole_nodes(GString *out, const GArray *holdings)
{
    guint total = 0;
    for (guint i = 0; i < holdings->len; i++)
        total += g_array_index(holdings, Holding, i).whole_node;
    int32_t last_size = 0;
    for (guint i = 0; i < holdings->len; i++) {
        Holding holding = g_array_index(holdings, Holding, i);
        if (!holding.whole_node || holding.gpus == last_size)
            continue;
        last_size = holding.gpus;
        guint count = count_like(holdings, holding);
        g_string_append_printf(out, "%s%u whole node%s", out->len ? " + " : "", count,
                               count == 1 ? "" : "s");
        if (count < total)
            g_string_append_printf(out, " of %d", holding.gpus);
    }
}

char *words_promise(Engine *engine, TeamId team, PoolId pool)
{
    g_autoptr(GArray) holdings = engine_private_cluster(engine, team, pool);
    if (!holdings->len)
        return g_strdup("no GPUs of its own");
    GString *out = g_string_new(NULL);
    append_whole_nodes(out, holdings);
    int32_t largest = g_array_index(holdings, Holding, 0).gpus;
    guint replicas = 0;
    for (guint i = 0; i < holdings->len; i++) {
        Holding holding = g_array_index(holdings, Holding, i);
        replicas += holding.gpus == largest;
        if (!holding.whole_node)
            g_string_append_printf(out, "%s%s", out->len ? " + " : "",
                                   words_gpus(holding.gpus * MILLI).text);
    }
    g_string_append_printf(out, "; largest guaranteed job %u × %d", replicas, largest);
    return g_string_free(out, FALSE);
}
