#include "service/dashboard.h"

#include <string.h>

#define ASSETS "/assets/"
#define PAGE "index.html"
#define PAGE_POLICY \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " \
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

enum {
    STATUS_OK = 200,
    STATUS_NOT_MODIFIED = 304,
};

extern const EmbeddedFile DASHBOARD_FILES[];

static const char *type_of(const EmbeddedFile *file)
{
    static const char *const TYPES[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (g_str_has_suffix(file->name, TYPES[i][0]))
            return TYPES[i][1];
    return "text/plain; charset=utf-8";
}

/* Each is worked out once, since anyone may ask. */
static const char *tag_of(const EmbeddedFile *file)
{
    static GHashTable *tags; /* never freed */
    if (!tags)
        tags = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(tags, file->name)) {
        g_autofree char *hash =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, file->bytes, (gssize)file->size);
        g_hash_table_insert(tags, g_strdup(file->name), g_strdup_printf("\"%.32s\"", hash));
    }
    return g_hash_table_lookup(tags, file->name);
}

const EmbeddedFile *dashboard_find(HttpRequest *request)
{
    const char *path = http_path(request);
    if (!g_str_equal(http_method(request), "GET"))
        return NULL;
    if (g_str_equal(path, "/"))
        return embedded_find(DASHBOARD_FILES, PAGE);
    bool is_asset = g_str_has_prefix(path, ASSETS) && !g_str_equal(path, ASSETS PAGE);
    return is_asset ? embedded_find(DASHBOARD_FILES, path + strlen(ASSETS)) : NULL;
}

void dashboard_send(HttpRequest *request, const EmbeddedFile *file)
{
    const char *held = http_header(request, "If-None-Match");
    bool is_held = held && strstr(held, tag_of(file));
    http_set_header(request, "ETag", tag_of(file));
    http_set_header(request, "Cache-Control", "no-cache");
    http_set_header(request, "Content-Security-Policy", PAGE_POLICY);
    http_set_header(request, "Cross-Origin-Opener-Policy", "same-origin");
    g_autoptr(GBytes) body = g_bytes_new_static(file->bytes, is_held ? 0 : file->size);
    http_reply_bytes(request, is_held ? STATUS_NOT_MODIFIED : STATUS_OK, type_of(file), body);
}
