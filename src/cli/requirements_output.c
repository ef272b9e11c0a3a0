/* Results are made whole in memory first, so that wrong input leaves an existing file as it was. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/requirements.h"
#include "export/output.h"

enum {
    MOST_WARNINGS = 8
};

static void warn_of(const GPtrArray *lines)
{
    for (guint i = 0; i < MIN(lines->len, MOST_WARNINGS); i++)
        command_say("warning: %s", (const char *)lines->pdata[i]);
    if (lines->len > MOST_WARNINGS)
        command_say("warning: and %u more, which 'gpuaas requirements check' lists",
                    lines->len - MOST_WARNINGS);
}

bool requirements_say_problems(const Problems *problems)
{
    for (guint i = 0; i < problems->errors->len; i++)
        command_say("%s", (const char *)problems->errors->pdata[i]);
    for (guint i = 0; i < problems->warnings->len; i++)
        command_say("warning: %s", (const char *)problems->warnings->pdata[i]);
    if (!problems->errors->len)
        warn_of(problems->flaws);
    return !problems->errors->len;
}

int requirements_write(const char *path, const GString *content)
{
    if (!path) {
        fwrite(content->str, 1, content->len, stdout); /* main() checks stdout */
        return EXIT_DONE;
    }
    g_autoptr(GError) error = NULL;
    return output_write(path, content, &error) ? EXIT_DONE : command_fail(error);
}

int requirements_write_new(const char *path, const GString *content, bool force)
{
    if (force || !path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return requirements_write(path, content);
    command_say("%s exists; add --force to replace it", path);
    return EXIT_USAGE;
}

void requirements_add_json(GString *out, const json_t *value)
{
    char *text = json_dumps(value, JSON_OUTPUT_FLAGS | JSON_INDENT(2) | JSON_ENSURE_ASCII);
    g_string_append_printf(out, "%s\n", text);
    free(text);
}
