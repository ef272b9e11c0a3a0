#include "import/policy_text.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    BLOCK_LEVELS = 3, /* section, team, key */
};

/* To any YAML reader, Helm's among them. */
static bool is_plainly_text(const char *text)
{
    return g_regex_match_simple("^(?!(y|n|yes|no|on|off|true|false|null)\\z)[a-z][a-z0-9_./-]*\\z",
                                text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_scalar(GString *out, const json_t *value)
{
    if (json_is_string(value) && is_plainly_text(json_string_value(value))) {
        g_string_append(out, json_string_value(value));
        return;
    }
    char *text = json_dumps(value, JSON_OUTPUT_FLAGS | JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    g_string_append(out, text);
    free(text);
}

static void add_key(GString *out, const char *key)
{
    g_autoptr(json_t) text = json_text(key);
    add_scalar(out, text);
    g_string_append_c(out, ':');
}

static void add_inline(GString *out, const json_t *value)
{
    const char *key;
    json_t *member;
    size_t index = 0;
    if (json_is_array(value)) {
        g_string_append_c(out, '[');
        json_array_foreach(value, index, member)
            add_inline(g_string_append(out, index ? ", " : ""), member);
        g_string_append_c(out, ']');
    } else if (json_is_object(value)) {
        g_string_append_c(out, '{');
        json_object_foreach((json_t *)value, key, member) {
            add_key(g_string_append(out, index++ ? ", " : ""), key);
            add_inline(g_string_append_c(out, ' '), member);
        }
        g_string_append_c(out, '}');
    } else {
        add_scalar(out, value);
    }
}

static void add_block(GString *out, const json_t *map, int level)
{
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)map, key, member) {
        g_string_append_printf(out, "%*s", 2 * level, "");
        add_key(out, key);
        if (level + 1 < BLOCK_LEVELS && json_object_size(member)) {
            add_block(g_string_append_c(out, '\n'), member, level + 1);
        } else {
            add_inline(g_string_append_c(out, ' '), member);
            g_string_append_c(out, '\n');
        }
    }
}

void policy_text_add(GString *out, const json_t *policy)
{
    add_block(out, policy, 0);
}
