#include "requirements/comparison.h"

#include "requirements/evaluation.h"
#include "requirements/folder.h"
#include "requirements/technology_file.h"

const MustList MUST_LISTS[] = {
    {SUPPORT_NONE, "Failed MUSTs, not supported"},
    {SUPPORT_PARTIAL, "Failed MUSTs, partially supported"},
    {SUPPORT_NOT_EVALUATED, "MUSTs not evaluated"},
    {0},
};

static void destroy_technology(void *technology)
{
    technology_destroy(technology);
}

Comparison *comparison_create(const char *folder, Problems *problems)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){contract_read(folder, problems), g_ptr_array_new(),
                               g_ptr_array_new_with_free_func(destroy_technology)};
    g_ptr_array_extend(comparison->requirements, comparison->contract->requirements, NULL, NULL);
    return comparison;
}

void comparison_destroy(Comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->technologies);
    g_ptr_array_unref(comparison->requirements);
    contract_destroy(comparison->contract);
    g_free(comparison);
}

static void add_technology(Comparison *comparison, Technology *technology, const char *path,
                           Problems *problems)
{
    if (!technology)
        return;
    for (guint i = 0; i < comparison->technologies->len; i++)
        if (word_same(((Technology *)comparison->technologies->pdata[i])->name, technology->name))
            problems_add(problems->errors, path, 1,
                         "there is a technology '%.60s' already; give this one another name",
                         technology->name);
    g_ptr_array_add(comparison->technologies, technology);
}

/* Takes the document, or the error that came instead. */
static void add_document(Comparison *comparison, Document *document, GError **error,
                         Problems *problems)
{
    problems_take(problems, error);
    if (document)
        add_technology(comparison, technology_file_parse(document, comparison->contract, problems),
                       document_root(document)->path, problems);
    document_destroy(document);
}

void comparison_read_technologies(Comparison *comparison, const char *folder,
                                  const GPtrArray *paths, Problems *problems)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) names = folder_list(folder, "technologies", &error);
    problems_take(problems, &error);
    for (guint i = 0; i < names->len; i++)
        add_document(comparison, folder_read_document(folder, names->pdata[i], &error), &error,
                     problems);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (folder_is_yaml(path))
            add_document(comparison, document_read(path, &error), &error, problems);
        else
            add_technology(comparison, evaluation_read(path, comparison->contract, problems), path,
                           problems);
    }
}

Standing *standing_create(const Comparison *comparison, const Technology *technology)
{
    Standing *standing = g_new0(Standing, 1);
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        standing->musts[support] = g_ptr_array_new();
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Requirement *requirement = comparison->requirements->pdata[i];
        Support support = technology_rating(technology, requirement).support;
        standing->counts[support]++;
        if (requirement->keyword == KEYWORD_MUST)
            g_ptr_array_add(standing->musts[support], requirement->number);
    }
    return standing;
}

void standing_destroy(Standing *standing)
{
    if (!standing)
        return;
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        g_ptr_array_unref(standing->musts[support]);
    g_free(standing);
}

bool support_fails(Support support)
{
    return support == SUPPORT_NONE || support == SUPPORT_PARTIAL;
}

size_t standing_failed_count(const Standing *standing)
{
    size_t count = 0;
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        count += support_fails(support) ? standing->musts[support]->len : 0;
    return count;
}

char *standing_join_musts(const Standing *standing, Support support)
{
    const GPtrArray *numbers = standing->musts[support];
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < numbers->len; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", (const char *)numbers->pdata[i]);
    return g_string_free(out, FALSE);
}

char *comparison_describe_scope(const Comparison *comparison)
{
    guint shown = comparison->requirements->len;
    guint all = comparison->contract->requirements->len;
    if (shown == all)
        return g_strdup_printf("All %u requirements.", all);
    return g_strdup_printf("%u of the %u requirements; counts and failed MUSTs are of these alone.",
                           shown, all);
}

const Category *comparison_category_opened(const Comparison *comparison, guint index)
{
    const Requirement *const *requirements =
        (const Requirement *const *)comparison->requirements->pdata;
    const Category *category = requirements[index]->category;
    return index == 0 || requirements[index - 1]->category != category ? category : NULL;
}
