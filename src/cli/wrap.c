#include "cli/wrap.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/quantity.h"
#include "base/text.h"

enum {
    NARROWEST = 60,
    WITHOUT_TERMINAL = 100,
    WIDEST = 140,
    NARROWEST_TEXT = 20,
};

int wrap_terminal_width(void)
{
    const char *setting = g_getenv("COLUMNS");
    int64_t width = WITHOUT_TERMINAL;
    struct winsize size;
    if (!(setting && quantity_parse_integer(setting, 1, INT_MAX, &width, NULL)) &&
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
        width = size.ws_col;
    return (int)CLAMP(width, NARROWEST, WIDEST);
}

static int letter_width(const char *at)
{
    gunichar letter = g_utf8_get_char(at);
    return g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
}

int wrap_text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += letter_width(text);
    return width;
}

static const char *line_end(const char *text, int width)
{
    const char *space = NULL;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ')
            space = at;
        width -= letter_width(at);
        if (width < 0 && at > text)
            return space ? space : at;
    }
    return text + strlen(text);
}

GStrv wrap_lines(const char *text, int width)
{
    GPtrArray *lines = g_ptr_array_new();
    g_auto(GStrv) paragraphs = g_strsplit(*text ? text : " ", "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        g_autofree char *printable =
            text_printable(g_strstrip(g_strdelimit(*paragraph, "\t", ' ')));
        const char *rest = printable;
        do {
            const char *end = line_end(rest, width);
            g_ptr_array_add(lines, g_strndup(rest, end - rest));
            rest = end + strspn(end, " ");
        } while (*rest);
    }
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

void wrap_pad(GString *out, int column)
{
    const char *newline = memrchr(out->str, '\n', out->len);
    for (int at = wrap_text_width(newline ? newline + 1 : out->str); at < column; at++)
        g_string_append_c(out, ' ');
}

void wrap_add(GString *out, int column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    int room = wrap_terminal_width() - column;
    g_auto(GStrv) lines = wrap_lines(text, MAX(room, NARROWEST_TEXT));
    for (char **line = lines; *line; line++) {
        wrap_pad(out, **line ? column : 0);
        g_string_append_printf(out, "%s\n", *line);
    }
}
