category: User-facing feedback
kind: functional
summary: Nobody should have to ask an administrator what is happening to their job.
requirements:
  - number: FBK-01
    title: State of every job
    keyword: MUST
    requirement: >-
      The service MUST show users whether each of their jobs is waiting, running or ended, and how
      it ended.
    meaning: One place answers the question "what happened to my job?".
    rationale: Every other kind of feedback builds on this.
    acceptance: >-
      Have 4 jobs: one waiting, one running, one that succeeded and one that failed. Their user sees
      the right state for each.

  - number: FBK-02
    title: Why a job waits
    keyword: MUST
    requirement: The service MUST tell the user of a waiting job what keeps it from starting.
    meaning: The answer tells a team's limit from a lack of free GPUs.
    rationale: The remedy depends on the cause, and an unexplained wait becomes a support request.
    acceptance: >-
      Make 2 jobs wait, one for its team's limit and one because every GPU is busy. Their user sees
      a different, correct reason for each within 60 seconds.

  - number: FBK-03
    title: Place in the queue
    keyword: SHOULD
    requirement: The service SHOULD show a waiting job's place in its queue.
    meaning: Users see how many jobs are ahead of theirs.
    rationale: Being second and being two hundredth call for different plans.
    acceptance: >-
      One team queues 3 equal jobs. They are shown as first, second and third, and start in that
      order.

  - number: FBK-04
    title: Expected start
    keyword: SHOULD
    requirement: The service SHOULD tell the user of a waiting job when it is expected to start.
    meaning: The user gets a time, or is told that none can be given.
    rationale: People plan their day around it, or ask for less so as to start sooner.
    acceptance: >-
      All 8 GPUs are held by a job with 60 minutes left of its time limit. Submit one more job. Its
      expected start is shown, and is no more than 65 minutes away.

  - number: FBK-05
    title: Why a job was preempted
    keyword: MUST
    requirement: >-
      The service MUST tell the user of a preempted job that it was preempted, and for whom.
    meaning: The message names the team or the job that took the GPUs.
    rationale: >-
      An unexplained stop looks like a crash, and people search their own code for the fault.
    acceptance: >-
      Team B preempts 1 job of team A. With no help from an administrator, its user can read that it
      was preempted for B or for B's job.

  - number: FBK-06
    title: Told when borrowing
    keyword: SHOULD
    requirement: The service SHOULD tell a user when their running job is on borrowed GPUs.
    meaning: Users know that a job can be preempted before it happens.
    rationale: They can then save more often, or choose to wait for their team's own GPUs.
    acceptance: >-
      Team A owns 4 GPUs and runs two 4-GPU jobs. Its user sees that exactly 1 of them is borrowed,
      and which.

  - number: FBK-07
    title: Impossible jobs are flagged
    keyword: SHOULD
    requirement: >-
      The service SHOULD tell a user when no present hardware or quota could ever run their job.
    meaning: A request that can't be met is not left looking like an ordinary wait.
    rationale: A typing mistake shouldn't cost a weekend in the queue.
    acceptance: >-
      On machines of 8 GPUs, ask for 16 on one machine, and then for a model that is not there.
      Within 60 seconds each job is refused or marked as unable to run, with the cause.

  - number: FBK-08
    title: Output survives preemption
    keyword: SHOULD
    requirement: The service SHOULD keep the output that a job wrote before it was preempted.
    meaning: A new attempt adds to the job's output, and doesn't erase it.
    rationale: The last lines before a stop show whether the job saved its work.
    acceptance: >-
      A job prints 1 line, is preempted, runs again and prints another. Its user can read both
      lines.

  - number: FBK-09
    title: Notifications
    keyword: SHOULD
    requirement: >-
      The service SHOULD be able to send users a message when their job starts or is preempted.
    meaning: The news reaches them by mail or chat, and they don't have to keep looking.
    rationale: A job can start hours after it was submitted.
    acceptance: >-
      Subscribe to 1 job. Let it start, and then preempt it. A message arrives within 60 seconds of
      each event.
