category: Namespace and team isolation
kind: functional
summary: Teams share hardware, but not each other's quota, jobs or secrets.
requirements:
  - number: ISO-01
    title: Jobs count against the right team
    keyword: MUST
    requirement: >-
      The service MUST NOT let a user charge a job to a team that the user has no right to use.
    meaning: >-
      The team follows from who submits the job or from where, not from a label that anyone can
      write.
    rationale: Quota means nothing if anyone can spend anyone's.
    acceptance: >-
      A user who belongs only to team A submits a 1-GPU job that names team B. It is refused, held
      or charged to A. B's use stays at 0.

  - number: ISO-02
    title: Namespaces map to teams
    keyword: SHOULD
    requirement: >-
      The service SHOULD let an administrator bind one or more namespaces to a team, so that they
      share its quota.
    meaning: A team keeps its development and production namespaces, and has one quota for both.
    rationale: Clusters are already organised by namespace, and few teams have only one.
    acceptance: >-
      Bind 2 namespaces to a team that is limited to 4 GPUs. Submit three 1-GPU jobs in each, and 4
      run in all. A third namespace can't use that quota.
    applies_to: [kubernetes]

  - number: ISO-03
    title: Other teams' jobs are private
    keyword: SHOULD
    requirement: The service SHOULD be able to hide the details of a team's jobs from other teams.
    meaning: Others may see how much a team uses, but not its job names, commands or output.
    rationale: A job's name or command can reveal a customer or an unannounced product.
    acceptance: >-
      Team A runs a job with a marker in its name, command and output. A user of team B reads every
      view, message and export open to them. The marker appears 0 times.

  - number: ISO-04
    title: Only the right people control a job
    keyword: MUST
    requirement: >-
      The service MUST NOT let a user cancel or change another team's job, unless that user is an
      administrator.
    meaning: People control their own work, and administrators control all of it.
    rationale: Otherwise the shortest way to a GPU is to cancel a neighbour's job.
    acceptance: >-
      A user of team B tries to cancel 1 running job of team A. The attempt is refused and the job
      runs on. An administrator's attempt succeeds.

  - number: ISO-05
    title: No way around the queue
    keyword: MUST
    requirement: >-
      The service MUST give an administrator a way to stop GPU use that bypasses its quotas.
    meaning: >-
      Work that was started behind the service's back is refused, brought under the rules or ended.
    rationale: If skipping the queue works, people who wait their turn are punished for it.
    acceptance: >-
      Turn enforcement on. A user whose team is at its limit starts 1 GPU workload without going
      through the service. Within 5 minutes it has been refused, queued or ended.

  - number: ISO-06
    title: Priority stays inside a team
    keyword: SHOULD
    requirement: >-
      The service SHOULD be able to keep a team's choice of priorities from affecting any other
      team.
    meaning: Marking everything urgent gains a team nothing against its neighbours.
    rationale: When priority counts between teams, every job soon has the highest.
    acceptance: >-
      Teams A and B own nothing, have equal weights and each queue eight 1-GPU jobs for 8 busy GPUs.
      A uses the highest priority and B the lowest. When the GPUs come free, each team gets 4.
