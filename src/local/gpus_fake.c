/* GPUs that exist only by name, for trying the service on a machine with none. */
#include <string.h>

#include "base/quantity.h"
#include "base/text.h"
#include "local/gpus_list.h"
#include "policy/model.h"

enum {
    MOST_GPUS = 1024,
    LONGEST_MODEL = 95, /* as for a real one */
};

static bool check_model(const char *model, GError **error)
{
    g_autofree char *printable = text_printable(model);
    if (!*model)
        return error_set(error, ERROR_INPUT, "the model is missing after the 'x'");
    if (strlen(model) > LONGEST_MODEL)
        return error_set(error, ERROR_INPUT, "a model's name has at most %d bytes", LONGEST_MODEL);
    /* A job separates the models that it accepts with '|'. */
    if (strchr(model, '|') || !g_str_equal(model, printable))
        return error_set(error, ERROR_INPUT, "a model's name is plain text with no '|'");
    return true;
}

/* From a size in its name, as in "A100 40GB", or else from its model; 0 if neither says. */
static int64_t memory_mib_of(const char *model)
{
    static const struct {
        const char *model;
        int64_t gib;
    } KNOWN[] = {{"B200", 180}, {"H200", 141}, {"H100", 80}, {"A100", 80}, {"L40S", 48},
                 {"V100", 32},  {"A10", 24},   {"L4", 24},   {"T4", 16}};
    g_auto(GStrv) words = g_strsplit_set(model, " -_", -1);
    int64_t mib = 0;
    for (char **word = words; *word; word++)
        if (g_regex_match_simple("^[0-9]+G(i?B)?$", *word, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
            quantity_parse_memory(*word, &mib, NULL))
            return mib;
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++)
        if (model_match(KNOWN[i].model, model) != MATCH_NONE)
            return KNOWN[i].gib * 1024;
    return 0;
}

static bool add_group(GArray *gpus, const char *group, GError **error)
{
    const char *times = strpbrk(group, "xX");
    if (!times || !g_ascii_isdigit(*group))
        return error_set(error, ERROR_INPUT, "expected a count, an 'x' and a model");
    g_autofree char *count_text = g_strstrip(g_strndup(group, times - group));
    g_autofree char *model = g_strstrip(g_strdup(times + 1));
    int64_t count = 0;
    if (!quantity_parse_integer(count_text, 1, MOST_GPUS, &count, error) ||
        !check_model(model, error))
        return false;
    if (gpus->len + count > MOST_GPUS)
        return error_set(error, ERROR_INPUT, "that makes more than %d in all", MOST_GPUS);
    int64_t memory_mib = memory_mib_of(model);
    while (count--) {
        Gpu gpu = gpus_list_blank();
        gpu.index = (int)gpus->len;
        gpu.uuid = g_strdup_printf("FAKE-GPU-%u", gpus->len);
        gpu.model = g_strdup(model);
        gpu.memory_mib = memory_mib;
        g_array_append_val(gpus, gpu);
    }
    return true;
}

GArray *gpus_fake(const char *list, GError **error)
{
    g_autoptr(GArray) gpus = gpus_list_create();
    /* An empty list would split into no groups, rather than one empty group. */
    g_auto(GStrv) groups = g_strsplit(*list ? list : " ", ",", -1);
    for (char **group = groups; *group; group++) {
        g_autoptr(GError) cause = NULL;
        if (!add_group(gpus, g_strstrip(*group), &cause)) {
            error_set(error, ERROR_INPUT, "fake GPUs '%s': %s (a list looks like 4xH100,4xA100)",
                      *group, cause->message);
            return NULL;
        }
    }
    return g_steal_pointer(&gpus);
}
