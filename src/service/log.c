#include "service/log.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/guess.h"
#include "base/text.h"

static bool is_json;

bool log_set_format(const char *name, GError **error)
{
    is_json = g_str_equal(name, "json");
    return is_json || g_str_equal(name, "text") ||
           error_set(error, ERROR_INPUT, "--log-format takes text or json, not '%.40s'%s", name,
                     guess_at(name, (const char *[]){"text", "json", NULL}).text);
}

const char *log_format(void)
{
    return is_json ? "json" : "text";
}

static const char *take_level(const char **line)
{
    for (const char *const *level = (const char *[]){"warning", "error", NULL}; *level; level++) {
        if (g_str_has_prefix(*line, *level) && g_str_has_prefix(*line + strlen(*level), ": ")) {
            *line += strlen(*level) + strlen(": ");
            return *level;
        }
    }
    return "info";
}

static void write_json(json_t *fields, const char *line)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *moment = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%fZ");
    const char *level = take_level(&line);
    g_autoptr(json_t) entry =
        json_pack("{ss ss so}", "time", moment, "level", level, "message", json_text(line));
    json_object_update_missing(entry, fields);
    g_autofree char *text = json_dumps(entry, JSON_OUTPUT_FLAGS | JSON_COMPACT | JSON_ENSURE_ASCII);
    fprintf(stderr, "%s\n", text);
}

static void write_text(const char *line)
{
    g_autofree char *printable = text_printable(line);
    /* GLib would look at /etc/localtime for every line. */
    struct tm now = {0};
    localtime_r(&(time_t){g_get_real_time() / G_USEC_PER_SEC}, &now);
    char date[32] = "";
    strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &now);
    fprintf(stderr, "%s %s\n", date, printable);
}

void log_with_fields(json_t *fields, const char *line)
{
    if (is_json)
        write_json(fields, line);
    else
        write_text(line);
    json_decref(fields);
}

void log_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log_with_fields(NULL, line);
}
