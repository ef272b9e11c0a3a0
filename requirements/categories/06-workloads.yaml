category: Services and notebooks
kind: functional
summary: >-
  Not all GPU work is a batch job. Work that never ends, and work with a person at the keyboard,
  share the same GPUs.
requirements:
  - number: WRK-01
    title: Long-running services
    keyword: MUST
    requirement: The service MUST run work that has no end time under the same quotas as batch jobs.
    meaning: A model server counts against its team like any other job, for as long as it runs.
    rationale: Serving and training on separate GPUs leaves both sets partly idle.
    acceptance: >-
      Team A is limited to 4 GPUs. It starts a 2-GPU model server with no time limit, and then four
      1-GPU batch jobs. The server stays up, and 2 of the jobs run at a time.

  - number: WRK-02
    title: Interactive sessions
    keyword: MUST
    requirement: The service MUST run interactive sessions under the same quotas as batch jobs.
    meaning: >-
      A notebook or a shell gets its GPU the same way as any job, and its user can type into it.
    rationale: >-
      Much GPU work begins in a notebook. If the service has no place for it, people go around the
      service.
    acceptance: >-
      Open a 1-GPU shell or notebook, type a command and read its answer. The team's use rises by 1,
      and falls by 1 when the session closes.

  - number: WRK-03
    title: No borrowing unasked
    keyword: SHOULD
    requirement: >-
      The service SHOULD keep services and interactive sessions off preemptible GPUs unless their
      user or the policy allows it.
    meaning: Work that can't resume by itself waits for its team's own GPUs by default.
    rationale: >-
      A preempted notebook loses everything in memory, and a preempted server drops its users.
    acceptance: >-
      Team A uses all 4 GPUs that it owns, and 4 others are idle. A user of A asks for a 1-GPU
      notebook with default settings. It waits, and starts when one of A's own GPUs is free.

  - number: WRK-04
    title: Updates at full quota
    keyword: SHOULD
    requirement: >-
      The service SHOULD let a replicated service be updated with no loss of replicas while its
      team's guarantee is full and another GPU is idle.
    meaning: >-
      The new replica borrows a GPU for a moment, and takes over the guarantee of the one it
      replaces.
    rationale: Teams would otherwise have to keep a GPU empty only for updates.
    acceptance: >-
      Team A owns 4 of 8 GPUs and serves with 4 replicas of 1 GPU. Update them one at a time. At
      least 4 run throughout, and afterwards no job of team B can preempt them.
    applies_to: [kubernetes]
