/* Preloaded, it answers each byte on the socket HEAP_GAUGE with the bytes that the process has
 * allocated and not freed, and with how many of those are SQLite's. */
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int line;

/* `otherwise` if the process lacks that function. */
static size_t ask(const char *name, size_t otherwise)
{
    size_t (*function)(void) = NULL;
    void *found = dlsym(RTLD_DEFAULT, name);
    memcpy(&function, &found, sizeof function);
    return function ? function() : otherwise;
}

static void *answer(void *unused)
{
    for (char byte; read(line, &byte, 1) == 1;) {
        struct mallinfo2 heap = mallinfo2();
        dprintf(line, "%zu %zu\n",
                ask("__sanitizer_get_current_allocated_bytes", heap.uordblks + heap.hblkhd),
                ask("sqlite3_memory_used", 0));
    }
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("HEAP_GAUGE");
    if (!number)
        return;
    line = (int)strtol(number, NULL, 10);
    fcntl(line, F_SETFD, FD_CLOEXEC);
    unsetenv("HEAP_GAUGE");
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}
