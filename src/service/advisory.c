#include "service/advisory.h"

static void add(GString *text, const char *subject, const char *cause)
{
    if (cause)
        g_string_append_printf(text, "%sthe %s is only advisory: %s", text->len ? "; " : "",
                               subject, cause);
}

char *advisory_describe(Advisory advisory, const Record *job)
{
    GString *text = g_string_new(NULL);
    add(text, "assignment", advisory.gpus);
    if (advisory.cpus != advisory.gpus && (!job || job->cpu_milli))
        add(text, "CPU request", advisory.cpus);
    if (advisory.memory != advisory.gpus && (!job || job->memory_mib))
        add(text, "memory request", advisory.memory);
    return g_string_free(text, text->len == 0);
}
