/* gpuaas logs: prints what a submitted job has written, and what it has been told. */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/job_options.h"
#include "cli/job_state.h"
#include "cli/job_watch.h"
#include "local/bytes.h"

enum {
    LONGEST_HELD_LINE_BYTES = 1 << 20,
    /* Between looks at a log that is followed; it doubles while nothing is written. */
    SHORTEST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 1000,
};

/* The length of the white space or the colour code at `at`, which a terminal may have as it is. */
static size_t harmless_length(const char *at)
{
    if (!g_str_has_prefix(at, "\033["))
        return strspn(at, "\n\r\t");
    size_t length = 2 + strspn(at + 2, "0123456789;");
    return at[length] == 'm' ? length + 1 : 0;
}

static bool shows_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !refusal || !*refusal;
}

/* The reader may be the admin, and the text anyone's. */
static void print_safely(const char *at, const char *end)
{
    while (at < end) {
        size_t length = harmless_length(at);
        if (length) {
            if (*at != '\033' || shows_colour())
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

typedef struct {
    json_t *job;
    int64_t offset;
    GString *text; /* read, and not yet printed */
    bool prints;
    bool follows;
} Log;

static json_t *get_piece(const Log *log, GError **error)
{
    g_autofree char *query = g_strdup_printf("/log?offset=%" G_GINT64_FORMAT, log->offset);
    if (log->follows)
        return job_watch_get(log->job, query, -1, error);
    g_autofree char *path = client_job_path(client_integer(log->job, "id"), query);
    return client_get(path, error);
}

/* Reads as far as the log reached at the start. */
static bool fetch(Log *log, GError **error)
{
    for (int64_t size = UNLIMITED; log->offset < size && !ferror(stdout);) {
        g_autoptr(json_t) answer = get_piece(log, error);
        if (!answer)
            return false;
        g_autoptr(GString) piece = bytes_from_json(json_object_get(answer, "data"));
        if (piece)
            g_string_append_len(log->text, piece->str, (gssize)piece->len);
        log->offset = client_integer(answer, "next_offset");
        size = MIN(size, client_integer(answer, "size"));
        if (log->prints)
            print_available(log->text, log->offset >= size);
    }
    return true;
}

/* The job is looked at before its log, so what it wrote last is not missed. */
static bool follow(Log *log, GError **error)
{
    for (int pause_ms = SHORTEST_PAUSE_MS;;) {
        int64_t before = log->offset;
        if (!fetch(log, error))
            return false;
        if (job_has_ended(log->job) || fflush(stdout) != 0)
            return true;
        pause_ms = log->offset > before ? SHORTEST_PAUSE_MS : MIN(2 * pause_ms, LONGEST_PAUSE_MS);
        /* With no events asked for, it hears only that the reader has gone. */
        if (poll(&(struct pollfd){STDOUT_FILENO}, 1, pause_ms) > 0)
            return true;
        json_t *now = job_watch_refresh(log->job, false, -1, error);
        if (!now)
            return false;
        json_decref(log->job);
        log->job = now;
    }
}

static void log_clear(Log *log)
{
    json_decref(log->job);
    g_string_free(log->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Log, log_clear)

static void print_json(const Log *log)
{
    g_autofree char *text = g_utf8_make_valid(log->text->str, (gssize)log->text->len);
    g_autoptr(json_t) whole =
        json_pack("{sO ss}", "id", json_object_get(log->job, "id"), "log", text);
    command_print_json(whole);
}

static error_t parse_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    *(bool *)state->input |= key == 'f';
    return key == 'f' ? 0 : ARGP_ERR_UNKNOWN;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"follow", 'f', NULL, 0, "Go on until the job has ended, through restarts of the service"},
        {0}};
    static const struct argp parser = {
        options, parse_option,
        .doc = "Prints a submitted job's output so far, over all its runs."
               "\vExample:\n"
               "  gpuaas logs --follow 12"};
    g_auto(Log) log = {.text = g_string_new(NULL)};
    bool json = false;
    JobId id = job_options_parse_id_and(argc, argv, &parser, &log.follows, &json);
    log.prints = !json;
    g_autofree char *path = client_job_path(id, "");
    g_autoptr(GError) error = NULL;
    log.job = client_get(path, &error);
    if (!log.job || !(log.follows ? follow(&log, &error) : fetch(&log, &error)))
        return command_fail(error);
    if (json)
        print_json(&log);
    else if (isatty(STDOUT_FILENO) && shows_colour())
        fputs("\033[0m", stdout);
    return EXIT_DONE;
}

const Command cmd_logs = {"logs", "Print or follow a submitted job's output", run};
