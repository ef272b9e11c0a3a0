technology: Volcano
version: "v1.15.1 + master (2026-08)"
basis: >-
  Model-labelled from the project's docs and source, at the commit and file that each rating cites,
  which can be older than this version. Nothing was run, and its maintainers have not reviewed the
  ratings.
ratings:
  SCH-01:
    status: supported
    note: Pods that do not fit stay pending in their queue.
    source: volcano-sh/volcano@00e8d36ae1:docs/user-guide/how_to_use_capacity_plugin.md
  SCH-02:
    status: supported
    note: Inherited from Kubernetes. Devices are not overcommitted or shared between containers.
    source: kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  SCH-03:
    status: supported
    note: The priority plugin orders jobs and tasks, and Queue priority orders queues.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_configure_priorityclass_for_job.md
  SCH-04:
    status: supported
    note: >-
      The proportion plugin divides the cluster by Queue weight; it cannot run together with the
      capacity plugin.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/proportion/proportion.go
  SCH-05:
    status: not-supported
    note: Shares use current allocation only; no hit for half-life or decay in code or docs.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/proportion/proportion.go
  SCH-06:
    status: supported
    note: The sla plugin holds freed resources for a job once its sla-waiting-time has passed.
    source: volcano-sh/volcano@ed72c7c815:docs/design/sla-plugin.md
  SCH-07:
    status: partial
    note: >-
      The backfill action only places pods with no requests; other jobs pass a blocked one without
      any run-time check.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/actions/backfill/backfill.go
  SCH-08:
    status: supported
    note: The gang plugin enforces PodGroup minMember, with per-task and subgroup minimums.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/gang/gang.go
  SCH-09:
    status: supported
    note: Pods above minAvailable are placed last and evicted first.
    source: volcano-sh/volcano@ed72c7c815:docs/design/elastic-scheduler.md
  SCH-10:
    status: supported
    note: >-
      binpack and resource-strategy-fit pack GPUs at placement; built-in rescheduling looks only at
      CPU and memory. Packing at placement is all that this asks.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_resource_strategy_fit_plugin.md
  PRE-01:
    status: supported
    note: The preempt action works inside a queue; it is not in the default action list.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/actions/preempt/preempt.go
  PRE-02:
    status: supported
    note: >-
      Evictions are tried per node and committed only if the whole gang then fits; gang-aware victim
      choice is alpha.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/actions/reclaim/reclaim.go
  PRE-03:
    status: partial
    note: >-
      Alpha gang eviction weighs room gained against the size of the job broken; lost run time is
      not measured.
    source: volcano-sh/volcano@ed72c7c815:docs/design/gang-aware-eviction-design.md
  PRE-04:
    status: supported
    note: >-
      Inherited: victims get a DisruptionTarget condition and a normal delete with their grace
      period.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/cache/cache.go
  PRE-05:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is killed when its termination period ends; the submitter
      sets that period.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-06:
    status: supported
    note: The cdp plugin shields a pod for its volcano.sh/cooldown-time, which the submitter sets.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/cdp/cdp.go
  PRE-07:
    status: supported
    note: >-
      volcano.sh/preemptable false on a pod or reclaimable false on a queue; the pod flag is not
      tied to quota.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/api/pod_info.go
  PRE-08:
    status: supported
    note: >-
      A Volcano Job can restart on PodEvicted; other kinds depend on their own controller. A Volcano
      Job's restart counts towards maxRetry; a Kubernetes Job can ignore the preemption through a
      pod failure policy.
    source: >-
      volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_job_policy.md;
      volcano-sh/volcano@08812f68c9:pkg/controllers/job/state/running.go;
      kubernetes/website@0d500ee259:content/en/docs/tasks/job/pod-failure-policy.md
  PRE-10:
    status: supported
    note: The pdb plugin drops victims whose eviction would break a PodDisruptionBudget.
    source: volcano-sh/volcano@ed72c7c815:docs/design/pdb-plugin.md
  OWN-01:
    status: supported
    note: deserved can be lent and reclaimed, while guarantee is always held back.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/capacity/capacity.go
  OWN-02:
    status: supported
    note: >-
      The reclaim action takes from reclaimable queues above their deserved share; it is not in the
      default action list.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/actions/reclaim/reclaim.go
  OWN-03:
    status: supported
    note: With the capacity plugin, reclaim leaves a queue its deserved share.
    source: volcano-sh/volcano@00e8d36ae1:docs/user-guide/how_to_use_capacity_plugin.md
  OWN-04:
    status: supported
    note: >-
      The capacity plugin sets quota per resource name or DRA DeviceClass, so each model needs its
      own name or class.
    source: volcano-sh/volcano@ed72c7c815:docs/design/capacity-scheduling.md
  OWN-05:
    status: supported
    note: Queue capability.
    source: volcano-sh/volcano@ed72c7c815:staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
  OWN-06:
    status: supported
    note: Queue parent with enableHierarchy in the capacity plugin.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_capacity_plugin.md
  OWN-07:
    status: not-supported
    note: The Queue type has no user dimension; no hit for per-user or user limit.
    source: volcano-sh/volcano@ed72c7c815:staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
  OWN-08:
    status: not-supported
    note: Quota has no time dimension; no hit for GPU hours.
    source: volcano-sh/volcano@ed72c7c815:staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
  OWN-09:
    status: partial
    note: >-
      Reclaim can clear borrowers off one node, but quota is a count and in-quota pods can still
      fragment every node.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/actions/reclaim/reclaim.go
  OWN-10:
    status: not-supported
    note: >-
      The nearest feature, tdm, only opens nodes to preemptible pods at set hours; searched for
      advance reservation and reservation window.
    source: volcano-sh/volcano@ed72c7c815:docs/design/tdm-plugin.md
  OWN-11:
    status: supported
    note: The nodegroup plugin binds queues to labelled node groups.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_nodegroup_plugin.md
  ISO-01:
    status: not-supported
    note: >-
      A namespace annotation sets a default queue but does not stop a job naming another;
      NamespaceQueue is only a design.
    source: volcano-sh/volcano@ed72c7c815:pkg/webhooks/admission/podgroups/mutate/mutate_podgroup.go
  ISO-02:
    status: partial
    note: >-
      A namespace annotation sets a default queue but does not stop a job naming another;
      NamespaceQueue is only a design.
    source: volcano-sh/volcano@ed72c7c815:pkg/webhooks/admission/podgroups/mutate/mutate_podgroup.go
  ISO-03:
    status: partial
    note: >-
      Jobs are namespaced under RBAC, but Queues are cluster-wide objects with no tenant-scoped
      view.
    source: volcano-sh/volcano@ed72c7c815:docs/design/namespace-queue.md
  ISO-04:
    status: supported
    note: Inherited from Kubernetes. Every change to a workload is authorised by namespace.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  ISO-05:
    status: partial
    note: >-
      A webhook can rewrite schedulerName for configured groups; otherwise pods on another scheduler
      skip queue quota.
    source: volcano-sh/volcano@ed72c7c815:pkg/webhooks/admission/pods/mutate/mutate_pod.go
  OPP-01:
    status: supported
    note: With the capacity plugin, a queue uses other queues' idle resources.
    source: volcano-sh/volcano@00e8d36ae1:docs/user-guide/how_to_use_capacity_plugin.md
  OPP-02:
    status: supported
    note: A queue with no deserved share runs on spare capacity and is always reclaimable.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/capacity/capacity.go
  OPP-03:
    status: supported
    note: The gap between capability and deserved is the most a queue can borrow.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/capacity/capacity.go
  OPP-04:
    status: supported
    note: guarantee is never lent, so only deserved minus guarantee is on offer.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/capacity/capacity.go
  OPP-05:
    status: not-supported
    note: >-
      Usage-based scheduling and oversubscription cover CPU and memory only; searched for idle GPU,
      GPU utilisation and DCGM.
    source: volcano-sh/volcano@ed72c7c815:docs/design/usage-based-scheduling.md
  WRK-01:
    status: supported
    note: A Deployment joins a queue through an annotation.
    source: volcano-sh/volcano@00e8d36ae1:docs/user-guide/how_to_use_capacity_plugin.md
  WRK-02:
    status: supported
    note: A notebook is a pod, and pods join a queue through an annotation.
    source: volcano-sh/volcano@00e8d36ae1:docs/user-guide/how_to_use_capacity_plugin.md
  FBK-01:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is Pending, Running, Succeeded or Failed, with its exit code.
    source: kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  FBK-02:
    status: supported
    note: Pod and PodGroup conditions say which task blocked the gang and why.
    source: volcano-sh/volcano@ed72c7c815:docs/design/scheduling-reason.md
  FBK-03:
    status: not-supported
    note: Queue status holds only counts; searched for queue position.
    source: volcano-sh/volcano@ed72c7c815:staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
  FBK-04:
    status: not-supported
    note: No hit for estimated or expected start.
    source: volcano-sh/volcano@ed72c7c815:staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
  FBK-05:
    status: partial
    note: The event gives only the action, such as preempt or reclaim, not who took the GPUs.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/cache/cache.go
  FBK-09:
    status: not-supported
    note: Only events; no hit for SMTP, e-mail or Slack notification.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_job_policy.md
  OBS-01:
    status: partial
    note: Only events and the inherited Kubernetes API audit; no lasting record of decisions.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/cache/cache.go
  OBS-02:
    status: not-supported
    note: No hit for tamper, hash chain or Merkle in code or docs.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/cache/cache.go
  OBS-03:
    status: supported
    note: Prometheus metrics cover queues, jobs and scheduling latency.
    source: volcano-sh/volcano@ed72c7c815:docs/design/metrics.md
  OBS-04:
    status: partial
    note: Allocation gauges per queue can be summed in Prometheus; no GPU-hour ledger or report.
    source: volcano-sh/volcano@ed72c7c815:docs/design/metrics.md
  OBS-05:
    status: supported
    note: The project's own dashboard, installed separately, shows jobs, queues and pods.
    source: volcano-sh/dashboard@f7088e1b30:README.md
  INV-01:
    status: partial
    note: Per-card type, memory and health are tracked only for nodes on its vGPU plugin.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/api/devices/nvidia/vgpu/device_info.go
  INV-02:
    status: supported
    note: Node selectors, node groups or, for vGPU, the nvidia.com/use-gputype annotation.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/api/devices/nvidia/vgpu/type.go
  INV-03:
    status: supported
    note: The nodegroup plugin's enablePreferredOrder scores groups in listed order, set per queue.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_nodegroup_plugin.md
  INV-04:
    status: supported
    note: >-
      Inherited DRA CEL selectors on device memory work; volcano.sh/vgpu-memory asks for a slice of
      that size.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/plugins/predicates/predicates.go
  INV-05:
    status: supported
    note: CPU and memory are scheduled and counted like any other resource.
    source: volcano-sh/volcano@00e8d36ae1:docs/user-guide/how_to_use_capacity_plugin.md
  INV-06:
    status: supported
    note: The deviceshare plugin with HAMi-core limits memory and cores per pod.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_volcano_vgpu.md
  INV-07:
    status: supported
    note: vgpu-mode mig picks and creates a MIG slice on demand.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_volcano_vgpu.md
  INV-08:
    status: supported
    note: DRA claims are scheduled and the capacity plugin counts them in queue quota.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_dra_quota.md
  INV-09:
    status: supported
    note: HyperNode objects and a job's networkTopology, in hard or soft mode.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_network_topology_aware_scheduling.md
  INV-10:
    status: supported
    note: Any resource name can be scheduled, with device sharing for NVIDIA and Ascend.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_vnpu.md
  INV-11:
    status: supported
    note: >-
      A GPU that the vendor's device plugin reports as unhealthy is no longer offered. GPU-sharing
      mode skips cards its device plugin marks unhealthy; it does no fault detection or draining
      itself.
    source: >-
      volcano-sh/volcano@ed72c7c815:pkg/scheduler/api/devices/nvidia/gpushare/device_info.go;
      kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  POL-01:
    status: supported
    note: Queue CRDs plus a scheduler ConfigMap.
    source: volcano-sh/volcano@ed72c7c815:docs/user-guide/how_to_use_capacity_plugin.md
  POL-02:
    status: supported
    note: Queues are watched and the scheduler config file reloads without a restart.
    source: volcano-sh/volcano@ed72c7c815:pkg/scheduler/scheduler.go
  POL-03:
    status: supported
    note: A webhook checks quantities and that child queues fit within their parent.
    source: volcano-sh/volcano@ed72c7c815:pkg/webhooks/admission/queues/validate/validate_queue.go
  POL-04:
    status: not-supported
    note: >-
      Hits for simulator and dry-run are internal fit checks and a KWOK speed benchmark; none
      previews a policy.
    source: volcano-sh/volcano@ed72c7c815:benchmark/README.md
  POL-05:
    status: partial
    note: >-
      Queues have no list of allowed classes; the inherited ResourceQuota scope covers pods but not
      a PodGroup's own class.
    source: volcano-sh/volcano@ed72c7c815:staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
  POL-06:
    status: partial
    note: >-
      Only the inherited pod activeDeadlineSeconds; Jobs have a runningEstimate but no limit, and
      queues have none.
    source: volcano-sh/volcano@ed72c7c815:staging/src/volcano.sh/apis/pkg/apis/batch/v1alpha1/job.go
  ADO-01:
    status: supported
    note: It schedules the pods that name it as their scheduler.
    source: volcano-sh/volcano@00e8d36ae1:docs/user-guide/how_to_use_capacity_plugin.md
  ADO-06:
    status: partial
    note: It needs a Kubernetes cluster, even if that has one node.
    source: volcano-sh/volcano@ed72c7c815:README.md
  ADO-07:
    status: partial
    note: It needs the separate Volcano Global project on top of Karmada.
    source: volcano-sh/website@0ef50ca743:docs/KeyFeatures/MultiClusterScheduling.md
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
    note: Scheduler replicas elect a leader.
    source: volcano-sh/volcano@ed72c7c815:cmd/scheduler/app/server.go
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
