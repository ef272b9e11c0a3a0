/* A policy: read, applied to some hardware, and put in words. */
#include "fuzz/fuzz.h"
#include "policy/prose.h"

void fuzz_target(const char *bytes, size_t size)
{
    GError *error = NULL;
    Policy *policy = policy_read(fuzz_file("policy.yaml", bytes, size), &error);
    if (!fuzz_check(policy, &error))
        return;
    g_autoptr(Policy) copy = policy_copy(policy);
    g_assert_cmpuint(copy->teams->len, ==, policy->teams->len);

    g_autoptr(Catalog) catalog = catalog_create(policy);
    catalog_add_gpus(catalog, "h1", "H100", 81920, 8);
    catalog_add_gpus(catalog, "h2", "H100", 81920, 8);
    catalog_add_gpus(catalog, "h3", "H100", 81920, 8);
    catalog_add_gpus(catalog, "a1", "A100", 40960, 4);
    g_ptr_array_unref(catalog_problems(catalog));
    g_array_unref(catalog_drains(catalog, "h1"));
    g_autoptr(Engine) engine = catalog_create_engine(catalog);
    catalog_sketch_nodes(catalog, engine);
    json_decref(prose_teams(catalog, engine));
    json_decref(prose_sections(catalog, engine));
}
