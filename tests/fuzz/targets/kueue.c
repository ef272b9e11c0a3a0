/* Kueue's objects, which must give a valid policy or none. */
#include "import/kueue.h"
#include "fuzz/fuzz.h"
#include "import/policy_text.h"

void fuzz_target(const char *bytes, size_t size)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GHashTable) models = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) resources = g_ptr_array_new();
    g_ptr_array_add(paths, (char *)fuzz_file("kueue.yaml", bytes, size));
    GError *error = NULL;
    g_autoptr(json_t) result = kueue_import(&(KueueOptions){paths, models, resources}, &error);
    if (!fuzz_check(result, &error))
        return;
    const json_t *imported = json_object_get(result, "policy");
    g_autoptr(GString) text = g_string_new(NULL);
    policy_text_add(text, imported);
    g_autoptr(Policy) policy = policy_parse("policy.yaml", text->str, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(policy->teams->len, ==, json_object_size(json_object_get(imported, "teams")));
}
