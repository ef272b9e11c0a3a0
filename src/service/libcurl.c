/* libcurl brings thirty libraries with it, and loading them is half of what starting this program
 * would cost. Commands and supervisors on a server never call it. So it isn't linked: these stand
 * in for the functions that we use, and the first call loads it. */
#define CURL_DISABLE_TYPECHECK /* whose macros have the names that are defined here */
#include <curl/curl.h>
#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt

static void *look_up(const char *name)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (function)
        return function;
    fprintf(stderr, "gpuaas: %s; install libcurl 7.80 or later (libcurl4)\n", dlerror());
    exit(EXIT_FAILURE);
}

static void *remember(void *_Atomic *known, const char *name)
{
    if (!*known)
        *known = look_up(name);
    return *known;
}

#define REAL(name) \
    __extension__({ \
        static void *_Atomic known; \
        (__typeof__(&(name)))remember(&known, #name); \
    })

/* An option's number tells the type of its value. */
#define SET_OPTION(set, handle, option, value) \
    ((option) < CURLOPTTYPE_OBJECTPOINT ? (set)(handle, option, va_arg(value, long)) \
     : (option) >= CURLOPTTYPE_OFF_T && (option) < CURLOPTTYPE_BLOB \
         ? (set)(handle, option, va_arg(value, curl_off_t)) \
         : (set)(handle, option, va_arg(value, void *)))

CURLcode curl_global_init(long flags)
{
    return REAL(curl_global_init)(flags);
}

struct curl_slist *curl_slist_append(struct curl_slist *list, const char *data)
{
    return REAL(curl_slist_append)(list, data);
}

void curl_slist_free_all(struct curl_slist *list)
{
    REAL(curl_slist_free_all)(list);
}

CURL *curl_easy_init(void)
{
    return REAL(curl_easy_init)();
}

void curl_easy_cleanup(CURL *curl)
{
    REAL(curl_easy_cleanup)(curl);
}

CURLcode curl_easy_setopt(CURL *curl, CURLoption option, ...)
{
    __auto_type set = REAL(curl_easy_setopt);
    va_list value;
    va_start(value, option);
    /* NOLINTNEXTLINE(bugprone-branch-clone): curl_off_t is long only on 64 bits */
    CURLcode result = SET_OPTION(set, curl, option, value);
    va_end(value);
    return result;
}

CURLcode curl_easy_getinfo(CURL *curl, CURLINFO info, ...)
{
    va_list place;
    va_start(place, info);
    CURLcode result = REAL(curl_easy_getinfo)(curl, info, va_arg(place, void *));
    va_end(place);
    return result;
}

CURLcode curl_easy_perform(CURL *curl)
{
    return REAL(curl_easy_perform)(curl);
}

const char *curl_easy_strerror(CURLcode result)
{
    return REAL(curl_easy_strerror)(result);
}

CURLM *curl_multi_init(void)
{
    return REAL(curl_multi_init)();
}

CURLMcode curl_multi_cleanup(CURLM *multi_handle)
{
    return REAL(curl_multi_cleanup)(multi_handle);
}

CURLMcode curl_multi_setopt(CURLM *multi_handle, CURLMoption option, ...)
{
    __auto_type set = REAL(curl_multi_setopt);
    va_list value;
    va_start(value, option);
    /* NOLINTNEXTLINE(bugprone-branch-clone): curl_off_t is long only on 64 bits */
    CURLMcode result = SET_OPTION(set, multi_handle, option, value);
    va_end(value);
    return result;
}

CURLMcode curl_multi_add_handle(CURLM *multi_handle, CURL *curl_handle)
{
    return REAL(curl_multi_add_handle)(multi_handle, curl_handle);
}

CURLMcode curl_multi_remove_handle(CURLM *multi_handle, CURL *curl_handle)
{
    return REAL(curl_multi_remove_handle)(multi_handle, curl_handle);
}

CURLMcode curl_multi_perform(CURLM *multi_handle, int *running_handles)
{
    return REAL(curl_multi_perform)(multi_handle, running_handles);
}

CURLMcode curl_multi_poll(CURLM *multi_handle, struct curl_waitfd extra_fds[],
                          unsigned int extra_nfds, int timeout_ms, int *ret)
{
    return REAL(curl_multi_poll)(multi_handle, extra_fds, extra_nfds, timeout_ms, ret);
}

CURLMcode curl_multi_socket_action(CURLM *multi_handle, curl_socket_t s, int ev_bitmask,
                                   int *running_handles)
{
    return REAL(curl_multi_socket_action)(multi_handle, s, ev_bitmask, running_handles);
}

CURLMsg *curl_multi_info_read(CURLM *multi_handle, int *msgs_in_queue)
{
    return REAL(curl_multi_info_read)(multi_handle, msgs_in_queue);
}
