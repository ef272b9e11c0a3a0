/* YAML documents, one or many, and the kubeconfig files among them. */
#include "input/document.h"
#include "fuzz/fuzz.h"
#include "kubeapi/config.h"

static void check_value(const Value *value)
{
    bool has_entries = value->kind == VALUE_LIST || value->kind == VALUE_MAP;
    g_assert(has_entries || !value->count);
    g_assert(value->kind != VALUE_TEXT || g_utf8_validate(value->text, -1, NULL));
    for (size_t i = 0; i < value->count; i++) {
        const Entry *entry = &value->entries[i];
        g_assert(value->kind == VALUE_LIST || value_get(value, entry->key->text) == entry->value);
        check_value(entry->value);
    }
}

/* That file would be read, and the input could name any. */
static bool names_authority_file(const Value *value)
{
    bool names = value->kind == VALUE_MAP && value_get(value, "certificate-authority");
    for (size_t i = 0; !names && i < value->count; i++)
        names = names_authority_file(value->entries[i].value);
    return names;
}

void fuzz_target(const char *bytes, size_t size)
{
    const char *path = fuzz_file("document.yaml", bytes, size);
    GError *error = NULL;
    g_autoptr(Document) all = document_read_all(path, &error);
    if (fuzz_check(all, &error)) {
        check_value(document_root(all));
        g_autoptr(json_t) json = value_to_json(document_root(all));
        g_assert_cmpuint(json_array_size(json), ==, document_root(all)->count);
    }

    g_autoptr(Document) one = document_read(path, &error);
    if (!fuzz_check(one, &error) || names_authority_file(document_root(one)))
        return;
    g_autoptr(KubeConfig) config = kube_config_read(path, NULL, &error);
    if (fuzz_check(config, &error))
        g_assert(config->server && config->namespace);
}
