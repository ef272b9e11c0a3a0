#include "service/notice_signal.h"

#include <signal.h>
#include <string.h>

#include "base/quantity.h"
#include "base/text.h"

/* Each can be caught, and ends a process that doesn't. */
static const char *const NAMES[] = {"TERM", "INT", "HUP", "QUIT", "USR1", "USR2", "ALRM", NULL};
static const int NUMBERS[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
G_STATIC_ASSERT(G_N_ELEMENTS(NAMES) == G_N_ELEMENTS(NUMBERS) + 1);

bool notice_signal_parse(const char *text, int *signal, GError **error)
{
    g_autofree char *upper = g_ascii_strup(text, -1);
    const char *name = upper + (g_str_has_prefix(upper, "SIG") ? strlen("SIG") : 0);
    int64_t number = 0;
    quantity_parse_integer(text, 1, NSIG, &number, NULL);
    for (size_t i = 0; NAMES[i]; i++) {
        if (g_str_equal(name, NAMES[i]) || number == NUMBERS[i]) {
            *signal = NUMBERS[i];
            return true;
        }
    }
    g_autofree char *suggestion = text_suggest(name, NAMES);
    return error_set(error, ERROR_INPUT, "notice cannot be given by '%.40s'; %s", text, suggestion);
}

const char *notice_signal_name(int signal)
{
    for (size_t i = 0; NAMES[i]; i++)
        if (signal == NUMBERS[i])
            return NAMES[i];
    return NAMES[0];
}
