#include "kubemodel/amounts.h"

#include <string.h>

#include "kubemodel/scalar.h"

static void clear_amount(void *item)
{
    intern_release(((Amount *)item)->resource);
}

static Amount *find(const GArray *amounts, const char *resource)
{
    EACH_ITEM(Amount, each, amounts)
        if (each->resource == resource || strcmp(each->resource, resource) == 0)
            return each;
    return NULL;
}

int64_t amounts_get(const GArray *amounts, const char *resource)
{
    const Amount *found = find(amounts, resource);
    return found ? found->amount : 0;
}

void amounts_set(GArray **amounts, const char *resource, int64_t amount)
{
    Amount *found = find(*amounts, resource);
    if (found) {
        found->amount = amount;
        return;
    }
    Amount added = {intern(resource), amount};
    LIST_ADD(*amounts, added, clear_amount);
}

const char *amounts_read(GArray **amounts, const json_t *map)
{
    const char *malformed = NULL;
    const char *resource;
    const json_t *quantity;
    json_object_foreach((json_t *)map, resource, quantity) {
        int64_t scale = strcmp(resource, "cpu") == 0 ? MILLI : 1;
        int64_t amount;
        if (kube_quantity_parse(json_string_value(quantity), scale, &amount))
            amounts_set(amounts, resource, amount);
        else
            malformed = resource;
    }
    return malformed;
}

void amounts_add(GArray **amounts, const GArray *more)
{
    EACH_ITEM(const Amount, each, more) {
        int64_t sum = amounts_get(*amounts, each->resource) + each->amount;
        amounts_set(amounts, each->resource, MIN(sum, UNLIMITED));
    }
}

void amounts_raise(GArray **amounts, const GArray *least)
{
    EACH_ITEM(const Amount, each, least)
        if (amounts_get(*amounts, each->resource) < each->amount)
            amounts_set(amounts, each->resource, each->amount);
}

static int compare_resources(const void *a, const void *b)
{
    return strcmp(((const Amount *)a)->resource, ((const Amount *)b)->resource);
}

void amounts_sort(GArray *amounts)
{
    if (amounts)
        g_array_sort(amounts, compare_resources);
}
