technology: Kubernetes
version: "1.36 + 1.37 development (2026-07)"
basis: >-
  The stock scheduler, with no add-ons. Model-labelled from the project's docs and source, at the
  commit and file that each rating cites, which can be older than this version. Nothing was run, and
  its maintainers have not reviewed the ratings.
ratings:
  SCH-01:
    status: supported
    note: >-
      A pod that fits on no node stays pending until it does; one above a ResourceQuota is refused
      instead.
    source: kubernetes/website@0189ae0f6b:content/en/docs/concepts/scheduling-eviction/kube-scheduler.md
  SCH-02:
    status: supported
    note: Devices are not overcommitted or shared between containers.
    source: kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  SCH-03:
    status: supported
    note: PriorityClass values order the pending pods across the whole cluster.
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  SCH-04:
    status: not-supported
    note: >-
      Contended capacity goes to whoever asks first; no hit for fair share in the scheduling KEPs or
      API types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  SCH-05:
    status: not-supported
    note: >-
      Quota counts only live objects; no hit for half-life or decay in the scheduling KEPs or API
      types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  SCH-06:
    status: not-supported
    note: >-
      No aging or holding of nodes (searched KEPs for aging, starvation); only a pod that has just
      preempted gets a nominated node.
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  SCH-07:
    status: partial
    note: >-
      Lower-priority pods pass a blocked one, but nothing uses run times to protect the blocked
      pod's start.
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  SCH-08:
    status: partial
    note: >-
      PodGroup schedulingPolicy.gang.minCount is alpha in 1.35 and 1.36, with beta aimed at 1.37.
    source: kubernetes/enhancements@64765b4b02:keps/sig-scheduling/4671-gang-scheduling/README.md
  SCH-09:
    status: partial
    note: >-
      minCount is a floor, becomes mutable in 1.37, and disruptionMode can allow single-pod
      eviction; alpha in 1.36.
    source: kubernetes/api@10b39a39bc:scheduling/v1beta1/types.go
  SCH-10:
    status: supported
    note: >-
      MostAllocated scoring can pack GPUs if configured; it never moves running pods or scores
      leftover shapes. Packing at placement is all that this asks.
    source: kubernetes/kube-scheduler@e87dbddd27:config/v1/types_pluginargs.go
  PRE-01:
    status: partial
    note: >-
      Priority preemption works but cannot be confined to a team, so victims may come from any
      namespace.
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-02:
    status: supported
    note: >-
      DefaultPreemption dry-runs each node and evicts only what the pod needs; doing so for a whole
      gang is alpha in 1.36.
    source: kubernetes/kubernetes@006d7620a8:pkg/scheduler/framework/preemption/preemption.go
  PRE-03:
    status: partial
    note: >-
      Latest start time is only the fifth tie-break between nodes; lost GPU time and checkpoints are
      not weighed.
    source: kubernetes/kubernetes@006d7620a8:pkg/scheduler/framework/preemption/preemption.go
  PRE-04:
    status: supported
    note: >-
      Victims get a termination signal and their own terminationGracePeriodSeconds (30 s by
      default).
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-05:
    status: supported
    note: A pod is killed when its termination period ends; the submitter sets that period.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-06:
    status: not-supported
    note: >-
      A pod can be preempted as soon as it is placed; searched KEPs and API types for minimum run
      time and cooldown.
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-07:
    status: partial
    note: >-
      Only a top priority shields a pod; preemptionPolicy Never stops it evicting others, not being
      evicted.
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-08:
    status: supported
    note: >-
      The victim pod is deleted; a Job or Deployment makes a new one, a bare pod is lost. A pod
      failure policy on the Job keeps a preemption from using up a retry.
    source: >-
      kubernetes/api@10b39a39bc:batch/v1/types.go;
      kubernetes/website@0d500ee259:content/en/docs/tasks/job/pod-failure-policy.md
  PRE-10:
    status: partial
    note: PodDisruptionBudgets steer victim choice but are broken when no other victim exists.
    source: kubernetes/website@8d2cb1988e:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-11:
    status: supported
    note: Only pods of strictly lower priority are preempted, so no cycle can form.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  OWN-01:
    status: not-supported
    note: >-
      ResourceQuota is only a ceiling and holds no capacity for the namespace (read the quota page;
      searched KEPs for borrow).
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OWN-02:
    status: not-supported
    note: >-
      Preemption looks only at priority and quota changes never touch running pods; no hit for
      borrow in the KEPs or API types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OWN-03:
    status: not-supported
    note: There is no guarantee, and a pod of higher priority from any namespace can preempt.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  OWN-04:
    status: partial
    note: >-
      A ceiling per DRA DeviceClass or per resource name works; nvidia.com/gpu quota cannot be split
      by node label.
    source: kubernetes/api@10b39a39bc:core/v1/types.go
  OWN-05:
    status: supported
    note: >-
      requests.nvidia.com/gpu in a ResourceQuota; excess pods are refused with 403 rather than
      queued.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OWN-06:
    status: not-supported
    note: Quota covers one namespace; the multi-tenancy page sends readers to add-ons for nesting.
    source: kubernetes/website@0a523ea83b:content/en/docs/concepts/security/multi-tenancy.md
  OWN-07:
    status: not-supported
    note: >-
      Quota scopes have no user dimension; no hit for per-user in the scheduling KEPs or API types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OWN-08:
    status: not-supported
    note: Quota has no time dimension; no hit for GPU hours in the scheduling KEPs or API types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OWN-09:
    status: not-supported
    note: Quota is a count ceiling with no claim on any node (read the quota page and its scopes).
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OWN-10:
    status: not-supported
    note: >-
      No object books capacity for a future window; searched KEPs and API types for advance
      reservation and reservation window.
    source: kubernetes/api@10b39a39bc:scheduling/v1beta1/types.go
  OWN-11:
    status: partial
    note: Taints and node selectors do it, but tying them to a tenant needs extra admission rules.
    source: kubernetes/website@0a523ea83b:content/en/docs/concepts/security/multi-tenancy.md
  ISO-01:
    status: supported
    note: Quota follows the namespace, and RBAC decides who can create pods there.
    source: kubernetes/website@0a523ea83b:content/en/docs/concepts/security/multi-tenancy.md
  ISO-02:
    status: partial
    note: The namespace is the tenant; a team with several namespaces cannot share one quota.
    source: kubernetes/website@0a523ea83b:content/en/docs/concepts/security/multi-tenancy.md
  ISO-03:
    status: supported
    note: Namespaced RBAC Roles keep tenants from reading each other's workloads.
    source: kubernetes/website@0a523ea83b:content/en/docs/concepts/security/multi-tenancy.md
  ISO-04:
    status: supported
    note: Every change to a workload is authorised by namespace.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  ISO-05:
    status: supported
    note: The API server checks quota when a pod is created, whichever scheduler or node it names.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  ISO-06:
    status: not-supported
    note: Priority orders and preempts across the whole cluster.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  OPP-01:
    status: partial
    note: >-
      Quotas that add up to more than the cluster let a team use idle GPUs, but nobody owns them and
      nothing is borrowed.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OPP-02:
    status: partial
    note: >-
      A low PriorityClass with its own scoped quota approximates it; it must be assembled by hand.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OPP-03:
    status: not-supported
    note: There is no borrowing to limit; no hit for borrow in the scheduling KEPs or API types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OPP-04:
    status: not-supported
    note: >-
      There is no lending to limit; no hit for lending limit in the scheduling KEPs or API types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  OPP-05:
    status: not-supported
    note: >-
      GPU activity is left to vendor exporters; no hit for idle GPU or GPU utilisation in the
      scheduling KEPs or API types.
    source: kubernetes/website@0008cd26e2:content/en/docs/concepts/cluster-administration/system-metrics.md
  OPP-07:
    status: not-supported
    note: >-
      Contended capacity goes to whoever asks first; no hit for fair share in the scheduling KEPs or
      API types.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  WRK-01:
    status: supported
    note: A ResourceQuota counts every pod of its namespace.
    source: kubernetes/website@0189ae0f6b:content/en/docs/tasks/administer-cluster/manage-resources/quota-memory-cpu-namespace.md
  WRK-02:
    status: supported
    note: A notebook is a pod, and a ResourceQuota counts every pod of its namespace.
    source: kubernetes/website@0189ae0f6b:content/en/docs/tasks/administer-cluster/manage-resources/quota-memory-cpu-namespace.md
  FBK-01:
    status: supported
    note: A pod is Pending, Running, Succeeded or Failed, with its exit code.
    source: kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  FBK-02:
    status: supported
    note: >-
      The PodScheduled condition gives reason Unschedulable with a message; quota refusals appear at
      creation instead.
    source: kubernetes/api@10b39a39bc:core/v1/types.go
  FBK-03:
    status: not-supported
    note: Pod status has no rank; no hit for queue position in the scheduling KEPs or API types.
    source: kubernetes/api@10b39a39bc:core/v1/types.go
  FBK-04:
    status: not-supported
    note: No hit for estimated or expected start in the scheduling KEPs or API types.
    source: kubernetes/api@10b39a39bc:core/v1/types.go
  FBK-05:
    status: partial
    note: >-
      A short-lived event names the preemptor's UID and node, and the pod with its condition is then
      deleted.
    source: kubernetes/kubernetes@006d7620a8:pkg/scheduler/framework/preemption/preemption.go
  FBK-09:
    status: not-supported
    note: >-
      Only Events; no hit for SMTP, e-mail or Slack notification in the scheduling KEPs or API
      types.
    source: kubernetes/api@10b39a39bc:core/v1/types.go
  OBS-01:
    status: supported
    note: >-
      API server audit records who changed what, to a file or webhook; it holds requests, not the
      scheduler's reasoning.
    source: kubernetes/website@2117925d87:content/en/docs/tasks/debug/debug-cluster/audit.md
  OBS-02:
    status: not-supported
    note: The audit page describes plain JSON lines and a webhook, with no chaining or signing.
    source: kubernetes/website@2117925d87:content/en/docs/tasks/debug/debug-cluster/audit.md
  OBS-03:
    status: supported
    note: >-
      Components serve Prometheus metrics, including per-pod resource requests from the scheduler.
    source: kubernetes/website@0008cd26e2:content/en/docs/concepts/cluster-administration/system-metrics.md
  OBS-04:
    status: partial
    note: >-
      kube_pod_resource_request can be summed over time in Prometheus; there is no ledger or report.
    source: kubernetes/website@0008cd26e2:content/en/docs/concepts/cluster-administration/system-metrics.md
  OBS-05:
    status: partial
    note: General web UIs are separate projects and have no queue or GPU-share view.
    source: kubernetes/dashboard@003ed7a996:README.md
  INV-01:
    status: partial
    note: >-
      Nodes report counts and DRA ResourceSlices list devices, but vendor drivers supply them and
      there is no fleet view.
    source: kubernetes/api@10b39a39bc:resource/v1/types.go
  INV-02:
    status: supported
    note: A DRA DeviceClass or CEL selector, or a node selector on vendor labels, picks the model.
    source: kubernetes/api@10b39a39bc:resource/v1/types.go
  INV-03:
    status: supported
    note: DRA firstAvailable lists alternatives in order (stable in 1.36); it needs a DRA driver.
    source: kubernetes/enhancements@64765b4b02:keps/sig-scheduling/4816-dra-prioritized-list/README.md
  INV-04:
    status: supported
    note: A DRA CEL selector can compare a device's memory capacity with a minimum.
    source: kubernetes/api@10b39a39bc:resource/v1/types.go
  INV-05:
    status: supported
    note: Nodes are filtered by all of a pod's resource requests.
    source: kubernetes/website@0189ae0f6b:content/en/docs/concepts/scheduling-eviction/kube-scheduler.md
  INV-06:
    status: partial
    note: >-
      DRA consumable capacity (beta in 1.36) shares a device, but only where the vendor's driver
      implements it.
    source: kubernetes/enhancements@64765b4b02:keps/sig-scheduling/5075-dra-consumable-capacity/README.md
  INV-07:
    status: supported
    note: >-
      Fixed MIG slices are ordinary resources and DRA partitionable devices (beta in 1.36) allow
      on-demand ones, given the vendor's driver.
    source: kubernetes/enhancements@64765b4b02:keps/sig-scheduling/4815-dra-partitionable-devices/README.md
  INV-08:
    status: supported
    note: Core DRA has been stable since 1.34.
    source: kubernetes/enhancements@64765b4b02:keps/sig-node/4381-dra-structured-parameters/README.md
  INV-09:
    status: partial
    note: Pod affinity works pod by pod; placing a whole PodGroup in one domain is alpha in 1.36.
    source: kubernetes/enhancements@64765b4b02:keps/sig-scheduling/5732-topology-aware-workload-scheduling/README.md
  INV-10:
    status: supported
    note: Device plugins and DRA drivers are vendor-neutral interfaces.
    source: kubernetes/api@10b39a39bc:resource/v1/types.go
  INV-11:
    status: supported
    note: >-
      A GPU that the vendor's device plugin reports as unhealthy is no longer offered. DRA device
      taints (beta in 1.36) block or evict, but a vendor driver or an admin has to detect the fault.
    source: >-
      kubernetes/enhancements@64765b4b02:keps/sig-scheduling/5055-dra-device-taints-and-tolerations/README.md;
      kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  POL-01:
    status: supported
    note: ResourceQuota and PriorityClass are ordinary API objects.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  POL-02:
    status: supported
    note: >-
      Quota and priority objects apply to new pods at once; the scheduler's own config file is
      separate.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  POL-03:
    status: partial
    note: Each object is validated alone; quotas may add up to more than the cluster has.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  POL-04:
    status: partial
    note: >-
      The separate kube-scheduler-simulator shows plugin decisions for test pods, not the effect of
      a quota change over time.
    source: kubernetes-sigs/kube-scheduler-simulator@e61a4fc062:README.md
  POL-05:
    status: supported
    note: A ResourceQuota with a PriorityClass scopeSelector caps each namespace's use of a class.
    source: kubernetes/website@0b32f897b2:content/en/docs/concepts/policy/resource-quotas.md
  POL-06:
    status: partial
    note: activeDeadlineSeconds is set by the submitter; there is no per-team maximum.
    source: kubernetes/api@10b39a39bc:batch/v1/types.go
  ADO-06:
    status: partial
    note: A one-node cluster works but still needs the full control plane.
    source: kubernetes/kube-scheduler@e87dbddd27:config/v1/types.go
  ADO-07:
    status: not-supported
    note: >-
      The scheduler and quota stop at one cluster; the multi-tenancy page defers to separate
      multi-cluster projects.
    source: kubernetes/website@0a523ea83b:content/en/docs/concepts/security/multi-tenancy.md
  REL-01:
    status: supported
    note: A bound pod is run by its node, with no further part for the scheduler.
    source: kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  REL-02:
    status: supported
    note: A workload is stored before it is confirmed, and a pod is scheduled only once.
    source: >-
      kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md;
      kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  REL-04:
    status: supported
    note: Scheduler replicas elect a leader.
    source: kubernetes/kube-scheduler@e87dbddd27:config/v1/types.go
  TRA-01:
    status: supported
    note: A ResourceQuota shows its limit and its use, in the namespace.
    source: kubernetes/website@0189ae0f6b:content/en/docs/tasks/administer-cluster/manage-resources/quota-memory-cpu-namespace.md
  TRA-02:
    status: supported
    note: Queue order and the choice of victims are documented.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  USE-02:
    status: supported
    note: Workloads are created, read and deleted through a REST API.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  SEC-01:
    status: supported
    note: The API server authenticates each request.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  SEC-02:
    status: supported
    note: Policy is held in API objects, and each change is authorised.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  SEC-03:
    status: supported
    note: >-
      Pod Security admission limits what a pod can ask for, once it is enforced on the namespace.
    source: kubernetes/website@13a8a42d9c:content/en/docs/concepts/security/pod-security-admission.md
  SEC-05:
    status: supported
    note: The API is served over TLS.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  SEC-07:
    status: supported
    note: The API server validates each object before it stores it.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
