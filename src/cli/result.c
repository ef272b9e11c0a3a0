#include "cli/result.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "export/output.h"

int result_write(const char *path, const GString *content)
{
    if (!path) {
        fwrite(content->str, 1, content->len, stdout); /* main() checks stdout */
        return EXIT_DONE;
    }
    g_autoptr(GError) error = NULL;
    return output_write(path, content, &error) ? EXIT_DONE : command_fail(error);
}

int result_write_new(const char *path, const GString *content, bool force)
{
    if (force || !path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return result_write(path, content);
    command_say("%s exists; add --force to replace it", path);
    return EXIT_USAGE;
}

void result_add_json(GString *out, const json_t *value)
{
    char *text = json_dumps(value, JSON_OUTPUT_FLAGS | JSON_INDENT(2) | JSON_ENSURE_ASCII);
    g_string_append_printf(out, "%s\n", text);
    free(text);
}
