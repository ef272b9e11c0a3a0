category: Policy and configurability
kind: functional
summary: How administrators state the rules, check them and change them.
requirements:
  - number: POL-01
    title: Policy as text
    keyword: SHOULD
    requirement: >-
      The service SHOULD take its teams, quotas and priorities from text that can be kept under
      version control.
    meaning: The rules can be reviewed, compared and restored like code.
    rationale: Rules that were built up by commands over years can't be reviewed or rebuilt.
    acceptance: >-
      Describe 3 teams in text files and apply them to 2 fresh installations. Both enforce the same
      quotas, with no further step.

  - number: POL-02
    title: Changes while running
    keyword: MUST
    requirement: >-
      The service MUST apply a change of quota without stopping jobs that the new quota still
      allows.
    meaning: Changing the rules needs no maintenance window.
    rationale: Teams and budgets change every week, and jobs run for longer than that.
    acceptance: >-
      Team A runs 4 jobs at its limit of 4 GPUs, and 2 more wait. Raise the limit to 6. The 2 start
      within 60 seconds, and the 4 are not restarted.

  - number: POL-03
    title: Mistakes are caught first
    keyword: SHOULD
    requirement: >-
      The service SHOULD refuse a malformed or self-contradictory policy before it takes effect.
    meaning: The administrator is told what is wrong, and nothing changes.
    rationale: One slip in a policy can stop every team's work.
    acceptance: >-
      Try 2 policies: one with a quota that is not a number, and one that guarantees a team 8 GPUs
      but limits it to 4. Each is refused with its cause.

  - number: POL-04
    title: Try a policy first
    keyword: MAY
    requirement: >-
      The service MAY show what a proposed policy would do to a given workload, without applying it.
    meaning: An administrator can compare two sets of rules on the same jobs.
    rationale: Teams agree to a change more readily when they can see what it does to them.
    acceptance: >-
      Run 1,000 recorded or generated jobs under 2 policies. Each team's share or wait is shown for
      both, and no live job is affected.

  - number: POL-05
    title: Who may use a priority
    keyword: SHOULD
    requirement: The service SHOULD let an administrator decide which teams can use each priority.
    meaning: The highest priorities are given out, not taken.
    rationale: A priority that everyone can claim soon means nothing.
    acceptance: >-
      Allow the highest priority to team A only. Each team submits 1 job with it. A's is accepted,
      and B's is refused or does not get that priority.

  - number: POL-06
    title: Maximum run time
    keyword: SHOULD
    requirement: >-
      The service SHOULD let an administrator set the longest time that a team's jobs can run.
    meaning: The limit holds whether or not the user declares one.
    rationale: It keeps GPUs changing hands, and ends jobs that were forgotten.
    acceptance: >-
      Set team A's maximum to 10 minutes. It submits an endless job with no time limit. The job is
      ended within 12 minutes of its start.
