#include "service/logins.h"

#include <openssl/rand.h>
#include <unistd.h>

#include "service/clock.h"
#include "service/log.h"
#include "service/tls.h"

#define SESSION_PREFIX "gpuaas_"

enum {
    SECRET_BYTES = 24,
    MOST_OF_USER = 16, /* of each kind */
    MOST_IN_ALL = 8192,
};

struct Logins {
    char *path;
    GPtrArray *all;      /* oldest first */
    GHashTable *by_hash; /* the same */
};

static void login_destroy(void *item)
{
    Login *login = item;
    g_free(login->hash);
    g_free(login->user);
    json_decref(login->identity);
    g_free(login);
}

static void insert(Logins *logins, LoginKind kind, const char *hash, const char *user,
                   json_t *identity, Millis expires_at)
{
    Login *login = g_new(Login, 1);
    *login = (Login){kind, g_strdup(hash), g_strdup(user), json_incref(identity), expires_at};
    g_ptr_array_add(logins->all, login);
    g_hash_table_replace(logins->by_hash, login->hash, login);
}

static void drop(Logins *logins, Login *login)
{
    g_hash_table_remove(logins->by_hash, login->hash);
    g_ptr_array_remove(logins->all, login);
}

static bool load(Logins *logins)
{
    g_autoptr(json_t) list = json_load_file(logins->path, 0, NULL);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *hash;
        const char *user;
        json_t *identity;
        json_int_t expires_at;
        if (json_unpack(json_array_get(list, i), "{ss ss so sI}", "sha256", &hash, "user", &user,
                        "identity", &identity, "expires_at_ms", &expires_at) != 0 ||
            !json_is_object(identity))
            return false;
        insert(logins, LOGIN_SESSION, hash, user, identity, expires_at);
    }
    return json_is_array(list);
}

/* An old file must not stay, or a restart would bring back sessions that have been ended. */
static void save(const Logins *logins)
{
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < logins->all->len; i++) {
        const Login *login = logins->all->pdata[i];
        if (login->kind == LOGIN_SESSION)
            json_array_append_new(list,
                                  json_pack("{ss so sO sI}", "sha256", login->hash, "user",
                                            json_text(login->user), "identity", login->identity,
                                            "expires_at_ms", (json_int_t)login->expires_at));
    }
    g_autofree char *text = json_dumps(list, JSON_COMPACT);
    g_autoptr(GError) error = NULL;
    if (g_file_set_contents_full(logins->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                 &error))
        return;
    unlink(logins->path);
    log_line("warning: the dashboard's sessions will not outlive a restart: %s", error->message);
}

Logins *logins_open(const char *path)
{
    Logins *logins = g_new(Logins, 1);
    *logins = (Logins){g_strdup(path), g_ptr_array_new_with_free_func(login_destroy),
                       g_hash_table_new(g_str_hash, g_str_equal)};
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !load(logins))
        log_line("warning: %s is damaged, so the dashboard's users must sign in again", path);
    return logins;
}

void logins_close(Logins *logins)
{
    if (!logins)
        return;
    g_hash_table_unref(logins->by_hash);
    g_ptr_array_unref(logins->all);
    g_free(logins->path);
    g_free(logins);
}

static char *hash_of(const char *secret)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
}

static char *make_secret(LoginKind kind, GError **error)
{
    unsigned char bytes[SECRET_BYTES];
    if (RAND_bytes(bytes, sizeof bytes) != 1) {
        tls_fail(error, ERROR_FAILED, "cannot make a secret");
        return NULL;
    }
    GString *secret = g_string_new(kind == LOGIN_SESSION ? SESSION_PREFIX : "");
    for (size_t i = 0; i < sizeof bytes; i++)
        g_string_append_printf(secret, "%02x", bytes[i]);
    return g_string_free(secret, FALSE);
}

static void make_room(Logins *logins, LoginKind kind, const char *user)
{
    Millis now = clock_now();
    int of_user = 0;
    for (guint i = logins->all->len; i-- > 0;) {
        Login *login = logins->all->pdata[i];
        if (login->expires_at <= now ||
            (login->kind == kind && g_str_equal(login->user, user) && ++of_user >= MOST_OF_USER))
            drop(logins, login);
    }
}

char *logins_add(Logins *logins, LoginKind kind, const char *user, json_t *identity,
                 Millis expires_at, GError **error)
{
    make_room(logins, kind, user);
    if (logins->all->len >= MOST_IN_ALL) {
        error_set(error, ERROR_UNAVAILABLE,
                  "%d sessions are open, which is the most; try again when some have ended",
                  MOST_IN_ALL);
        return NULL;
    }
    char *secret = make_secret(kind, error);
    if (!secret)
        return NULL;
    g_autofree char *hash = hash_of(secret);
    insert(logins, kind, hash, user, identity, expires_at);
    if (kind == LOGIN_SESSION)
        save(logins);
    return secret;
}

bool logins_is_session_token(const char *secret)
{
    return g_str_has_prefix(secret, SESSION_PREFIX);
}

static const Login *find_live(const Logins *logins, const char *hash)
{
    const Login *login = g_hash_table_lookup(logins->by_hash, hash);
    return login && login->expires_at > clock_now() ? login : NULL;
}

const Login *logins_find(const Logins *logins, LoginKind kind, const char *secret)
{
    g_autofree char *hash = hash_of(secret);
    const Login *login = find_live(logins, hash);
    return login && login->kind == kind ? login : NULL;
}

bool logins_is_live(const Logins *logins, const char *hash)
{
    return find_live(logins, hash) != NULL;
}

/* Returns whether it was an open session. */
static bool end(Logins *logins, Login *login)
{
    bool was_open = login->kind == LOGIN_SESSION && login->expires_at > clock_now();
    drop(logins, login);
    return was_open;
}

int logins_end(Logins *logins, const char *hash)
{
    Login *login = g_hash_table_lookup(logins->by_hash, hash);
    int count = login && end(logins, login);
    if (count)
        save(logins);
    return count;
}

int logins_end_user(Logins *logins, const char *user)
{
    int count = 0;
    for (guint i = logins->all->len; i-- > 0;) {
        Login *login = logins->all->pdata[i];
        if (g_str_equal(login->user, user))
            count += end(logins, login);
    }
    if (count)
        save(logins);
    return count;
}
