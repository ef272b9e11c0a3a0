category: Ownership and quota
kind: functional
summary: >-
  What a team can count on, and how far it can go. Teams give up private machines only for a share
  that is as dependable.
requirements:
  - number: OWN-01
    title: Guaranteed share
    keyword: MUST
    requirement: >-
      The service MUST let an administrator guarantee a team a number of GPUs that it can get
      whatever other teams submit.
    meaning: A guarantee is a floor under the team, not only a ceiling over it.
    rationale: A team that paid for GPUs has to be able to plan on them.
    acceptance: >-
      Teams A and B own 4 GPUs each. A submits 20 endless 1-GPU jobs. B then submits four 1-GPU
      jobs. All 4 run while A still has jobs waiting.

  - number: OWN-02
    title: Owners get their GPUs back
    keyword: MUST
    requirement: >-
      The service MUST take lent GPUs back from borrowers of any priority when their owner needs
      them.
    meaning: Lending is automatic in both directions. Nobody has to ask for GPUs to be returned.
    rationale: Owners lend only if it costs them no more than a short, known wait.
    acceptance: >-
      Team A runs ordinary jobs of high priority on all 8 GPUs. Team B, which owns 4, submits a
      4-GPU job of low priority. With 30 seconds of notice, it starts within 90 seconds.

  - number: OWN-03
    title: Owned work is safe
    keyword: MUST
    requirement: >-
      The service MUST NOT preempt a job for another team while the job runs within its own team's
      guarantee.
    meaning: What a team runs on its own GPUs is safe from every other team.
    rationale: A guarantee that an urgent neighbour can override is not one.
    acceptance: >-
      Team A runs a low-priority job on the 4 GPUs that it owns. Team B submits 8 jobs of 1 GPU at
      the highest priority open to it. A's job runs on.

  - number: OWN-04
    title: Quota for each model
    keyword: MUST
    requirement: The service MUST let a team's quota be set separately for each GPU model.
    meaning: Owning 4 old GPUs gives no claim on 4 new ones.
    rationale: Models differ tenfold in price and speed, so one number for all of them says little.
    acceptance: >-
      With 4 GPUs of model X and 4 of model Y, give team A a quota of 1 X and 3 Y, with no
      borrowing. It submits four 1-GPU jobs for each model. 1 runs on X and 3 run on Y.

  - number: OWN-05
    title: Upper limit
    keyword: MUST
    requirement: The service MUST let an administrator cap the GPUs that a team uses at once.
    meaning: A team can't pass its limit, even when GPUs are idle.
    rationale: One faulty script shouldn't be able to take every GPU.
    acceptance: Limit team A to 6 of 8 GPUs. It submits eight 1-GPU jobs, and 6 run.

  - number: OWN-06
    title: Teams within teams
    keyword: SHOULD
    requirement: >-
      The service SHOULD let teams be nested, with a parent's quota shared among its children.
    meaning: A department holds a quota and divides it among its groups.
    rationale: >-
      Budgets follow the organisation chart, and spare GPUs should serve the department first.
    acceptance: >-
      A department owns 6 of 8 GPUs and is limited to 6. Its two teams own 3 each. Either can use 6
      while the other is idle, and together they never use more than 6.

  - number: OWN-07
    title: Limit for each user
    keyword: SHOULD
    requirement: >-
      The service SHOULD let an administrator cap the GPUs that one user of a team uses at once.
    meaning: One person can't take the whole of a team's share.
    rationale: The contest between teams repeats itself inside each team.
    acceptance: >-
      Limit each user of team A to 2 GPUs. One user submits three 1-GPU jobs, and 2 run. A second
      user's job then starts.

  - number: OWN-08
    title: GPU-hour budgets
    keyword: MAY
    requirement: The service MAY hold a team to a budget of GPU-hours for a period.
    meaning: >-
      A team gets an amount of GPU time for a week or a month, and new jobs wait once it is spent.
    rationale: Grants and internal charging are counted in hours, not in GPUs.
    acceptance: >-
      Give team A 2 GPU-hours for the week. It uses 4 GPUs for 30 minutes. Its next job does not
      start until the budget is renewed.

  - number: OWN-09
    title: Guarantees in whole machines
    keyword: SHOULD
    requirement: >-
      The service SHOULD let a team that owns a machine's worth of GPUs get them on one machine,
      however other teams' jobs are spread.
    meaning: Owning 8 GPUs means that an 8-GPU job can start, not only eight small ones.
    rationale: >-
      Eight GPUs scattered over four machines are of no use to a job that needs them together.
    acceptance: >-
      On 4 machines of 8 GPUs, teams A and B own 16 each. A fills the cluster with 1-GPU jobs, then
      ends any 16 of them, chosen by the tester. B submits two 8-GPU jobs, and both start.
    applies_to: [kubernetes]

  - number: OWN-10
    title: Bookings
    keyword: MAY
    requirement: The service MAY let GPUs be booked for a team between two future times.
    meaning: The GPUs are ready when the booking begins, and others use them until then.
    rationale: Courses, launches and paper deadlines are known weeks ahead.
    acceptance: >-
      Book 6 of 8 GPUs for team B from 14:00 to 16:00. Team A keeps the service full. B submits a
      6-GPU job at 14:00, and it starts by 14:01.

  - number: OWN-11
    title: Dedicated machines
    keyword: SHOULD
    requirement: The service SHOULD let an administrator reserve named machines for one team alone.
    meaning: No other team's job runs there, even when they are idle.
    rationale: A contract or the data on a machine can forbid sharing it.
    acceptance: >-
      Dedicate 1 of 4 machines of 8 GPUs to team A. Team B submits 32 jobs of 1 GPU, and tries
      naming that machine too. None of them runs on it.
    applies_to: [kubernetes]
