/* Names are compared by whole words, because A10, A10G and A100 are different GPUs. */
#include "policy/model.h"

#include "base/text.h"

/* A dot joins, as in the MIG profile "1g.10gb". */
static GPtrArray *split_words(const char *name)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) pieces = g_strsplit_set(name, " \t-_()/", -1);
    for (char **piece = pieces; *piece; piece++)
        if (**piece)
            g_ptr_array_add(words, g_strdup(*piece));
    return words;
}

static gboolean same_word(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

ModelMatch model_match(const char *asked, const char *name)
{
    g_autoptr(GPtrArray) wanted = split_words(asked);
    g_autoptr(GPtrArray) words = split_words(name);
    bool exact = wanted->len == words->len;
    for (guint i = 0; i < wanted->len; i++) {
        if (!g_ptr_array_find_with_equal_func(words, wanted->pdata[i], same_word, NULL))
            return MATCH_NONE;
        exact = exact && same_word(wanted->pdata[i], words->pdata[i]);
    }
    if (!wanted->len)
        return MATCH_NONE;
    return exact ? MATCH_EXACT : MATCH_PART;
}

bool model_is_slice(const char *name)
{
    return model_match("MIG", name) != MATCH_NONE || model_match("SHARED", name) != MATCH_NONE;
}

/* Tools often leave the vendor out of NVIDIA's names, so those are whatever isn't another's. */
static const char *vendor_of(const char *name)
{
    static const struct {
        const char *word;
        const char *vendor;
    } SIGNS[] = {{"amd", "amd"},
                 {"instinct", "amd"},
                 {"radeon", "amd"},
                 {"intel", "intel"},
                 {"gaudi", "intel"}};
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNS); i++)
        if (model_match(SIGNS[i].word, name) != MATCH_NONE)
            return SIGNS[i].vendor;
    return g_ascii_strncasecmp(name, "MI", 2) == 0 && g_ascii_isdigit(name[2]) ? "amd" : "nvidia";
}

bool model_is_by_vendor(const char *asked, const char *name)
{
    return model_match(asked, vendor_of(name)) == MATCH_EXACT;
}

ModelMatch model_match_price(const char *asked, const char *name)
{
    return !asked || model_is_by_vendor(asked, name) ? MATCH_PART : model_match(asked, name);
}

char *model_suggest(const char *asked, const char *const *names)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *name = names; *name; name++)
        g_ptr_array_extend_and_steal(words, split_words(*name));
    g_ptr_array_add(words, NULL);
    const char *const *candidates = (const char *const *)words->pdata;
    bool only_a_word_is_near = !text_nearest(asked, names) && text_nearest(asked, candidates);
    return text_suggest(asked, only_a_word_is_near ? candidates : names);
}
