category: Preemption and its impact on users
kind: functional
summary: >-
  Sharing means that some jobs are stopped for others. These requirements keep that rare, orderly
  and cheap.
requirements:
  - number: PRE-01
    title: Urgent work within a team
    keyword: SHOULD
    requirement: >-
      The service SHOULD let a job preempt jobs of lower priority in its own team, and confine that
      right to the team.
    meaning: A team can push its own less important work aside, but nobody else's.
    rationale: An urgent job shouldn't need a colleague to cancel something by hand.
    acceptance: >-
      Teams A and B each fill their 4 GPUs with low-priority jobs. A submits a 2-GPU job of high
      priority. It starts in place of A's jobs, and B loses 0 jobs.

  - number: PRE-02
    title: No needless victims
    keyword: MUST
    requirement: The service MUST preempt a job only when that is needed to start another.
    meaning: Nobody loses work for a job that then can't start, or that had room without it.
    rationale: Each needless preemption wastes GPU time and makes people unwilling to borrow.
    acceptance: >-
      Team A fills 8 GPUs with 1-GPU jobs. Team B submits a 2-GPU job, and exactly 2 jobs are
      preempted. B then submits a job that no machine can hold, and 0 more are.

  - number: PRE-03
    title: Least work lost
    keyword: SHOULD
    requirement: >-
      The service SHOULD choose, among equally eligible victims, those that lose the least unsaved
      GPU time.
    meaning: A job that has just started or just saved goes before one with hours at stake.
    rationale: The price of sharing is the work that has to be done again.
    acceptance: >-
      Two borrowed jobs have equal size and priority. One has run for 60 minutes and saved 1 minute
      ago. The other has run for 20 minutes and never saved. An owner needs the GPUs of one. The
      first is preempted.

  - number: PRE-04
    title: Notice before stopping
    keyword: MUST
    requirement: >-
      The service MUST give a job a configurable period of notice before preemption ends it.
    meaning: The job gets a signal, and time to save its work.
    rationale: With notice a preemption costs minutes. Without it, it can cost days.
    acceptance: >-
      Set the notice to 30 seconds. Preempt a job that needs 20 seconds to save after the signal.
      Its save completes.

  - number: PRE-05
    title: Notice has an end
    keyword: MUST
    requirement: The service MUST end a preempted job that is still running when its notice expires.
    meaning: A job can't keep the GPUs by ignoring the signal.
    rationale: An owner's guarantee can't depend on a borrower's good manners.
    acceptance: >-
      Set the notice to 30 seconds. Preempt a job whose process and child process both ignore the
      signal. Both are gone within 60 seconds of it.

  - number: PRE-06
    title: Minimum run time
    keyword: SHOULD
    requirement: >-
      The service SHOULD let an administrator set a time after each start during which a job is safe
      from preemption.
    meaning: A job that starts gets long enough to do something useful.
    rationale: A job that takes 5 minutes to load gains nothing from a 4-minute turn.
    acceptance: >-
      Set the minimum to 10 minutes. An owner claims a borrower's GPUs 1 minute after the borrower
      starts. The borrower gets notice no earlier than minute 10, and the owner then starts.

  - number: PRE-07
    title: Jobs that are never preempted
    keyword: SHOULD
    requirement: The service SHOULD let work be marked so that no other job preempts it.
    meaning: Some work can't be interrupted, even for a more urgent job of the same team.
    rationale: A live demonstration or a job that can't save has to run to its end.
    acceptance: >-
      Team A runs a marked 4-GPU job and team B fills its own 4 GPUs. Each team submits a 4-GPU job
      of the highest priority. The marked job runs on.

  - number: PRE-08
    title: Preempted jobs come back
    keyword: MUST
    requirement: >-
      The service MUST return a preempted batch job to the queue, without counting the preemption as
      a failure.
    meaning: The job runs again when there is room, and its user does nothing.
    rationale: Nobody borrows overnight if a preemption means a lost night.
    acceptance: >-
      Preempt a batch job that allows 0 retries on failure. End the job that displaced it. The
      preempted job starts again by itself and completes.

  - number: PRE-09
    title: Place in line is kept
    keyword: SHOULD
    requirement: >-
      The service SHOULD keep a preempted job ahead of its team's later jobs of equal priority.
    meaning: Being preempted doesn't send a job to the back of the queue.
    rationale: Otherwise a long job that is preempted often never finishes.
    acceptance: >-
      Team A runs one 8-GPU job and submits a second. Team B preempts the first, and then ends. The
      first job starts again before the second starts.

  - number: PRE-10
    title: Cap on disruption
    keyword: MAY
    requirement: >-
      The service MAY offer a firm cap on how many replicas of one workload are preempted at a time.
    meaning: >-
      A workload keeps some replicas running, even if an owner has to wait for that. Where a cap is
      set, it overrides OWN-02.
    rationale: An organisation might value a live endpoint above an owner's prompt start.
    acceptance: >-
      A workload has 4 borrowed 1-GPU replicas and a cap of 1. An owner claims all 4 GPUs, and there
      is no other victim. At least 3 replicas keep running.

  - number: PRE-11
    title: Preemption settles
    keyword: MUST
    requirement: The service MUST NOT let jobs preempt each other in an endless cycle.
    meaning: When demand stops changing, preemption stops.
    rationale: Jobs that take turns evicting each other use every GPU and finish nothing.
    acceptance: >-
      Two teams own nothing and have equal weights. Each submits one endless 8-GPU job to 8 GPUs.
      With no time slicing configured, there is at most 1 preemption in 30 minutes.
