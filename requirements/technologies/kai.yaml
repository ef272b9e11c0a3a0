technology: KAI
version: "v0.17.0 + main (2026-08)"
basis: >-
  Model-labelled from the project's docs and source, at the commit and file that each rating cites,
  which can be older than this version. Nothing was run, and its maintainers have not reviewed the
  ratings.
ratings:
  SCH-01:
    status: supported
    note: A PodGroup that does not fit waits, with a condition that says why.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/apis/scheduling/v2alpha2/podgroup_types.go
  SCH-02:
    status: supported
    note: Inherited from Kubernetes. Devices are not overcommitted or shared between containers.
    source: kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  SCH-03:
    status: supported
    note: >-
      priorityClassName orders work inside a queue and Queue priority orders queues for spare
      capacity.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/priority/README.md
  SCH-04:
    status: supported
    note: overQuotaWeight splits spare capacity at each level of the tree.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/fairness/README.md
  SCH-05:
    status: supported
    note: >-
      usageDBConfig with halfLifePeriod and kValue shifts shares by past use; it needs Prometheus.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/time-based-fairshare/README.md
  SCH-06:
    status: partial
    note: >-
      Time-based fair share helps starved queues, but jobs do not age and holding nodes for a large
      job is only a roadmap item.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/time-based-fairshare/README.md
  SCH-07:
    status: partial
    note: Jobs that fit pass blocked ones; reservation with backfill is a long-term roadmap item.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:roadmap.md
  SCH-08:
    status: supported
    note: >-
      PodGroup minMember and nested subGroups, created for known workload kinds by the pod grouper.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/batch/README.md
  SCH-09:
    status: supported
    note: Pods above minMember or minSubGroup start when room allows and can be evicted alone.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/elastic/README.md
  SCH-10:
    status: supported
    note: >-
      Bin packing by default, plus a consolidation action that moves preemptible pods to make room.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/scheduling-deep-dive/README.md
  PRE-01:
    status: supported
    note: The preempt action evicts preemptible work of strictly lower priority in the same queue.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/scheduling-deep-dive/README.md
  PRE-02:
    status: supported
    note: >-
      Victim sets are grown step by step and simulated against real placement before anything is
      evicted.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/developer/action-framework.md
  PRE-03:
    status: partial
    note: >-
      Victims go in reverse job order (low priority, then newest created); lost work is not
      measured.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/actions/utils/job_order_by_queue.go
  PRE-04:
    status: supported
    note: >-
      Inherited: victims are deleted normally and get their own grace period.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/cache/evictor/default_evictor.go
  PRE-05:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is killed when its termination period ends; the submitter
      sets that period.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-06:
    status: supported
    note: preemptMinRuntime and reclaimMinRuntime per queue, inherited down the tree.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/plugins/minruntime.md
  PRE-07:
    status: supported
    note: PodGroup preemptibility or a priority of 100 and up; such work must fit inside quota.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/apis/scheduling/v2alpha2/podgroup_types.go
  PRE-08:
    status: partial
    note: Pods are deleted; the PodGroup waits again only if the owning controller recreates them.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/cache/evictor/default_evictor.go
  PRE-10:
    status: partial
    note: >-
      Only consolidation has a victim cap (16); the scheduler does not read PodDisruptionBudgets.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:cmd/scheduler/app/options/options.go
  PRE-11:
    status: supported
    note: Reclaim takes only from a queue that is above its fair share or its quota.
    source: kai-scheduler/KAI-Scheduler@13e141c866:pkg/scheduler/plugins/proportion/reclaimable/strategies/strategies.go
  OWN-01:
    status: supported
    note: resources.gpu.quota on the Queue, restored by reclaim.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/queues/README.md
  OWN-02:
    status: supported
    note: The reclaim action takes from queues above their fair share or their quota.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/plugins/proportion/reclaimable/strategies/strategies.go
  OWN-03:
    status: supported
    note: >-
      Reclaim spares a queue within its quota, unless in-quota reclaim by queue priority is turned
      on.
    source: kai-scheduler/KAI-Scheduler@13e141c866:pkg/scheduler/plugins/proportion/reclaimable/strategies/strategies.go
  OWN-04:
    status: partial
    note: >-
      A queue has one GPU number; per-model quota means a separate shard and queue for each node
      pool.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/operator/scheduling-shards.md
  OWN-05:
    status: supported
    note: resources.gpu.limit on the Queue.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/queues/README.md
  OWN-06:
    status: supported
    note: parentQueue builds a tree of any depth.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/queues/README.md
  OWN-07:
    status: not-supported
    note: User-level fairness is only on the roadmap; no other hit for per-user or user limit.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:roadmap.md
  OWN-08:
    status: not-supported
    note: Past GPU hours only lower a queue's share and never stop it; searched for GPU hours.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/time-based-fairshare/README.md
  OWN-09:
    status: partial
    note: >-
      Reclaim and consolidation can free a whole node, but quota is a count and non-preemptible pods
      can still fragment every node.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/scheduling-deep-dive/README.md
  OWN-10:
    status: not-supported
    note: >-
      Reservation is a long-term roadmap item; searched for advance reservation and reservation
      window.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:roadmap.md
  OWN-11:
    status: partial
    note: >-
      A shard ties queues to a node pool, but nothing limits who submits to them and pools cannot
      lend to each other.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/operator/scheduling-shards.md
  ISO-01:
    status: not-supported
    note: >-
      The queue comes from a workload label; the Queue type and pod webhooks have no namespace rule,
      so any namespace can use any queue.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/podgrouper/podgrouper/plugins/defaultgrouper/default_grouper.go
  ISO-02:
    status: not-supported
    note: >-
      The queue comes from a workload label; the Queue type and pod webhooks have no namespace rule,
      so any namespace can use any queue.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/podgrouper/podgrouper/plugins/defaultgrouper/default_grouper.go
  ISO-03:
    status: partial
    note: >-
      PodGroups are namespaced under RBAC, but the job-order endpoint is unauthenticated and
      eviction messages name other teams' jobs.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/plugins/reflectjoborder.md
  ISO-04:
    status: supported
    note: Inherited from Kubernetes. Every change to a workload is authorised by namespace.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  ISO-05:
    status: partial
    note: >-
      Pods that name another scheduler skip KAI and its quota; an optional guard blocks
      NVIDIA_VISIBLE_DEVICES overrides.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/admission/webhook/v1alpha2/podhooks/pod_validator.go
  ISO-06:
    status: supported
    note: A workload's priority acts inside its own queue.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/priority/README.md
  OPP-01:
    status: supported
    note: All unused quota is lent.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/apis/scheduling/v2/queue_types.go
  OPP-02:
    status: supported
    note: Preemptible classes such as train run above quota and are reclaimed on demand.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/priority/README.md
  OPP-03:
    status: supported
    note: The gap between limit and quota is the most a queue can borrow.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/queues/README.md
  OPP-04:
    status: not-supported
    note: >-
      All unused quota is lent; the Queue type has no such field and there is no hit for lending
      limit.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/apis/scheduling/v2/queue_types.go
  OPP-05:
    status: not-supported
    note: >-
      Idle in KAI means unallocated; searched for idle GPU, GPU utilisation and DCGM and found no
      activity-based eviction.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:roadmap.md
  OPP-07:
    status: supported
    note: Reclaim takes from a queue that is above its fair share.
    source: kai-scheduler/KAI-Scheduler@13e141c866:pkg/scheduler/plugins/proportion/reclaimable/strategies/strategies.go
  WRK-01:
    status: supported
    note: Inference, training and interactive work share one cluster and its queues.
    source: kai-scheduler/KAI-Scheduler@037e6fadb5:README.md
  WRK-02:
    status: supported
    note: Inference, training and interactive work share one cluster and its queues.
    source: kai-scheduler/KAI-Scheduler@037e6fadb5:README.md
  FBK-01:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is Pending, Running, Succeeded or Failed, with its exit code.
    source: kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  FBK-02:
    status: supported
    note: PodGroup schedulingConditions give a reason with the queue's quota figures.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/apis/scheduling/v2alpha2/podgroup_types.go
  FBK-03:
    status: supported
    note: The opt-in reflectjoborder plugin serves the order at /get-job-order on the scheduler pod.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/plugins/reflectjoborder.md
  FBK-04:
    status: not-supported
    note: Order only; no hit for estimated or expected start.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/plugins/reflectjoborder.md
  FBK-05:
    status: supported
    note: The eviction message names the winning workload and, for reclaim, both queues' figures.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/api/unschedule_info.go
  FBK-09:
    status: not-supported
    note: Only events; no hit for SMTP, e-mail or Slack notification.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:README.md
  OBS-01:
    status: partial
    note: >-
      Scheduling steps become Kubernetes events, which expire; no hit for audit beyond the inherited
      API log.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:README.md
  OBS-02:
    status: not-supported
    note: No hit for tamper, hash chain or Merkle in code or docs.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:README.md
  OBS-03:
    status: supported
    note: Prometheus metrics cover quota, fair share, allocation and evictions.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/metrics/METRICS.md
  OBS-04:
    status: partial
    note: >-
      Queue allocation history is kept in Prometheus for fair share; no per-job ledger or report.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/time-based-fairshare/README.md
  OBS-05:
    status: partial
    note: >-
      Grafana dashboards for queue allocation and fair share are included; there is no UI for jobs.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/metrics/grafana/kai-queues-allocation.json
  INV-01:
    status: partial
    note: >-
      It reads GPU count and memory from node labels for its own use and offers no inventory view.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/api/node_info/node_info.go
  INV-02:
    status: supported
    note: Inherited node selectors on GPU labels, or a node pool per model.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/operator/scheduling-shards.md
  INV-03:
    status: partial
    note: >-
      No ordered model list of its own; its DRA accounting left out FirstAvailable claims, leaving
      only inherited node affinity.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:CHANGELOG.md
  INV-04:
    status: supported
    note: >-
      Inherited DRA CEL selectors on device memory work; the gpu-memory annotation asks for a slice
      of that size.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/plugins/dynamicresources/dynamicresources.go
  INV-05:
    status: supported
    note: CPU and memory are scheduled and counted beside GPUs.
    source: kai-scheduler/KAI-Scheduler@13e141c866:pkg/scheduler/plugins/proportion/reclaimable/strategies/strategies.go
  INV-06:
    status: supported
    note: gpu-fraction or gpu-memory annotations; memory is enforced only with the HAMi add-on.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/gpu-sharing/README.md
  INV-07:
    status: supported
    note: Existing nvidia.com/mig-* slices are scheduled and counted; it does not repartition GPUs.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/api/resource_info/gpu_resource_requirment.go
  INV-08:
    status: supported
    note: >-
      Whole-GPU claims are scheduled and charged to quota; MIG and fractions through DRA are on the
      roadmap.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:CHANGELOG.md
  INV-09:
    status: supported
    note: A Topology object with required or preferred levels per gang or subgroup.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/topology/README.md
  INV-10:
    status: partial
    note: amd.com/gpu counts as a GPU in the same quota number, but sharing and MIG are NVIDIA only.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/scheduler/api/resource_info/resource_requirment.go
  INV-11:
    status: supported
    note: >-
      A GPU that the vendor's device plugin reports as unhealthy is no longer offered. It avoids
      unready nodes and evicts broken gangs; GPU faults are left to the device plugin (no hit for
      unhealthy or XID).
    source: >-
      kai-scheduler/KAI-Scheduler@d5bc503a14:docs/staleness-grace-period/README.md;
      kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  POL-01:
    status: supported
    note: Queue, SchedulingShard and Config are CRDs.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/queues/README.md
  POL-02:
    status: supported
    note: Shares are recomputed from the Queues every cycle; shard settings restart the scheduler.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/fairness/README.md
  POL-03:
    status: partial
    note: >-
      The webhook requires a resources block; comparing child and parent quota is optional and only
      warns.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:pkg/admission/webhook/queuehooks/queue_validator.go
  POL-04:
    status: supported
    note: >-
      Offline tools simulate fair share over time and replay a cluster snapshot; they must be built
      from source.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:cmd/time-based-fairshare-simulator/README.md
  POL-05:
    status: partial
    note: >-
      Anyone may name any class; the harm is bounded since priority acts inside one queue and
      non-preemptible work must fit quota.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/priority/README.md
  POL-06:
    status: partial
    note: >-
      Only the inherited activeDeadlineSeconds; limits per workload and queue are on the 2026
      roadmap.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:roadmap.md
  ADO-01:
    status: supported
    note: It runs beside other schedulers.
    source: kai-scheduler/KAI-Scheduler@037e6fadb5:README.md
  ADO-06:
    status: partial
    note: It needs a Kubernetes cluster, even if that has one node.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:README.md
  ADO-07:
    status: not-supported
    note: A long-term roadmap item and the only hit for multi-cluster or federation.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:roadmap.md
  REL-01:
    status: supported
    note: >-
      Inherited from Kubernetes. A bound pod is run by its node, with no further part for the
      scheduler.
    source: kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  REL-02:
    status: supported
    note: >-
      Inherited from Kubernetes. A workload is stored before it is confirmed, and a pod is scheduled
      only once.
    source: >-
      kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md;
      kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  REL-04:
    status: supported
    note: Leader election for all services, off by default.
    source: kai-scheduler/KAI-Scheduler@d5bc503a14:docs/highavailability/README.md
  USE-02:
    status: supported
    note: Inherited from Kubernetes. Workloads are created, read and deleted through a REST API.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  SEC-01:
    status: supported
    note: Inherited from Kubernetes. The API server authenticates each request.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  SEC-02:
    status: supported
    note: Inherited from Kubernetes. Policy is held in API objects, and each change is authorised.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  SEC-03:
    status: supported
    note: >-
      Inherited from Kubernetes. Pod Security admission limits what a pod can ask for, once it is
      enforced on the namespace.
    source: kubernetes/website@13a8a42d9c:content/en/docs/concepts/security/pod-security-admission.md
  SEC-07:
    status: supported
    note: Inherited from Kubernetes. The API server validates each object before it stores it.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
