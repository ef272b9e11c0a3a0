#include "requirements/proofs.h"

#include <string.h>

#include "requirements/fields.h"
#include "requirements/folder.h"

static void proof_destroy(void *data)
{
    Proof *proof = data;
    g_free(proof->test);
    g_free(proof->place);
    g_free(proof);
}

/* `proof` gives the requirement and the venue. */
static void read_tests(GPtrArray *proofs, Proof proof, const Value *list, Problems *problems)
{
    for (size_t i = 0; i < list->count; i++) {
        const Value *test = list->entries[i].value;
        if (test->kind != VALUE_TEXT || !strstr(test->text, "::")) {
            problems_add(problems->errors, test->path, test->line,
                         "%s: name a test as tests/FILE.py::TEST or as PROGRAM::CASE",
                         proof.requirement->number);
            continue;
        }
        proof.test = g_strdup(test->text);
        proof.place = g_strdup_printf("%s:%d", test->path, test->line);
        g_ptr_array_add(proofs, g_memdup2(&proof, sizeof proof));
    }
}

static void read_venue(GPtrArray *proofs, Venue venue, const Value *map, const Contract *contract,
                       Problems *problems)
{
    for (size_t i = 0; i < map->count; i++) {
        const Value *key = map->entries[i].key;
        const Requirement *requirement = contract_find(contract, key->text, NULL);
        if (!requirement)
            problems_add(problems->flaws, key->path, key->line,
                         "there is no requirement '%.60s'; correct or remove its tests", key->text);
        else if (venue < BACKEND_COUNT && !requirement->applies_to[venue])
            problems_add(problems->flaws, key->path, key->line,
                         "%s doesn't apply to '%s'; remove its tests here, or change applies_to",
                         key->text, VENUES[venue].name);
        else
            read_tests(proofs, (Proof){requirement, venue},
                       field_entries(map, key->text, VALUE_LIST, problems), problems);
    }
}

static int venue_of_file(const char *name, GError **error)
{
    g_autofree char *stem = g_path_get_basename(name);
    *strrchr(stem, '.') = '\0';
    int venue = word_parse(VENUES, VENUE_COUNT, stem, error);
    g_prefix_error(error, "%s: the file's name says where its tests run: ", name);
    return venue;
}

GPtrArray *proofs_read(const char *folder, const Contract *contract, Problems *problems)
{
    GPtrArray *proofs = g_ptr_array_new_with_free_func(proof_destroy);
    GError *error = NULL;
    g_autoptr(GPtrArray) names = folder_list(folder, "proofs", &error);
    problems_take(problems, &error);
    for (guint i = 0; i < names->len; i++) {
        int venue = venue_of_file(names->pdata[i], &error);
        g_autoptr(Document) document =
            venue < 0 ? NULL : folder_read_document(folder, names->pdata[i], &error);
        if (document && value_expect(document_root(document), VALUE_MAP, "the file",
                                     "a map from numbers to lists of tests", &error))
            read_venue(proofs, venue, document_root(document), contract, problems);
        problems_take(problems, &error);
    }
    return proofs;
}
