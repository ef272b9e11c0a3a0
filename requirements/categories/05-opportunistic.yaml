category: Opportunistic use
kind: functional
summary: >-
  An idle GPU costs as much as a busy one. These requirements put it to work without weakening
  ownership.
requirements:
  - number: OPP-01
    title: Idle GPUs can be borrowed
    keyword: MUST
    requirement: >-
      The service MUST let a team use GPUs that another team owns and leaves idle, with no action by
      the owner.
    meaning: Whatever is idle is open to anyone who needs it.
    rationale: >-
      This is the gain from sharing. Without it, each team might as well keep its own machines.
    acceptance: >-
      Teams A and B own 4 GPUs each, and B is idle. A submits eight 1-GPU jobs, and all 8 run.

  - number: OPP-02
    title: Work that only uses spare GPUs
    keyword: SHOULD
    requirement: >-
      The service SHOULD offer a kind of job that runs only on spare GPUs and yields them to owners.
    meaning: Such a job uses none of its team's guarantee, and accepts being preempted at any time.
    rationale: Sweeps and bulk processing can fill every gap without getting in anyone's way.
    acceptance: >-
      Fill 8 GPUs with such jobs. Teams A and B each submit an ordinary job for the 4 GPUs that they
      own. Both start.

  - number: OPP-03
    title: Limit on borrowing
    keyword: SHOULD
    requirement: >-
      The service SHOULD let an administrator limit how many GPUs a team borrows beyond its
      guarantee.
    meaning: A team can go over its share, but only so far.
    rationale: It bounds how much of a team's work is exposed to preemption.
    acceptance: >-
      Team A owns 4 of 8 GPUs and is allowed to borrow 2. The rest are idle. It submits eight 1-GPU
      jobs, and 6 run.

  - number: OPP-04
    title: Limit on lending
    keyword: SHOULD
    requirement: >-
      The service SHOULD let an administrator limit how much of a team's idle guarantee is lent.
    meaning: A team keeps some GPUs empty, so that it never waits for a borrower to stop.
    rationale: A service that scales up under load can't wait through a notice period.
    acceptance: >-
      Team B owns 4 of 8 GPUs, is idle and lends at most 1. Team A submits eight 1-GPU jobs, and 5
      run. B's 3-GPU job then starts with 0 preemptions.

  - number: OPP-05
    title: Held but unused GPUs
    keyword: SHOULD
    requirement: >-
      The service SHOULD be able to take back GPUs that a job holds but has not used for a set time.
    meaning: >-
      A job that does nothing on its GPUs is warned, and then loses them if the policy says so.
    rationale: A forgotten notebook can hold a GPU for weeks while others wait.
    acceptance: >-
      Set the time to 30 minutes. Run one job at 0% GPU activity and one at 50%, with others
      waiting. Within 40 minutes the first has lost its GPU. The second runs on.

  - number: OPP-06
    title: Borrowed work becomes owned
    keyword: SHOULD
    requirement: >-
      The service SHOULD bring a running borrowed job under its team's guarantee when there is room,
      without restarting it.
    meaning: A job that began on borrowed GPUs becomes safe once its team's earlier work ends.
    rationale: Users shouldn't have to restart a job to make it safe.
    acceptance: >-
      Team A owns 4 of 8 GPUs and runs two 4-GPU jobs. The first ends. Team B then submits 8 jobs of
      1 GPU. A's second job runs on with 0 restarts.

  - number: OPP-07
    title: Borrowing is rebalanced
    keyword: SHOULD
    requirement: >-
      The service SHOULD be able to take borrowed GPUs from a team above its fair share for a team
      below it.
    meaning: Being first doesn't give a team the spare GPUs for ever.
    rationale: With jobs that run for days, a fair order of starting is not enough.
    acceptance: >-
      Teams A and B own nothing and have equal weights. A fills 8 GPUs with endless 1-GPU jobs, then
      B submits 8. With any waiting threshold set to 10 minutes, each has 4 within 15.
