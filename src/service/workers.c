#include "service/workers.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MOST_THREADS = 16
};

struct Workers {
    GThreadPool *pool;
    GAsyncQueue *finished;
    int bell;
    struct event *on_bell;
};

typedef struct {
    void (*work)(void *);
    void (*done)(void *);
    void *context;
} Task;

static void perform(void *item, void *context)
{
    Workers *workers = context;
    Task *task = item;
    task->work(task->context);
    g_async_queue_push(workers->finished, task);
    eventfd_write(workers->bell, 1);
}

static void collect(evutil_socket_t bell, short what G_GNUC_UNUSED, void *context)
{
    Workers *workers = context;
    eventfd_t rings;
    eventfd_read(bell, &rings);
    for (Task *task; (task = g_async_queue_try_pop(workers->finished)); g_free(task))
        task->done(task->context);
}

Workers *workers_create(struct event_base *loop, GError **error)
{
    int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot create an eventfd");
        return NULL;
    }
    Workers *workers = g_new(Workers, 1);
    *workers = (Workers){
        .pool = g_thread_pool_new(perform, workers, MOST_THREADS, FALSE, NULL),
        .finished = g_async_queue_new(),
        .bell = bell,
        .on_bell = event_new(loop, bell, EV_READ | EV_PERSIST, collect, workers),
    };
    event_add(workers->on_bell, NULL);
    return workers;
}

void workers_destroy(Workers *workers)
{
    if (!workers)
        return;
    g_thread_pool_free(workers->pool, FALSE, TRUE);
    collect(workers->bell, EV_READ, workers);
    event_free(workers->on_bell);
    close(workers->bell);
    g_async_queue_unref(workers->finished);
    g_free(workers);
}

void workers_run(Workers *workers, void (*work)(void *), void (*done)(void *), void *context)
{
    Task *task = g_new(Task, 1);
    *task = (Task){work, done, context};
    g_thread_pool_push(workers->pool, task, NULL);
}
