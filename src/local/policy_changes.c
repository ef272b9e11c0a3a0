#include "local/policy_changes.h"

/* NOLINTBEGIN(misc-no-recursion): a document's depth is limited */

/* On one line, in YAML's flow style. */
static void append_value(GString *out, const Value *value)
{
    if (!value || value->kind == VALUE_EMPTY || value->kind == VALUE_TEXT) {
        g_string_append(out, !value ? "(absent)" : value->kind == VALUE_TEXT ? value->text : "~");
        return;
    }
    g_string_append_c(out, value->kind == VALUE_MAP ? '{' : '[');
    for (size_t i = 0; i < value->count; i++) {
        g_string_append(out, i ? ", " : "");
        if (value->entries[i].key)
            g_string_append_printf(out, "%s: ", value->entries[i].key->text);
        append_value(out, value->entries[i].value);
    }
    g_string_append_c(out, value->kind == VALUE_MAP ? '}' : ']');
}

static char *write_value(const Value *value)
{
    GString *out = g_string_new(NULL);
    append_value(out, value);
    return g_string_free(out, FALSE);
}

static void compare(GPtrArray *changes, const char *path, const Value *before, const Value *after);

static void compare_key(GPtrArray *changes, const char *path, const char *key, const Value *before,
                        const Value *after)
{
    g_autofree char *inner = g_strconcat(path, *path ? "." : "", key, NULL);
    compare(changes, inner, before, after);
}

static void compare_maps(GPtrArray *changes, const char *path, const Value *before,
                         const Value *after)
{
    for (size_t i = 0; i < before->count; i++) {
        const char *key = before->entries[i].key->text;
        compare_key(changes, path, key, before->entries[i].value, value_get(after, key));
    }
    for (size_t i = 0; i < after->count; i++) {
        const char *key = after->entries[i].key->text;
        if (!value_get(before, key))
            compare_key(changes, path, key, NULL, after->entries[i].value);
    }
}

static void compare(GPtrArray *changes, const char *path, const Value *before, const Value *after)
{
    if (before && after && before->kind == VALUE_MAP && after->kind == VALUE_MAP) {
        compare_maps(changes, path, before, after);
        return;
    }
    g_autofree char *old = write_value(before);
    g_autofree char *new = write_value(after);
    if (!g_str_equal(old, new))
        g_ptr_array_add(changes, g_strdup_printf("%s: %s -> %s", path, old, new));
}

/* NOLINTEND(misc-no-recursion) */

GPtrArray *policy_changes_between(const Document *before, const Document *after)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func(g_free);
    compare(changes, "", document_root(before), document_root(after));
    return changes;
}
