category: Ownership, and quota
kind: functional
summary: What a team owns.
requirements:
  - number: OWN-01
    title: Guaranteed share
    keyword: MUST
    requirement: The service MUST keep a team's share for it.
    meaning: Owned GPUs are there when asked for.
    rationale: Teams pay for them.
    acceptance: A team that owns 4 GPUs gets 4.
  - number: OWN-02
    title: Owned work is safe
    keyword: MUST
    requirement: The service MUST NOT preempt owned work.
    meaning: Only borrowers are stopped.
    rationale: Runs are long.
    acceptance: Of 4 owned jobs, 0 are stopped.
  - number: OWN-03
    title: Bookings
    keyword: MAY
    requirement: The service MAY take bookings.
    meaning: GPUs can be had for a date.
    rationale: Deadlines are known early.
    acceptance: A booking of 2 GPUs starts on time.
