/* gpuaas logs: prints what a submitted job has written, and what it has been told. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/job_options.h"
#include "local/bytes.h"

enum {
    LONGEST_HELD_LINE_BYTES = 1 << 20
};

/* The length of the white space or the colour code at `at`, which a terminal may have as it is. */
static size_t harmless_length(const char *at)
{
    if (!g_str_has_prefix(at, "\033["))
        return strspn(at, "\n\r\t");
    size_t length = 2 + strspn(at + 2, "0123456789;");
    return at[length] == 'm' ? length + 1 : 0;
}

/* The reader may be the admin, and the text anyone's. */
static void print_safely(const char *at, const char *end)
{
    while (at < end) {
        size_t length = harmless_length(at);
        if (length) {
            fwrite(at, 1, MIN(length, (size_t)(end - at)), stdout);
        } else {
            length = *at ? 1 + strcspn(at + 1, "\n\r\t\033") : 1;
            g_autofree char *text = g_strndup(at, length);
            g_autofree char *printable = text_printable(text);
            fputs(*at ? printable : "\\x00", stdout);
        }
        at += length;
    }
}

/* A terminal is given whole lines, so that no letter or colour code is cut in two. */
static void print_available(GString *log, bool is_complete)
{
    size_t length = log->len;
    if (isatty(STDOUT_FILENO)) {
        const char *newline = memrchr(log->str, '\n', log->len);
        if (!is_complete && log->len < LONGEST_HELD_LINE_BYTES)
            length = newline ? (size_t)(newline + 1 - log->str) : 0;
        print_safely(log->str, log->str + length);
    } else {
        fwrite(log->str, 1, length, stdout);
    }
    g_string_erase(log, 0, (gssize)length);
}

/* Reads as far as the log reached at the start. With `print`, `log` is left empty. */
static bool fetch(JobId id, GString *log, bool print, GError **error)
{
    for (int64_t offset = 0, size = UNLIMITED; offset < size && !ferror(stdout);) {
        g_autofree char *query = g_strdup_printf("/log?offset=%" G_GINT64_FORMAT, offset);
        g_autofree char *path = client_job_path(id, query);
        g_autoptr(json_t) answer = client_get(path, error);
        if (!answer)
            return false;
        g_autoptr(GString) piece = bytes_from_json(json_object_get(answer, "data"));
        if (piece)
            g_string_append_len(log, piece->str, (gssize)piece->len);
        offset = client_integer(answer, "next_offset");
        size = MIN(size, client_integer(answer, "size"));
        if (print)
            print_available(log, offset >= size);
    }
    return true;
}

static int run(int argc, char **argv)
{
    bool json = false;
    JobId id = job_options_parse_id(
        argc, argv, "job", "Prints a submitted job's output so far, over all its runs.", &json);
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (!fetch(id, log, !json, &error))
        return command_fail(error);
    if (json) {
        g_autofree char *text = g_utf8_make_valid(log->str, (gssize)log->len);
        g_autoptr(json_t) whole = json_pack("{sI ss}", "id", (json_int_t)id, "log", text);
        command_print_json(whole);
    } else if (isatty(STDOUT_FILENO)) {
        fputs("\033[0m", stdout);
    }
    return EXIT_DONE;
}

const Command cmd_logs = {"logs", "Print a submitted job's output", run};
