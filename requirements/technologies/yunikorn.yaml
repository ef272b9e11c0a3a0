technology: YuniKorn
version: "1.9.0 + master (2026-08)"
basis: >-
  Model-labelled from the project's docs and source, at the commit and file that each rating cites,
  which can be older than this version. Nothing was run, and its maintainers have not reviewed the
  ratings.
ratings:
  SCH-01:
    status: supported
    note: Applications wait in their queue until resources are released.
    source: apache/yunikorn-site@0f1e0f1f7f:docs/get_started/core_features.md
  SCH-02:
    status: supported
    note: Inherited from Kubernetes. Devices are not overcommitted or shared between containers.
    source: kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  SCH-03:
    status: supported
    note: Pod priority orders applications and queues, adjusted by priority.offset.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/priorities.md
  SCH-04:
    status: partial
    note: >-
      Queues are served by usage relative to their guarantee; there is no separate weight and no
      preemption for fairness.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/sorters.go
  SCH-05:
    status: not-supported
    note: Sorting uses current allocation only; no hit for half-life or decay in core, shim or docs.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/sorters.go
  SCH-06:
    status: supported
    note: >-
      A waiting request automatically reserves a node so smaller pods cannot keep taking it; there
      is no aging.
    source: apache/yunikorn-site@66ef06cc62:docs/get_started/core_features.md
  SCH-07:
    status: partial
    note: >-
      Later applications run when earlier ones do not fit; no run-time backfill (no hit for
      backfill).
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/sorting_policies.md
  SCH-08:
    status: supported
    note: >-
      The task-groups annotation holds room with placeholder pods; the default Soft style drops the
      gang rule on timeout.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/gang_scheduling.md
  SCH-09:
    status: partial
    note: >-
      Pods beyond minMember schedule normally, but preemption works pod by pod and does not protect
      the minimum.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/gang_scheduling.md
  SCH-10:
    status: supported
    note: >-
      nodesortpolicy binpacking packs GPUs once they get a resource weight; running pods are never
      repacked. Packing at placement is all that this asks.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/sorting_policies.md
  PRE-01:
    status: not-supported
    note: >-
      The victim search skips the requester's own queue, so a team would need sub-queues with their
      own guarantees.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/queue.go
  PRE-02:
    status: supported
    note: >-
      Victims are worked out per node and checked against node constraints, one pod at a time rather
      than per gang.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/preemption.go
  PRE-03:
    status: partial
    note: >-
      It prefers low priority and younger pods and spares driver pods; lost work is not measured.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/preemption_utilities.go
  PRE-04:
    status: supported
    note: >-
      Inherited: victims are deleted normally and get their own grace period.
    source: apache/yunikorn-k8shim@23b6b47f98:pkg/client/kubeclient.go
  PRE-05:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is killed when its termination period ends; the submitter
      sets that period.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-06:
    status: not-supported
    note: >-
      preemption.delay slows the requester but gives victims no protected time; no hit for minimum
      run time or cooldown.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  PRE-07:
    status: supported
    note: >-
      preemption.policy disabled shields a whole queue; the per-pod allow-preemption flag is only a
      preference.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  PRE-08:
    status: partial
    note: Pods are deleted and return only if their controller recreates them.
    source: apache/yunikorn-k8shim@23b6b47f98:pkg/client/kubeclient.go
  PRE-10:
    status: not-supported
    note: No hit for disruption budget in core, shim or docs.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/preemption.go
  PRE-11:
    status: supported
    note: Its preemption laws are designed to rule out loops.
    source: apache/yunikorn-site@02d69124f5:docs/user_guide/preemption.md
  OWN-01:
    status: supported
    note: resources.guaranteed on a queue, restored by preemption.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OWN-02:
    status: partial
    note: >-
      A queue below its guarantee preempts from queues above theirs, but only victims of equal or
      lower priority.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/preemption.md
  OWN-03:
    status: supported
    note: Preemption never takes a queue below its guarantee.
    source: apache/yunikorn-site@02d69124f5:docs/user_guide/preemption.md
  OWN-04:
    status: partial
    note: Quota is per resource name, so models need distinct names; it cannot follow node labels.
    source: apache/yunikorn-site@66ef06cc62:docs/design/generic_resource.md
  OWN-05:
    status: supported
    note: resources.max on a queue.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OWN-06:
    status: supported
    note: Queues form a tree under root.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OWN-07:
    status: supported
    note: limits sets maxresources and maxapplications per user or group at any level.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OWN-08:
    status: not-supported
    note: Limits have no time dimension; no hit for GPU hours.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OWN-09:
    status: partial
    note: >-
      Preemption or a node reservation can free one node, but the guarantee is a count and in-quota
      pods can still fragment every node.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/preemption.go
  OWN-10:
    status: not-supported
    note: >-
      Reservations exist only for requests already waiting; searched for advance reservation and
      reservation window.
    source: apache/yunikorn-site@66ef06cc62:docs/get_started/core_features.md
  OWN-11:
    status: partial
    note: >-
      Only inherited taints and selectors; queues cannot own nodes as Kubernetes gets a single
      partition.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  ISO-01:
    status: supported
    note: Placement rules map a namespace, user or group to a queue, guarded by submit ACLs.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/placement_rules.md
  ISO-02:
    status: supported
    note: Placement rules map a namespace, user or group to a queue, guarded by submit ACLs.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/placement_rules.md
  ISO-03:
    status: partial
    note: >-
      Pods stay under RBAC, but the REST API and UI show every queue and have no authentication of
      their own.
    source: apache/yunikorn-core@be3bb48729:pkg/webservice/webservice.go
  ISO-04:
    status: supported
    note: Inherited from Kubernetes. Every change to a workload is authorised by namespace.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  ISO-05:
    status: supported
    note: The admission controller rewrites schedulerName in the namespaces it covers.
    source: apache/yunikorn-k8shim@23b6b47f98:pkg/admission/admission_controller.go
  ISO-06:
    status: supported
    note: priority.policy fence keeps a team's priorities from affecting others.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OPP-01:
    status: supported
    note: All unused guarantee is open to others.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OPP-02:
    status: supported
    note: A queue with no guarantee runs on spare capacity and can be preempted.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/preemption.md
  OPP-03:
    status: supported
    note: The gap between max and guaranteed is the most a queue can borrow.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OPP-04:
    status: not-supported
    note: All unused guarantee is open to others; no hit for lending limit or borrow.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  OPP-05:
    status: not-supported
    note: It tracks requests, never activity; searched for idle GPU, GPU utilisation and DCGM.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/workloads/run_nvidia.md
  OPP-07:
    status: not-supported
    note: >-
      Queues are served by usage relative to their guarantee; there is no separate weight and no
      preemption for fairness.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/sorters.go
  WRK-01:
    status: supported
    note: Service pods run in the same queues as batch work.
    source: apache/yunikorn-site@02d69124f5:docs/user_guide/preemption.md
  WRK-02:
    status: supported
    note: Notebook pods run in the same queues as batch work.
    source: apache/yunikorn-site@02d69124f5:docs/user_guide/preemption.md
  FBK-01:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is Pending, Running, Succeeded or Failed, with its exit code.
    source: kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  FBK-02:
    status: supported
    note: Pod events say when queue quota, user quota or a node constraint is in the way.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/event_system.md
  FBK-03:
    status: not-supported
    note: The REST API lists applications without a rank; searched for queue position.
    source: apache/yunikorn-site@66ef06cc62:docs/api/scheduler.md
  FBK-04:
    status: not-supported
    note: Searched for estimated or expected start and found nothing relevant.
    source: apache/yunikorn-site@66ef06cc62:docs/api/scheduler.md
  FBK-05:
    status: supported
    note: An event names the preempting request, its application and its queue.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/events/ask_events.go
  FBK-09:
    status: not-supported
    note: Only an event stream to build on; no hit for SMTP, e-mail or Slack notification.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/event_system.md
  OBS-01:
    status: partial
    note: A structured event stream exists but lives in memory, so storing it is up to you.
    source: apache/yunikorn-site@66ef06cc62:docs/design/historical_usage_tracking.md
  OBS-02:
    status: not-supported
    note: No hit for tamper, hash chain or Merkle in core, shim or docs.
    source: apache/yunikorn-site@66ef06cc62:docs/design/historical_usage_tracking.md
  OBS-03:
    status: supported
    note: Prometheus metrics for the scheduler and each queue.
    source: apache/yunikorn-site@66ef06cc62:docs/metrics/queue.md
  OBS-04:
    status: partial
    note: >-
      Each finished application logs its used and preempted resource time; there is no store or
      report.
    source: apache/yunikorn-core@be3bb48729:pkg/scheduler/objects/application_summary.go
  OBS-05:
    status: supported
    note: A web UI is deployed with the scheduler.
    source: apache/yunikorn-site@66ef06cc62:docs/get_started/get_started.md
  INV-01:
    status: partial
    note: The REST API lists capacity and allocation per node, with nothing per GPU.
    source: apache/yunikorn-site@66ef06cc62:docs/api/scheduler.md
  INV-02:
    status: supported
    note: Inherited node selectors and affinity on GPU labels are honoured.
    source: apache/yunikorn-k8shim@23b6b47f98:pkg/plugin/predicates/predicate_manager.go
  INV-03:
    status: not-supported
    note: >-
      Nodes are ranked only by how full they are; searched for fallback and found no ordered model
      choice.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/sorting_policies.md
  INV-04:
    status: partial
    note: Only inherited node affinity on a vendor's memory label.
    source: apache/yunikorn-k8shim@23b6b47f98:pkg/plugin/predicates/predicate_manager.go
  INV-05:
    status: supported
    note: Capacity and allocation are tracked for each resource of each node.
    source: apache/yunikorn-site@66ef06cc62:docs/api/scheduler.md
  INV-06:
    status: partial
    note: It relies on NVIDIA time-slicing, whose replicas it counts as whole units.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/workloads/run_nvidia.md
  INV-07:
    status: supported
    note: Existing MIG slices are scheduled as ordinary resources; it does not repartition GPUs.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/workloads/run_nvidia.md
  INV-08:
    status: partial
    note: The shim starts the upstream DRA manager, but DRA is still listed as planned for 1.10.
    source: apache/yunikorn-site@66ef06cc62:src/pages/community/roadmap.md
  INV-09:
    status: partial
    note: Only inherited pod affinity and spread rules; no placement of a gang by rack or block.
    source: apache/yunikorn-k8shim@23b6b47f98:pkg/plugin/predicates/predicate_manager.go
  INV-10:
    status: supported
    note: Any extended resource can be scheduled and limited.
    source: apache/yunikorn-site@66ef06cc62:docs/design/generic_resource.md
  INV-11:
    status: supported
    note: >-
      A GPU that the vendor's device plugin reports as unhealthy is no longer offered. It sees only
      the lower count a device plugin reports; no hit for unhealthy or XID.
    source: >-
      apache/yunikorn-site@66ef06cc62:docs/user_guide/workloads/run_nvidia.md;
      kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  POL-01:
    status: supported
    note: One queues.yaml in a ConfigMap.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  POL-02:
    status: supported
    note: ConfigMap changes apply without a restart.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/service_config.md
  POL-03:
    status: supported
    note: The validate-conf endpoint and an offline checker test a queue file before use.
    source: apache/yunikorn-site@66ef06cc62:docs/api/cluster.md
  POL-04:
    status: not-supported
    note: Only syntax and consistency checks; no hit for what-if, simulator or dry-run.
    source: apache/yunikorn-site@66ef06cc62:docs/api/cluster.md
  POL-05:
    status: partial
    note: >-
      priority.policy fence keeps a team's priorities from affecting others, but there is no list of
      allowed classes.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  POL-06:
    status: partial
    note: >-
      Only the inherited activeDeadlineSeconds; no hit for a queue or application run-time limit.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
  ADO-06:
    status: partial
    note: It needs a Kubernetes cluster, even if that has one node.
    source: apache/yunikorn-site@66ef06cc62:docs/get_started/get_started.md
  ADO-07:
    status: not-supported
    note: One scheduler serves one cluster and partition; searched for multi-cluster and federation.
    source: apache/yunikorn-site@66ef06cc62:docs/user_guide/queue_config.md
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
    status: partial
    note: >-
      One scheduler rebuilds its state after a restart; there is no standby (no leader election in
      the shim).
    source: apache/yunikorn-site@66ef06cc62:docs/design/resilience.md
  TRA-01:
    status: supported
    note: The web UI shows each queue's capacity and use.
    source: apache/yunikorn-site@0f1e0f1f7f:docs/get_started/core_features.md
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
