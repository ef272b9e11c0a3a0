category: Reliability
kind: non-functional
summary: Jobs run for days, so they have to outlast the faults of the service that started them.
requirements:
  - number: REL-01
    title: Jobs outlive the service
    keyword: MUST
    requirement: The service MUST leave running jobs running when its scheduler crashes or restarts.
    meaning: An outage delays new starts, and does nothing worse.
    rationale: A week of training can't depend on a week without a restart.
    acceptance: >-
      With 4 jobs running, kill the scheduler and start it again after 2 minutes. All 4 are still
      running, with 0 restarts.

  - number: REL-02
    title: No accepted job is lost
    keyword: MUST
    requirement: The service MUST NOT lose or repeat an accepted job because its scheduler crashed.
    meaning: Once a submission is confirmed, a crash neither forgets it nor runs it twice.
    rationale: Users can't check every job after every fault.
    acceptance: >-
      Submit 24 short jobs, and kill and restart the scheduler 8 times meanwhile. Each confirmed job
      runs exactly once.

  - number: REL-03
    title: Dead jobs free their GPUs
    keyword: MUST
    requirement: >-
      The service MUST make a job's GPUs available again when the job ends, however it ends.
    meaning: A crash or a kill doesn't leave GPUs marked as busy.
    rationale: Each leaked GPU shrinks the service until someone notices.
    acceptance: >-
      Run an 8-GPU job with another waiting, and end it in 3 ways in turn: an error, a cancellation
      and a forced kill. Each time the waiting job starts within 60 seconds of its end.

  - number: REL-04
    title: A standby takes over
    keyword: SHOULD
    requirement: >-
      The service SHOULD be able to keep a standby scheduler that takes over by itself when the
      active one is lost.
    meaning: Scheduling goes on without waiting for a repair or a restart.
    rationale: >-
      Where services scale up on demand, an outage of the scheduler reaches their customers.
    acceptance: >-
      Run 2 instances, and stop the active one for good. A job submitted afterwards starts within 3
      minutes, with no action by an administrator.

  - number: REL-05
    title: Backup and restore
    keyword: SHOULD
    requirement: >-
      The service SHOULD let its state be backed up while it runs, and be restored from that copy.
    meaning: A lost disk doesn't take the queue and the history with it.
    rationale: Usage records are needed long after the jobs have ended.
    acceptance: >-
      Take a backup with 10 ended and 5 waiting jobs. Destroy the state and restore it. All 15 jobs
      are there.

  - number: REL-06
    title: A standby with no gap
    keyword: MAY
    requirement: >-
      The service MAY let a standby scheduler take over with no pause in scheduling and no loss of
      history.
    meaning: Users can't tell that the scheduler has failed.
    rationale: Some services can't wait even the seconds that a takeover usually needs.
    acceptance: >-
      Run 2 instances, and submit 1 job a second. Kill the active instance. No job takes over 2
      seconds longer to start than before, and every earlier job is still listed.
