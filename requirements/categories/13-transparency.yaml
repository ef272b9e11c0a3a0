category: Transparency
kind: non-functional
summary: People accept a wait when they can see the rules, and can see that the rules are kept.
requirements:
  - number: TRA-01
    title: Teams see their share
    keyword: MUST
    requirement: The service MUST show a team its quota and how much of it is in use.
    meaning: Any member can check that the team gets what it was promised.
    rationale: A promise that can't be checked is not believed.
    acceptance: >-
      Team A owns 4 GPUs and uses 3. A member with no administrator's rights sees both numbers.

  - number: TRA-02
    title: Published rules
    keyword: SHOULD
    requirement: The service SHOULD document the rules by which it orders jobs and chooses victims.
    meaning: A user can predict what will happen without reading source code.
    rationale: Decisions that nobody can predict look like favouritism.
    acceptance: >-
      From the documentation alone, a reader predicts which job starts next and which is preempted
      in 5 cases of up to 4 jobs. All 5 predictions are right.

  - number: TRA-03
    title: Promises beyond the hardware
    keyword: SHOULD
    requirement: >-
      The service SHOULD warn an administrator when the guarantees add up to more than the working
      GPUs.
    meaning: The service says so when it can't keep every promise.
    rationale: Otherwise the first sign is an owner who can't get its GPUs on a deadline.
    acceptance: >-
      Guarantee 10 GPUs in all where only 8 work. Within 60 seconds the administrator sees a warning
      or an error that names the shortfall.
