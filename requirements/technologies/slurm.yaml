technology: Slurm
version: "26.05 + master (2026-08)"
basis: >-
  Model-labelled from the project's docs and source, at the commit and file that each rating cites,
  which can be older than this version. Nothing was run, and its maintainers have not reviewed the
  ratings.
ratings:
  SCH-01:
    status: supported
    note: Jobs stay pending until resources are free.
    source: SchedMD/slurm@02de94d2bd:doc/html/quickstart.shtml
  SCH-02:
    status: supported
    note: Each job is allocated specific GPUs, which other jobs cannot be given.
    source: SchedMD/slurm@01cec7faa1:doc/html/gres.shtml
  SCH-03:
    status: supported
    note: The multifactor plugin sums weighted QOS, partition, age, size and fair-share terms.
    source: SchedMD/slurm@284c3b95f0:doc/html/priority_multifactor.shtml
  SCH-04:
    status: supported
    note: >-
      Fair Tree ranks users by shares against usage; it sets job priority rather than a slice of
      capacity.
    source: SchedMD/slurm@284c3b95f0:doc/html/fair_tree.shtml
  SCH-05:
    status: supported
    note: PriorityDecayHalfLife decays past usage.
    source: SchedMD/slurm@284c3b95f0:doc/man/man5/slurm.conf.5
  SCH-06:
    status: supported
    note: Age and size raise priority, and backfill holds nodes for the jobs at the front.
    source: SchedMD/slurm@284c3b95f0:doc/html/priority_multifactor.shtml
  SCH-07:
    status: supported
    note: sched/backfill uses time limits to start small jobs without delaying higher-priority ones.
    source: SchedMD/slurm@284c3b95f0:doc/html/sched_config.shtml
  SCH-08:
    status: supported
    note: A job gets all its nodes at once (Slurm's own term gang means time-slicing).
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sbatch.1
  SCH-09:
    status: partial
    note: >-
      A node range is settled at start and a job can be shrunk by hand, but it cannot grow or be
      partly preempted.
    source: SchedMD/slurm@284c3b95f0:doc/html/faq.shtml
  SCH-10:
    status: supported
    note: >-
      Best-fit placement and pack_serial_at_end reduce fragments; running jobs are never repacked.
      Packing at placement is all that this asks.
    source: SchedMD/slurm@284c3b95f0:doc/man/man5/slurm.conf.5
  PRE-01:
    status: partial
    note: >-
      Preemption follows QOS or partition, not account; keeping it inside a team takes per-team QOS
      or MCS labels.
    source: SchedMD/slurm@284c3b95f0:doc/html/preempt.shtml
  PRE-02:
    status: supported
    note: It simulates evictions until the job fits, then reorders candidates to evict fewer.
    source: SchedMD/slurm@284c3b95f0:doc/html/preempt.shtml
  PRE-03:
    status: partial
    note: youngest_first prefers the newest jobs; lost GPU time and checkpoints are not weighed.
    source: SchedMD/slurm@284c3b95f0:doc/man/man5/slurm.conf.5
  PRE-04:
    status: supported
    note: GraceTime per QOS or partition signals the job and delays the kill.
    source: SchedMD/slurm@284c3b95f0:doc/html/preempt.shtml
  PRE-05:
    status: supported
    note: SIGKILL follows once GraceTime has passed.
    source: SchedMD/slurm@0a0e371e0a:doc/html/preempt.shtml
  PRE-06:
    status: supported
    note: PreemptExemptTime, globally or per QOS.
    source: SchedMD/slurm@284c3b95f0:doc/html/preempt.shtml
  PRE-07:
    status: supported
    note: A QOS that is in no Preempt list is never preempted.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sacctmgr.1
  PRE-08:
    status: supported
    note: PreemptMode REQUEUE puts batch jobs back in the queue.
    source: SchedMD/slurm@284c3b95f0:doc/html/preempt.shtml
  PRE-10:
    status: not-supported
    note: The preemption options have no cap on victims or rate; no hit for disruption budget.
    source: SchedMD/slurm@284c3b95f0:doc/html/preempt.shtml
  PRE-11:
    status: supported
    note: Preemption goes one way, by partition tier or QOS; equal tiers do not preempt.
    source: SchedMD/slurm@0a0e371e0a:doc/html/preempt.shtml
  OWN-01:
    status: partial
    note: >-
      Limits are ceilings; a floor has to be built from reservations, owned partitions or a capped
      preempting QOS.
    source: SchedMD/slurm@284c3b95f0:doc/html/resource_limits.shtml
  OWN-02:
    status: partial
    note: >-
      An owner QOS or partition can preempt a scavenger one, but jobs must choose that tier at
      submission.
    source: SchedMD/slurm@284c3b95f0:doc/html/preempt.shtml
  OWN-03:
    status: supported
    note: An owner QOS that is in no Preempt list is never preempted; jobs have to choose it.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sacctmgr.1
  OWN-04:
    status: supported
    note: >-
      Limits can name a GPU type, though untyped requests escape them unless a submit plugin blocks
      those.
    source: SchedMD/slurm@284c3b95f0:doc/html/resource_limits.shtml
  OWN-05:
    status: supported
    note: GrpTRES on an account or QOS.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sacctmgr.1
  OWN-06:
    status: supported
    note: Accounts form a tree for shares and limits.
    source: SchedMD/slurm@284c3b95f0:doc/html/fair_tree.shtml
  OWN-07:
    status: supported
    note: MaxTRESPerUser and limits on user associations.
    source: SchedMD/slurm@284c3b95f0:doc/html/resource_limits.shtml
  OWN-08:
    status: supported
    note: GrpTRESMins on gres/gpu, with NoDecay or a reset period.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sacctmgr.1
  OWN-09:
    status: partial
    note: >-
      Whole nodes can be reserved or owned through a partition, but this is set up apart from quota.
    source: SchedMD/slurm@284c3b95f0:doc/html/reservations.shtml
  OWN-10:
    status: supported
    note: Reservations book nodes or GPUs for accounts over a time window.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/scontrol.1
  OWN-11:
    status: supported
    note: A partition with AllowAccounts.
    source: SchedMD/slurm@284c3b95f0:doc/man/man5/slurm.conf.5
  ISO-01:
    status: supported
    note: AccountingStorageEnforce=associations refuses accounts that the user is not in.
    source: SchedMD/slurm@03f9488b66:doc/html/resource_limits.shtml
  ISO-02:
    status: partial
    note: Slurm maps users to accounts; namespaces come in only through the separate slurm-bridge.
    source: SlinkyProject/slurm-bridge@6f700ba44f:docs/admission.md
  ISO-03:
    status: supported
    note: PrivateData hides other users' jobs and usage; it is off by default.
    source: SchedMD/slurm@284c3b95f0:doc/man/man5/slurm.conf.5
  ISO-04:
    status: supported
    note: >-
      Only a job's owner, an operator, an administrator or the account's coordinator can cancel it.
    source: SchedMD/slurm@0022d831f2:doc/man/man1/scancel.1
  ISO-05:
    status: supported
    note: pam_slurm_adopt blocks stray logins and ConstrainDevices hides unallocated GPUs.
    source: SchedMD/slurm@284c3b95f0:doc/html/pam_slurm_adopt.shtml
  OPP-01:
    status: supported
    note: Through a preemptible standby QOS or low-tier partition, which the job has to choose.
    source: SchedMD/slurm@284c3b95f0:doc/html/qos.shtml
  OPP-02:
    status: supported
    note: A preemptible standby QOS or low-tier partition.
    source: SchedMD/slurm@284c3b95f0:doc/html/qos.shtml
  OPP-03:
    status: partial
    note: There is no borrowing as such; a per-account cap on a scavenger QOS comes close.
    source: SchedMD/slurm@284c3b95f0:doc/html/resource_limits.shtml
  OPP-04:
    status: partial
    note: >-
      No lending setting; a standing reservation or private partition keeps nodes from being shared.
    source: SchedMD/slurm@284c3b95f0:doc/html/reservations.shtml
  OPP-05:
    status: not-supported
    note: >-
      gres/gpuutil is recorded per job but nothing acts on it; searched for idle GPU and idle
      reclaim.
    source: SchedMD/slurm@284c3b95f0:doc/html/gres.shtml
  WRK-01:
    status: supported
    note: A service runs as a job in a partition with MaxTime=UNLIMITED.
    source: SchedMD/slurm@05845c43c8:doc/html/overview.shtml
  WRK-02:
    status: supported
    note: salloc and srun give a shell inside an allocation.
    source: SchedMD/slurm@02de94d2bd:doc/html/quickstart.shtml
  FBK-01:
    status: supported
    note: squeue shows waiting and running jobs, and sacct those that have ended.
    source: SchedMD/slurm@02de94d2bd:doc/html/quickstart.shtml
  FBK-02:
    status: supported
    note: squeue shows one reason code per pending job.
    source: SchedMD/slurm@284c3b95f0:doc/html/job_reason_codes.shtml
  FBK-03:
    status: supported
    note: squeue --priority with a sort lists pending jobs in scheduling order.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/squeue.1
  FBK-04:
    status: supported
    note: squeue --start reports the start time planned by backfill.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/squeue.1
  FBK-05:
    status: partial
    note: Users see the state and time; the preempting job is named in the controller's log.
    source: SchedMD/slurm@284c3b95f0:src/interfaces/preempt.c
  FBK-09:
    status: supported
    note: --mail-type sends mail on start, end, failure, requeue and nearing the time limit.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sbatch.1
  OBS-01:
    status: supported
    note: sacctmgr lists policy transactions, jobs stay in the database and AuditRPCs logs callers.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sacctmgr.1
  OBS-02:
    status: not-supported
    note: >-
      Records are plain database rows and logs; no hit for tamper, hash chain or Merkle in the docs.
    source: SchedMD/slurm@284c3b95f0:doc/html/accounting.shtml
  OBS-03:
    status: supported
    note: slurmctld has served OpenMetrics since 25.11.
    source: SchedMD/slurm@284c3b95f0:doc/html/metrics.shtml
  OBS-04:
    status: supported
    note: slurmdbd, sacct and sreport give GPU time by job, user and account.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sreport.1
  OBS-05:
    status: partial
    note: sview is a desktop program; web dashboards come from third parties.
    source: SchedMD/slurm@284c3b95f0:doc/html/overview.shtml
  INV-01:
    status: supported
    note: AutoDetect finds GPUs and their types, shown per node.
    source: SchedMD/slurm@284c3b95f0:doc/html/gres.shtml
  INV-02:
    status: supported
    note: A GPU type in --gpus or --gres, or a node feature in --constraint.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sbatch.1
  INV-03:
    status: partial
    note: --prefer then --constraint gives two steps, not a ranked list.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sbatch.1
  INV-04:
    status: partial
    note: >-
      No GPU memory request; admins must publish it as a node feature or numeric extra constraint.
    source: SchedMD/slurm@284c3b95f0:doc/html/extra_constraints.shtml
  INV-05:
    status: supported
    note: With memory as a consumable resource, CPUs and memory are allocated beside GPUs.
    source: SchedMD/slurm@0a0e371e0a:doc/html/preempt.shtml
  INV-06:
    status: supported
    note: gres/shard and gres/mps share a GPU; shards are not isolated from each other.
    source: SchedMD/slurm@284c3b95f0:doc/html/gres.shtml
  INV-07:
    status: supported
    note: Existing MIG slices are detected and scheduled as GPUs.
    source: SchedMD/slurm@284c3b95f0:doc/html/gres.shtml
  INV-08:
    status: partial
    note: Only through the separate slurm-bridge, for a short list of drivers.
    source: SlinkyProject/slurm-bridge@6f700ba44f:README.md
  INV-09:
    status: supported
    note: The tree and block topology plugins, with --segment for block placement.
    source: SchedMD/slurm@284c3b95f0:doc/html/topology.shtml
  INV-10:
    status: supported
    note: AutoDetect covers NVIDIA, AMD, Intel and AWS devices.
    source: SchedMD/slurm@284c3b95f0:doc/html/gres.shtml
  INV-11:
    status: partial
    note: HealthCheckProgram can drain a whole node, but you supply the GPU test.
    source: SchedMD/slurm@284c3b95f0:doc/man/man5/slurm.conf.5
  POL-01:
    status: partial
    note: >-
      Partitions are in a file, but accounts and QOS live in a database changed by commands or dump
      and load.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sacctmgr.1
  POL-02:
    status: supported
    note: scontrol reconfigure rereads settings without stopping jobs.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/scontrol.1
  POL-03:
    status: partial
    note: >-
      A bad file is refused at reload and the old one kept; slurmctld's manual lists no offline
      check.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/scontrol.1
  POL-04:
    status: partial
    note: sbatch --test-only previews one job's start; simulating a policy needs outside tools.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sbatch.1
  POL-05:
    status: supported
    note: Each association lists the QOS levels its users may request.
    source: SchedMD/slurm@284c3b95f0:doc/man/man1/sacctmgr.1
  POL-06:
    status: supported
    note: MaxTime per partition and MaxWall per QOS or account.
    source: SchedMD/slurm@284c3b95f0:doc/man/man5/slurm.conf.5
  ADO-01:
    status: supported
    note: It can be given a subset of a node's GPUs.
    source: SchedMD/slurm@01cec7faa1:doc/html/gres.shtml
  ADO-06:
    status: supported
    note: >-
      Controller and node daemons can share one host with no Kubernetes; account limits also need
      slurmdbd and a database.
    source: SchedMD/slurm@284c3b95f0:doc/html/quickstart_admin.shtml
  ADO-07:
    status: supported
    note: A federation offers each job to several clusters.
    source: SchedMD/slurm@284c3b95f0:doc/html/federation.shtml
  REL-01:
    status: supported
    note: The controller saves its state and recovers its jobs at a restart.
    source: SchedMD/slurm@003963f5f8:doc/html/quickstart_admin.shtml
  REL-02:
    status: supported
    note: The controller saves its state on each change and recovers it at a restart.
    source: SchedMD/slurm@003963f5f8:doc/html/quickstart_admin.shtml
  REL-04:
    status: supported
    note: Extra SlurmctldHost entries take over from shared state.
    source: SchedMD/slurm@284c3b95f0:doc/html/quickstart_admin.shtml
  TRA-02:
    status: supported
    note: The order of jobs and of victims is documented.
    source: SchedMD/slurm@0a0e371e0a:doc/html/preempt.shtml
  USE-02:
    status: supported
    note: slurmrestd offers a REST API with JSON.
    source: SchedMD/slurm@170e7ebc35:doc/html/rest_quickstart.shtml
  SEC-01:
    status: supported
    note: All communication is authenticated, by MUNGE by default.
    source: SchedMD/slurm@003963f5f8:doc/html/quickstart_admin.shtml
  SEC-02:
    status: supported
    note: Accounts and limits are changed by operators, administrators and coordinators.
    source: SchedMD/slurm@0c9a3f79e2:doc/html/user_permissions.shtml
  SEC-05:
    status: supported
    note: >-
      The tls/s2n plugin encrypts its traffic; plain HTTP on the same ports has to be turned off.
    source: SchedMD/slurm@09cb8e2797:doc/html/tls.shtml
  SEC-06:
    status: supported
    note: ConstrainDevices hides unallocated GPUs.
    source: SchedMD/slurm@284c3b95f0:doc/html/pam_slurm_adopt.shtml
