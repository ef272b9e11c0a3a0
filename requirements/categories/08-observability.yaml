category: Observability, logging and audit
kind: functional
summary: What operators, managers and auditors need to see, now and afterwards.
requirements:
  - number: OBS-01
    title: Audit log
    keyword: MUST
    requirement: >-
      The service MUST keep a lasting record of submissions, starts, preemptions and policy changes,
      with the time and the actor of each.
    meaning: Weeks later, someone can find out who did what, and when.
    rationale: Disputes between teams are settled by the record, not by memory.
    acceptance: >-
      Submit a job, let it start, preempt it and change a quota. Delete the job, restart the service
      and wait 24 hours. All 4 events can be read, each with its time and actor.

  - number: OBS-02
    title: Tampering shows
    keyword: MAY
    requirement: The service MAY make changes to its audit log detectable.
    meaning: An auditor can check that no record was edited, removed or moved.
    rationale: >-
      Where usage is billed or regulated, the log has to be trusted by people who don't trust its
      keeper.
    acceptance: >-
      In 3 copies of a log of 100 records, edit one record, remove one and swap two. The check fails
      for each copy and passes for the original.

  - number: OBS-03
    title: Metrics
    keyword: MUST
    requirement: >-
      The service MUST publish figures on GPU allocation and waiting work in a form that a
      monitoring system can collect.
    meaning: Operators chart the service and alert on it with the tools that they already have.
    rationale: Trouble should reach the operator before it reaches the users.
    acceptance: >-
      Run jobs on 6 GPUs and leave 2 jobs waiting. Within 60 seconds, both numbers can be read from
      the collected metrics.

  - number: OBS-04
    title: Usage reports
    keyword: MUST
    requirement: >-
      The service MUST report the GPU-hours that each team and user consumed in a chosen period.
    meaning: A manager gets last month's use without building a reporting system.
    rationale: Charging, and the decision to buy more GPUs, both rest on it.
    acceptance: >-
      One user runs on 2 GPUs for 30 minutes, and another on 4 for 15. The day's report shows 1
      GPU-hour for each, within 2%, also after a restart of the service.

  - number: OBS-05
    title: Dashboard
    keyword: SHOULD
    requirement: The service SHOULD offer a web page that shows teams, their use and their jobs.
    meaning: Anyone can see how busy the GPUs are without learning a command.
    rationale: Managers and occasional users won't use a terminal.
    acceptance: >-
      Run 3 jobs in 2 teams and leave 1 more waiting. A browser shows all 4, and each team's use,
      within 60 seconds.
