/* Evens out how editors and spreadsheets save text. */
#include "input/file.h"

#include <string.h>

#include "input/bytes.h"

#define UTF8_MARK "\xEF\xBB\xBF"
#define FENCE "```"

bool file_fail(GError **error, const char *path, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, ERROR_INPUT, "%s:%d: %s", path, line, cause);
}

int file_line_at(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

static bool convert_to_utf8(const char *path, GString *text, GError **error)
{
    if (g_str_has_prefix(text->str, "\xFF\xFE") || g_str_has_prefix(text->str, "\xFE\xFF")) {
        gsize length = 0;
        g_autofree char *converted =
            g_convert(text->str, (gssize)text->len, "UTF-8", "UTF-16", NULL, &length, NULL);
        if (!converted)
            return error_set(error, ERROR_INPUT,
                             "%s starts as UTF-16 but is damaged; save it again as UTF-8", path);
        g_string_append_len(g_string_truncate(text, 0), converted, (gssize)length);
    }
    return true;
}

/* Any line may start with a mark, since files get joined with `cat`. */
static void unify_lines(GString *text)
{
    size_t length = 0;
    for (size_t i = 0; i < text->len; i++) {
        bool starts_line = !length || text->str[length - 1] == '\n';
        if (starts_line && strncmp(text->str + i, UTF8_MARK, strlen(UTF8_MARK)) == 0)
            i += strlen(UTF8_MARK) - 1;
        else if (text->str[i] != '\r')
            text->str[length++] = text->str[i];
        else if (text->str[i + 1] != '\n')
            text->str[length++] = '\n';
    }
    g_string_truncate(text, length);
    if (length && text->str[length - 1] != '\n')
        g_string_append_c(text, '\n');
}

/* Text copied from a page or a chat may keep Markdown's fence. Its lines still count. */
static void remove_fence(GString *text)
{
    size_t first = strspn(text->str, " \t\n");
    if (g_str_has_prefix(text->str + first, FENCE))
        g_string_erase(text, (gssize)first, (gssize)strcspn(text->str + first, "\n"));
    size_t end = text->len;
    while (end && g_ascii_isspace(text->str[end - 1]))
        end--;
    size_t length = strlen("\n" FENCE);
    if (end >= length && strncmp(text->str + end - length, "\n" FENCE, length) == 0)
        g_string_truncate(text, end - strlen(FENCE));
}

static bool check_is_text(const char *path, const GString *text, GError **error)
{
    const char *bad = NULL;
    if (g_utf8_validate_len(text->str, text->len, &bad))
        return true;
    int line = file_line_at(text->str, bad - text->str);
    if (memchr(text->str, '\0', text->len))
        return file_fail(error, path, line,
                         "this is not plain text (it has NUL bytes); unpack it, or save it as "
                         "UTF-8 text");
    return file_fail(error, path, line, "byte 0x%02x is not valid UTF-8; save the file as UTF-8",
                     (unsigned char)*bad);
}

char *file_read_text(const char *path, size_t most_mib, GError **error)
{
    g_autoptr(GString) text = bytes_read(path, most_mib, error);
    if (!text || !convert_to_utf8(path, text, error))
        return NULL;
    unify_lines(text);
    if (!check_is_text(path, text, error))
        return NULL;
    remove_fence(text);
    return g_string_free(g_steal_pointer(&text), FALSE);
}
