/* What a pod asks for, in our words: from its own labels and annotations, those of its PodGroup and
 * its owners, and the dialects of other schedulers. */
#pragma once

#include "kube/relatives.h"

typedef struct {
    const char *setting; /* a name under gpuaas.io/, or a SAYS_ of dialects.h */
    const char *value;   /* unchecked text from a user */
    const char *source;  /* where it is written, for messages */
    int rank;            /* the lowest counts, within a pod and within a gang */
} Declaration;

/* Its text is interned. */
typedef struct {
    GArray *all;            /* of Declaration, one for each setting; NULL if there are none */
    const char *gang;       /* unique in the namespace; NULL if it is in none */
    const char *gang_name;  /* to show */
    int64_t gang_total;     /* the pods of all its rounds, if its owner gave the size; else 0 */
    bool outlasts_losses;   /* the rest of its gang go on if it is lost */
    const char *to_suspend; /* the path of an owner that its loss would otherwise fail, or NULL */
    const char *suspension; /* the merge patch for that */
    bool is_partial;        /* something that speaks for it has yet to be read */
} Declared;

/* The ranks of a gang's size that is not given in our words. */
enum {
    RANK_OF_GROUP = 1000,
    RANK_OF_OWNER,
};

Declared declared_read(const KubePod *pod, Relatives *relatives);
void declared_clear(Declared *declared);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Declared, declared_clear)

bool declared_equal(const Declared *a, const Declared *b);

/* NULL if nothing gives that setting. */
const Declaration *declared_find(const Declared *declared, const char *setting);
