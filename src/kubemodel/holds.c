/* From the decision to place a pod until its claims are bound. We only start that off, by naming a
 * node on the claim or a claim on the volume; the provisioner and the volume controller finish. */
#include "kubemodel/volumes.h"

#include <string.h>

void volumes_set_aside(Mirror *mirror, const Resident *resident)
{
    const KubeNode *node = mirror_host(mirror, resident->node)->node;
    if (node)
        volumes_plan(mirror, resident->pod, node, &mirror->holds);
}

void volumes_let_go(Mirror *mirror, const KubePod *pod)
{
    for (guint i = mirror->holds ? mirror->holds->len : 0; i--;)
        if (strcmp(g_array_index(mirror->holds, Hold, i).pod_uid, pod->uid) == 0)
            g_array_remove_index(mirror->holds, i);
    if (mirror->holds && !mirror->holds->len)
        g_clear_pointer(&mirror->holds, g_array_unref);
}

/* A provisioner asks for another node by removing the one that we named. */
void volumes_replace_claim(Mirror *mirror, const char *key, const Claim *old, const Claim *claim)
{
    if (!old || (claim && claim->uid == old->uid && (claim->selected_node || !old->selected_node)))
        return;
    EACH_ITEM(Hold, hold, mirror->holds)
        if (strcmp(hold->claim_key, key) == 0)
            hold->refused = true;
}

static const Hold *find_hold(const Mirror *mirror, const char *uid, const char *claim_key)
{
    EACH_ITEM(const Hold, hold, mirror->holds)
        if (hold->claim_key == claim_key && strcmp(hold->pod_uid, uid) == 0)
            return hold;
    return NULL;
}

static bool still_stands(const Mirror *mirror, const Hold *hold, const Claim *claim)
{
    if (!hold || hold->refused)
        return false;
    if (!hold->volume)
        return !claim->selected_node || claim->selected_node == hold->node;
    const Volume *volume = mirror_find(mirror, KUBE_VOLUME, hold->volume);
    return volume &&
           (volume->claim_key ? volume->claim_key == hold->claim_key : volume->is_available);
}

static VolumeState claim_state(const Mirror *mirror, const Resident *resident, const char *key)
{
    const KubeNode *node = mirror_host(mirror, resident->node)->node;
    const Claim *claim = mirror_find(mirror, KUBE_CLAIM, key);
    const Hold *hold = find_hold(mirror, resident->pod->uid, key);
    if (!node || !claim || claim->is_deleted)
        return VOLUMES_LOST;
    if (!claim->is_bound)
        return still_stands(mirror, hold, claim) ? VOLUMES_PENDING : VOLUMES_LOST;
    /* A new volume's watch may be behind its claim's. */
    const Volume *volume = mirror_find(mirror, KUBE_VOLUME, claim->volume);
    if (!volume)
        return hold ? VOLUMES_PENDING : VOLUMES_LOST;
    return volume_reaches(volume, node) ? VOLUMES_READY : VOLUMES_LOST;
}

VolumeState mirror_volume_state(const Mirror *mirror, const char *uid)
{
    const Resident *resident = mirror_find(mirror, KUBE_POD, uid);
    if (!resident || resident->node == NO_ID)
        return VOLUMES_LOST;
    VolumeState worst = VOLUMES_READY;
    EACH_ITEM(const ClaimUse, use, resident->pod->needs->claims) {
        VolumeState state = claim_state(mirror, resident, use->key);
        worst = MAX(worst, state);
    }
    return worst;
}

static void destroy_write(void *item)
{
    VolumeWrite *write = item;
    g_free(write->path);
    json_decref(write->patch);
    g_free(write);
}

static VolumeWrite select_node(const Claim *claim, const char *node)
{
    return (VolumeWrite){
        g_strdup_printf("/api/v1/namespaces/%s/persistentvolumeclaims/%s", claim->namespace,
                        claim->name),
        json_pack("{s:{s:s*,s:{s:s}}}", "metadata", "uid", claim->uid, "annotations",
                  SELECTED_NODE_ANNOTATION, node),
    };
}

static VolumeWrite reserve_volume(const Claim *claim, const Volume *volume)
{
    return (VolumeWrite){
        g_strconcat(kube_kind_path(KUBE_VOLUME), "/", volume->name, NULL),
        json_pack("{s:{s:s*,s:{s:s}},s:{s:{s:s,s:s,s:s,s:s,s:s*}}}", "metadata", "resourceVersion",
                  volume->resource_version, "annotations", "pv.kubernetes.io/bound-by-controller",
                  "yes", "spec", "claimRef", "apiVersion", "v1", "kind", "PersistentVolumeClaim",
                  "namespace", claim->namespace, "name", claim->name, "uid", claim->uid),
    };
}

GPtrArray *mirror_volume_writes(const Mirror *mirror, const char *uid)
{
    GPtrArray *writes = g_ptr_array_new_with_free_func(destroy_write);
    EACH_ITEM(const Hold, hold, mirror->holds) {
        const Claim *claim = mirror_find(mirror, KUBE_CLAIM, hold->claim_key);
        const Volume *volume = mirror_find(mirror, KUBE_VOLUME, hold->volume);
        if (hold != find_hold(mirror, uid, hold->claim_key) || !claim || claim->is_bound ||
            !still_stands(mirror, hold, claim) ||
            (volume ? volume->claim_key : claim->selected_node))
            continue;
        VolumeWrite write = volume ? reserve_volume(claim, volume) : select_node(claim, hold->node);
        g_ptr_array_add(writes, g_memdup2(&write, sizeof write));
    }
    return writes;
}
