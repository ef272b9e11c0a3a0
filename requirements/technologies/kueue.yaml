technology: Kueue
version: "v0.19.2 + main (2026-08)"
basis: >-
  Model-labelled from the project's docs and source, at the commit and file that each rating cites,
  which can be older than this version. Nothing was run, and its maintainers have not reviewed the
  ratings.
ratings:
  SCH-01:
    status: supported
    note: Jobs wait in a queue until they are admitted.
    source: kubernetes-sigs/kueue@0433b7d716:site/content/en/docs/overview/_index.md
  SCH-02:
    status: supported
    note: Inherited from Kubernetes. Devices are not overcommitted or shared between containers.
    source: kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  SCH-03:
    status: supported
    note: Workloads sort by WorkloadPriorityClass or pod priority, then by age.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  SCH-04:
    status: supported
    note: fairSharing.weight divides borrowed capacity by dominant resource share.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/preemption.md
  SCH-05:
    status: partial
    note: >-
      usageHalfLifeTime orders the LocalQueues of one ClusterQueue; shares between ClusterQueues
      ignore history.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/admission_fair_sharing.md
  SCH-06:
    status: partial
    note: >-
      StrictFIFO blocks everything behind the head job; aging needs an outside controller and the
      alpha PriorityBoost gate.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  SCH-07:
    status: partial
    note: BestEffortFIFO lets later jobs pass a blocked one, with no run-time check to protect it.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  SCH-08:
    status: supported
    note: >-
      Whole workloads are admitted at once, with node fit checked under TAS and a waitForPodsReady
      timeout; binding is not atomic.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/all_or_nothing.md
  SCH-09:
    status: partial
    note: >-
      Partial admission and workload slices (both beta) resize some job kinds, but preemption takes
      the whole workload.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/elastic_workload.md
  SCH-10:
    status: supported
    note: >-
      TAS packs with BestFit or LeastFreeCapacity at admission; running pods are never repacked.
      Packing at placement is all that this asks.
    source: kubernetes-sigs/kueue@ff69552e79:keps/2724-topology-aware-scheduling/README.md
  PRE-01:
    status: supported
    note: preemption.withinClusterQueue takes LowerPriority or LowerOrNewerEqualPriority.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  PRE-02:
    status: supported
    note: >-
      It evicts only if the job then fits and hands back spare victims; node fit is checked only on
      TAS flavors.
    source: kubernetes-sigs/kueue@ff69552e79:pkg/scheduler/preemption/preemption.go
  PRE-03:
    status: partial
    note: >-
      Lowest priority, then most recently admitted; real cost signals need the alpha priority-boost
      annotation.
    source: kubernetes-sigs/kueue@ff69552e79:pkg/scheduler/preemption/common/ordering.go
  PRE-04:
    status: supported
    note: >-
      Inherited: pods are deleted normally and get their grace period; checkpoint-aware preemption
      is only a roadmap item.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/tasks/run/plain_pods.md
  PRE-05:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is killed when its termination period ends; the submitter
      sets that period.
    source: kubernetes/website@0a25e21257:content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
  PRE-06:
    status: partial
    note: >-
      Only the experimental priority booster gives a protected window, and only against equal
      priority.
    source: kubernetes-sigs/kueue@ff69552e79:cmd/experimental/kueue-priority-booster/README.md
  PRE-07:
    status: partial
    note: >-
      No per-workload flag; a job is safe only through high priority, Never policies or its queue
      staying within quota.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/preemption.md
  PRE-08:
    status: supported
    note: >-
      An evicted job is suspended and queued again; plain pods are deleted and must be recreated by
      their owner.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/workload.md
  PRE-10:
    status: not-supported
    note: >-
      Victim choice has no budget or rate cap; no hit for disruption budget in code, KEPs or docs.
    source: kubernetes-sigs/kueue@ff69552e79:pkg/scheduler/preemption/preemption.go
  PRE-11:
    status: supported
    note: Preemption needs a lower priority, a queue above its quota, or a strictly fairer outcome.
    source: kubernetes-sigs/kueue@00111d9aad:site/content/en/docs/concepts/preemption.md
  OWN-01:
    status: supported
    note: nominalQuota, recovered from borrowers once reclaimWithinCohort is switched on.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  OWN-02:
    status: supported
    note: preemption.reclaimWithinCohort evicts from queues that are borrowing.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  OWN-03:
    status: supported
    note: Another queue's workloads are candidates only while that queue is above its nominal quota.
    source: kubernetes-sigs/kueue@00111d9aad:site/content/en/docs/concepts/preemption.md
  OWN-04:
    status: supported
    note: Each ResourceFlavor maps to node labels and carries its own quota.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/resource_flavor.md
  OWN-05:
    status: supported
    note: nominalQuota plus borrowingLimit is the ceiling.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  OWN-06:
    status: supported
    note: Cohorts nest through parentName and can hold quota and weights.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cohort.md
  OWN-07:
    status: not-supported
    note: Limits attach to ClusterQueues and Cohorts only; searched for per-user and user limit.
    source: kubernetes-sigs/kueue@ff69552e79:apis/kueue/v1beta2/clusterqueue_types.go
  OWN-08:
    status: not-supported
    note: Budgets are listed as a long-term goal; no hit for GPU hours.
    source: kubernetes-sigs/kueue@ff69552e79:README.md
  OWN-09:
    status: partial
    note: >-
      TAS plus reclaim can clear borrowers off a node, but quota is a count and in-quota pods can
      still fragment every node.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/all_or_nothing.md
  OWN-10:
    status: not-supported
    note: No time-window booking; searched for advance reservation, reservation window and calendar.
    source: kubernetes-sigs/kueue@ff69552e79:apis/kueue/v1beta2/clusterqueue_types.go
  OWN-11:
    status: supported
    note: A ResourceFlavor with node labels and tolerations, listed in just one ClusterQueue.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/resource_flavor.md
  ISO-01:
    status: supported
    note: LocalQueues point at a ClusterQueue whose namespaceSelector decides who may use it.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  ISO-02:
    status: supported
    note: LocalQueues point at a ClusterQueue whose namespaceSelector decides who may use it.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  ISO-03:
    status: supported
    note: >-
      Workloads and LocalQueues are namespaced under RBAC; the KueueViz UI needs its optional
      authentication turned on.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/tasks/manage/rbac.md
  ISO-04:
    status: supported
    note: Inherited from Kubernetes. Every change to a workload is authorised by namespace.
    source: kubernetes/website@0f455192c1:content/en/docs/concepts/security/controlling-access.md
  ISO-05:
    status: supported
    note: manageJobsWithoutQueueName holds unlabelled workloads of enabled kinds; it is opt-in.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/tasks/manage/enforce_job_management/manage_jobs_without_queue_name.md
  OPP-01:
    status: supported
    note: ClusterQueues in a cohort borrow each other's unused quota.
    source: kubernetes-sigs/kueue@00111d9aad:site/content/en/docs/concepts/preemption.md
  OPP-02:
    status: supported
    note: A ClusterQueue with zero nominalQuota runs only on borrowed, reclaimable capacity.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  OPP-03:
    status: supported
    note: borrowingLimit per flavor and resource.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  OPP-04:
    status: supported
    note: lendingLimit per flavor and resource.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  OPP-05:
    status: not-supported
    note: Quota follows requests, never activity; searched for idle GPU, GPU utilisation and DCGM.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/tasks/manage/observability/monitor_resource_usage.md
  OPP-07:
    status: supported
    note: Fair sharing preempts until a queue has its weighted share of what can be borrowed.
    source: kubernetes-sigs/kueue@00111d9aad:site/content/en/docs/concepts/preemption.md
  WRK-01:
    status: supported
    note: Each pod of a Deployment is admitted against its queue's quota.
    source: kubernetes-sigs/kueue@0a8a38c488:site/content/en/docs/tasks/run/deployment.md
  WRK-02:
    status: supported
    note: A notebook is a pod, and plain pods are queued once that integration is on.
    source: kubernetes-sigs/kueue@03e2b04cde:site/content/en/docs/tasks/run/plain_pods.md
  FBK-01:
    status: supported
    note: >-
      Inherited from Kubernetes. A pod is Pending, Running, Succeeded or Failed, with its exit code.
    source: kubernetes/website@00aacfad13:content/en/docs/concepts/workloads/pods/pod-lifecycle.md
  FBK-02:
    status: supported
    note: >-
      The QuotaReserved condition gives reasons such as WaitingForQuota and TopologyPlacementFailed.
    source: kubernetes-sigs/kueue@ff69552e79:apis/kueue/v1beta2/workload_types.go
  FBK-03:
    status: supported
    note: The visibility API returns positionInClusterQueue and positionInLocalQueue.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/tasks/manage/monitor_pending_workloads/pending_workloads_on_demand.md
  FBK-04:
    status: not-supported
    note: Position only; no hit for estimated or expected start.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/tasks/manage/monitor_pending_workloads/pending_workloads_on_demand.md
  FBK-05:
    status: supported
    note: A Preempted condition names the preemptor, both queue paths and one of four reasons.
    source: kubernetes-sigs/kueue@ff69552e79:pkg/scheduler/preemption/preemption.go
  FBK-09:
    status: not-supported
    note: Only events and conditions; no hit for SMTP, e-mail or Slack notification.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/workload.md
  OBS-01:
    status: partial
    note: >-
      Only conditions, eviction counts, events and the Kubernetes API audit; no lasting record of
      decisions.
    source: kubernetes-sigs/kueue@ff69552e79:apis/kueue/v1beta2/workload_types.go
  OBS-02:
    status: not-supported
    note: No hit for tamper, hash chain or Merkle in code, KEPs or docs.
    source: kubernetes-sigs/kueue@ff69552e79:apis/kueue/v1beta2/workload_types.go
  OBS-03:
    status: supported
    note: Prometheus metrics cover queues, cohorts, waits and evictions.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/reference/metrics.md
  OBS-04:
    status: partial
    note: >-
      Usage gauges per queue and flavor can be summed in Prometheus; no GPU-hour ledger or report.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/reference/metrics.md
  OBS-05:
    status: supported
    note: KueueViz ships in the Helm chart.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/tasks/manage/enable_kueueviz.md
  INV-01:
    status: partial
    note: >-
      TAS tracks node capacity internally, but there is no device list and quotas are entered by
      hand.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/topology_aware_scheduling.md
  INV-02:
    status: supported
    note: A pod's node selector is matched against ResourceFlavor labels.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/resource_flavor.md
  INV-03:
    status: supported
    note: >-
      Flavors are tried in listed order under flavorFungibility; the admin sets the order per queue,
      not the job.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  INV-04:
    status: supported
    note: >-
      Inherited DRA CEL selectors on device memory are accepted in claim templates; Kueue has no
      field of its own.
    source: kubernetes-sigs/kueue@ff69552e79:pkg/dra/claims.go
  INV-05:
    status: supported
    note: Placement is left to the Kubernetes scheduler, which checks every request.
    source: kubernetes-sigs/kueue@0433b7d716:site/content/en/docs/overview/_index.md
  INV-06:
    status: partial
    note: It can count shared-device capacity against quota (alpha) but does no sharing itself.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/dynamic_resource_allocation.md
  INV-07:
    status: supported
    note: >-
      MIG slices count as resources or by DRA counters (beta); the vendor's driver makes the slices.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/dynamic_resource_allocation.md
  INV-08:
    status: supported
    note: >-
      deviceClassMappings (beta) charges claim templates to quota; direct claims, firstAvailable and
      TAS are not covered.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/dynamic_resource_allocation.md
  INV-09:
    status: supported
    note: A Topology object plus required or preferred pod-set annotations (beta, on by default).
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/topology_aware_scheduling.md
  INV-10:
    status: supported
    note: coveredResources accepts any resource name.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  INV-11:
    status: supported
    note: >-
      A GPU that the vendor's device plugin reports as unhealthy is no longer offered. TAS replaces
      a failed or tainted node; it does not see the health of a single GPU.
    source: >-
      kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/topology_aware_scheduling.md;
      kubernetes/website@0189ae0f6b:content/en/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins.md
  POL-01:
    status: supported
    note: ClusterQueue, LocalQueue, Cohort and ResourceFlavor are CRDs.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  POL-02:
    status: supported
    note: >-
      Queue objects are watched and apply at once; the manager's own Configuration is read at start.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/cluster_queue.md
  POL-03:
    status: supported
    note: >-
      Webhooks reject inconsistent queues and cohorts, though not quota beyond the real hardware.
    source: kubernetes-sigs/kueue@ff69552e79:pkg/webhooks/clusterqueue_webhook.go
  POL-04:
    status: not-supported
    note: >-
      Hits for simulator and dry-run are internal fit checks, the CLI, the importer and a load
      generator; none previews a policy.
    source: kubernetes-sigs/kueue@ff69552e79:test/performance/scheduler/README.md
  POL-05:
    status: partial
    note: >-
      Queues have no list of allowed classes, so the priority-class label needs an admission policy
      of your own.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/workload_priority_class.md
  POL-06:
    status: partial
    note: >-
      The max-exec-time-seconds label deactivates a job, but the submitter sets it and queues have
      no maximum.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/workload.md
  ADO-01:
    status: supported
    note: A namespace selector confines what it manages.
    source: kubernetes-sigs/kueue@03e2b04cde:site/content/en/docs/tasks/run/plain_pods.md
  ADO-06:
    status: partial
    note: It needs a Kubernetes cluster, even if that has one node.
    source: kubernetes-sigs/kueue@ff69552e79:README.md
  ADO-07:
    status: supported
    note: MultiKueue (beta, on by default) sends jobs to worker clusters.
    source: kubernetes-sigs/kueue@ff69552e79:site/content/en/docs/concepts/multikueue.md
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
  REL-03:
    status: supported
    note: Quota is released as pods complete.
    source: kubernetes-sigs/kueue@0433b7d716:site/content/en/docs/overview/_index.md
  REL-04:
    status: supported
    note: Manager replicas elect a leader.
    source: kubernetes-sigs/kueue@ff69552e79:apis/config/v1beta2/configuration_types.go
  TRA-01:
    status: supported
    note: >-
      Users see their LocalQueue; the quota is on the ClusterQueue, for which a viewer role is
      supplied.
    source: kubernetes-sigs/kueue@26fac5d548:site/content/en/docs/tasks/manage/rbac.md
  TRA-02:
    status: supported
    note: Both preemption algorithms are documented step by step.
    source: kubernetes-sigs/kueue@00111d9aad:site/content/en/docs/concepts/preemption.md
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
    note: Only the batch administrator role can manage queues and priorities.
    source: kubernetes-sigs/kueue@26fac5d548:site/content/en/docs/tasks/manage/rbac.md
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
