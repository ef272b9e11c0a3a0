/* Says what is wrong with the files that a subcommand has read. */
#include "cli/requirements.h"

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
