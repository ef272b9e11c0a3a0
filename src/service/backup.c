#include "service/backup.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/clock.h"

#define SQLITE_MARK "SQLite format 3"

enum {
    PAGE_BYTES = 4096
};

/* The main file comes first: a log that is left without it stops the service from starting. */
static const char *const LEDGER_FILES[] = {STATE_DIR_LEDGER, STATE_DIR_LEDGER "-wal",
                                           STATE_DIR_LEDGER "-shm", STATE_DIR_LEDGER "-journal"};

/* The path of a file that is removed unless it has been renamed. */
typedef char Draft;

static void discard(Draft *draft)
{
    unlink(draft);
    g_free(draft);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, discard)

static bool make_durable(const char *path, GError **error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_durable = (file >= 0 && fsync(file) == 0) ||
                      error_set_errno(error, ERROR_FAILED, "cannot write %s", path);
    if (file >= 0)
        close(file);
    return is_durable;
}

static Draft *create_beside(const char *beside, GError **error)
{
    g_autofree char *path = g_strconcat(beside, ".partial-XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot write %s", beside);
        return NULL;
    }
    close(file);
    return g_steal_pointer(&path);
}

static bool pour(FILE *from, FILE *to)
{
    char bytes[BUFSIZ];
    while (!feof(from) && !ferror(from) && !ferror(to))
        fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, from), to);
    return !ferror(from) && !ferror(to) && fflush(to) == 0;
}

static Draft *copy_beside(const char *from, const char *beside, const Restoration *restoration,
                          LedgerContents *contents, GError **error)
{
    g_autoptr(Draft) draft = create_beside(beside, error);
    if (!draft)
        return NULL;
    if (ledger_copy(from, draft, restoration, contents, error) && make_durable(draft, error))
        return g_steal_pointer(&draft);
    g_prefix_error(error, "cannot write %s from ", beside);
    return NULL;
}

static bool put_in_place(const Draft *draft, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return rename(draft, path) == 0 ? make_durable(folder, error)
                                    : error_set_errno(error, ERROR_FAILED, "cannot write %s", path);
}

static char *find_ledger(const char *state, GError **error)
{
    g_autofree char *path = g_build_filename(state, STATE_DIR_LEDGER, NULL);
    if (access(path, R_OK) == 0)
        return g_steal_pointer(&path);
    error_set_errno(error, ERROR_INPUT,
                    "run this as the service's user, and with its --state: cannot read %s", path);
    return NULL;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool check_destination(const char *state, const char *path, bool replace, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat facts;
    if (is_same_file(folder, state))
        return error_set(error, ERROR_INPUT,
                         "%s is in the state folder; keep a backup somewhere else", path);
    if (lstat(path, &facts) != 0)
        return true;
    if (!S_ISREG(facts.st_mode))
        return error_set(error, ERROR_INPUT,
                         "%s is not a plain file; name one, or - for standard output", path);
    return replace ||
           error_set(error, ERROR_INPUT, "%s exists; name another file, or add --force", path);
}

bool backup_to_file(const char *state, const char *path, bool replace, LedgerContents *contents,
                    GError **error)
{
    g_autofree char *ledger = find_ledger(state, error);
    if (!ledger || !check_destination(state, path, replace, error))
        return false;
    g_autoptr(Draft) draft = copy_beside(ledger, path, NULL, contents, error);
    return draft && put_in_place(draft, path, error);
}

/* The copy is made in the state folder, which in a pod is the only place to write. It has no name
 * by the time that a closed pipe can end the process. */
static FILE *open_nameless_copy(const char *state, LedgerContents *contents, GError **error)
{
    g_autofree char *ledger = find_ledger(state, error);
    g_autofree char *beside = g_build_filename(state, "backup", NULL);
    g_autoptr(Draft) draft = ledger ? copy_beside(ledger, beside, NULL, contents, error) : NULL;
    FILE *copy = draft ? fopen(draft, "rbe") : NULL;
    if (draft && !copy)
        error_set_errno(error, ERROR_FAILED, "cannot read %s", draft);
    return copy;
}

bool backup_to_stream(const char *state, FILE *stream, LedgerContents *contents, GError **error)
{
    FILE *copy = open_nameless_copy(state, contents, error);
    if (!copy)
        return false;
    bool is_sent =
        pour(copy, stream) || error_set_errno(error, ERROR_FAILED, "the backup is not whole");
    fclose(copy);
    return is_sent;
}

/* A job that came after the backup may have left a log. If its id were given out again, that log
 * would be the new job's to read. */
static JobId find_last_used(const char *state)
{
    JobId last = 0;
    for (const char *const *name = (const char *[]){STATE_DIR_LOGS, "runs", NULL}; *name; name++) {
        g_autofree char *path = g_build_filename(state, *name, NULL);
        g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
        for (const char *file; folder && (file = g_dir_read_name(folder));)
            last = MAX(last, g_ascii_strtoll(file, NULL, 10));
    }
    return last;
}

static bool set_aside(const char *state, char **kept, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *name = g_date_time_format(now, "replaced-%F-XXXXXX");
    for (size_t i = 0; i < G_N_ELEMENTS(LEDGER_FILES); i++) {
        g_autofree char *from = g_build_filename(state, LEDGER_FILES[i], NULL);
        if (access(from, F_OK) != 0)
            continue;
        if (!*kept) {
            g_autofree char *folder = g_build_filename(state, name, NULL);
            if (!g_mkdtemp(folder))
                return error_set_errno(error, ERROR_FAILED, "cannot create %s", folder);
            *kept = g_steal_pointer(&folder);
        }
        g_autofree char *to = g_build_filename(*kept, LEDGER_FILES[i], NULL);
        if (rename(from, to) != 0)
            return error_set_errno(error, ERROR_FAILED, "cannot move %s", from);
    }
    return !*kept || make_durable(*kept, error);
}

/* SQLite would read the missing end of the last page as zeros. */
static bool check_source(const char *path, const char *name, GError **error)
{
    struct stat facts;
    char start[sizeof SQLITE_MARK] = "";
    if (access(path, R_OK) != 0 || stat(path, &facts) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot read %s", name);
    if (!S_ISREG(facts.st_mode))
        return error_set(error, ERROR_INPUT, "%s is not a plain file; name the backup", name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_database = read(file, start, sizeof start - 1) > 0 && g_str_equal(start, SQLITE_MARK);
    if (file >= 0)
        close(file);
    if (!is_database)
        return error_set(
            error, ERROR_INPUT,
            "%s is empty, compressed, or not from 'gpuaas backup'; unpack it, or name another",
            name);
    return facts.st_size % PAGE_BYTES == 0 ||
           error_set(error, ERROR_INPUT, "%s has been cut short; use another backup", name);
}

static bool replace_ledger(const StateDir *locked, const char *path, LedgerContents *contents,
                           char **kept, GError **error)
{
    const char *folder = state_dir_path(locked);
    g_autofree char *ledger = state_dir_ledger_path(locked);
    Restoration restoration = {clock_now(), find_last_used(folder)};
    g_autoptr(Draft) draft = copy_beside(path, ledger, &restoration, contents, error);
    return draft && set_aside(folder, kept, error) && put_in_place(draft, ledger, error);
}

bool backup_restore(const char *state, const char *path, LedgerContents *contents, char **kept,
                    GError **error)
{
    StateDir *locked = check_source(path, path, error) ? state_dir_open(state, error) : NULL;
    bool is_restored = locked && replace_ledger(locked, path, contents, kept, error);
    state_dir_close(locked);
    return is_restored;
}

static Draft *receive(const StateDir *locked, FILE *stream, GError **error)
{
    g_autofree char *beside = g_build_filename(state_dir_path(locked), "input", NULL);
    g_autoptr(Draft) draft = create_beside(beside, error);
    if (!draft)
        return NULL;
    FILE *file = fopen(draft, "wbe");
    bool is_whole = (file && pour(stream, file)) ||
                    error_set_errno(error, ERROR_FAILED, "cannot copy the input to %s", draft);
    if (file)
        fclose(file);
    return is_whole && check_source(draft, "the input", error) ? g_steal_pointer(&draft) : NULL;
}

bool backup_restore_stream(const char *state, FILE *stream, LedgerContents *contents, char **kept,
                           GError **error)
{
    StateDir *locked = state_dir_open(state, error);
    g_autoptr(Draft) received = locked ? receive(locked, stream, error) : NULL;
    bool is_restored = received && replace_ledger(locked, received, contents, kept, error);
    state_dir_close(locked);
    return is_restored;
}
