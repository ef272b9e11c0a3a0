#include "cli/sweep_file.h"

#include <string.h>

#include "input/file.h"
#include "local/sweep_routes.h"

#define SHELL "/bin/sh"

enum {
    MOST_MIB = 1,
    BYTE_ORDER_MARK = 0xFEFF, /* in the middle of files that were joined */
    ZERO_WIDTH_SPACE = 0x200B,
    END_OF_DOS_FILE = 0x1A,
};

static bool is_blank(const char *letter)
{
    gunichar code = g_utf8_get_char(letter);
    return g_unichar_isspace(code) || code == BYTE_ORDER_MARK || code == ZERO_WIDTH_SPACE ||
           code == END_OF_DOS_FILE;
}

static char *trim(char *line)
{
    while (is_blank(line))
        line = g_utf8_next_char(line);
    for (char *end = line + strlen(line); end > line && is_blank(g_utf8_prev_char(end));) {
        end = g_utf8_prev_char(end);
        *end = '\0';
    }
    return line;
}

static bool goes_on(const GString *command)
{
    size_t backslashes = 0;
    while (backslashes < command->len && command->str[command->len - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2;
}

/* The shell reads it and runs nothing, so a quote left open is found before any job is queued. */
static bool check_syntax(const char *command, const char *path, int line, GError **error)
{
    const char *arguments[] = {SHELL, "-n", "-c", command, NULL};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    /* Leaving descriptors alone spares GLib a fork(), which is slow a thousand times over. */
    if (!g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                      NULL, &complaint, &status, &failure))
        return file_fail(error, path, line, "%s", failure->message);
    return status == 0 ||
           file_fail(error, path, line, "this is not a whole command (%s); give one on each line",
                     g_strchomp(complaint));
}

static bool read_lines(char **lines, const char *path, json_t *commands, GError **error)
{
    for (int i = 0; lines[i]; i++) {
        int first = i + 1;
        g_autoptr(GString) command = g_string_new(trim(lines[i]));
        if (!command->len || command->str[0] == '#')
            continue;
        if (json_array_size(commands) == MOST_SWEEP_COMMANDS)
            return file_fail(error, path, first, "a sweep has at most %d commands; split the file",
                             MOST_SWEEP_COMMANDS);
        while (goes_on(command)) {
            g_autofree char *next = g_strdup(lines[++i]);
            const char *words = next ? trim(next) : "";
            if (!*words || *words == '#')
                return file_fail(error, path, i,
                                 "this line ends in a backslash, and the next does not continue "
                                 "it; remove one or the other");
            g_string_truncate(command, command->len - 1);
            g_string_append_printf(command, "%s%s", is_blank(lines[i]) ? " " : "", words);
        }
        if (!check_syntax(command->str, path, first, error))
            return false;
        json_array_append_new(commands, json_pack("[sss]", SHELL, "-c", command->str));
    }
    return true;
}

json_t *sweep_file_read(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        path = "/dev/stdin";
    g_autofree char *text = file_read_text(path, MOST_MIB, error);
    if (!text)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(json_t) commands = json_array();
    if (!read_lines(lines, path, commands, error))
        return NULL;
    if (json_array_size(commands))
        return g_steal_pointer(&commands);
    error_set(error, ERROR_INPUT, "%s has no command; give one on each line", path);
    return NULL;
}
