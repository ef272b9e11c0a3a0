category: Security
kind: non-functional
summary: >-
  The service runs other people's code on costly machines, often with high privileges of its own.
requirements:
  - number: SEC-01
    title: Callers are identified
    keyword: MUST
    requirement: The service MUST verify who is calling before it accepts or changes a job.
    meaning: Nobody becomes another user by claiming to be one.
    rationale: Every quota, permission and audit record rests on knowing who asked.
    acceptance: >-
      Send 2 submissions: one that claims another user's name, and one with no credentials. Neither
      is accepted as that user.

  - number: SEC-02
    title: Only administrators set policy
    keyword: MUST
    requirement: The service MUST NOT let an ordinary user change teams, quotas or priorities.
    meaning: Users work within the rules, and can't rewrite them.
    rationale: A limit that its subject can raise is no limit.
    acceptance: >-
      An ordinary user tries to raise their team's quota from 4 to 8 through every interface open to
      them. It stays at 4.

  - number: SEC-03
    title: A job gains no privilege
    keyword: MUST
    requirement: The service MUST NOT give a job more rights than its submitter is allowed.
    meaning: Submitting a job is not a way to become an administrator.
    rationale: The service's own privileges must not pass to the code that it starts.
    acceptance: >-
      An ordinary user submits 1 job that reports its identity and tries to open a folder closed to
      that user. It has only an identity that the user is allowed, and the folder stays closed.

  - number: SEC-04
    title: Secrets stay out of records
    keyword: MUST
    requirement: >-
      The service MUST keep the secrets that are passed to a job out of its own logs, metrics and
      reports.
    meaning: A token that is given to a job doesn't turn up in the service's records.
    rationale: Records are kept for years, and are read by many people.
    acceptance: >-
      Pass a job 1 secret in the way that the product documents, and let it end. Search the
      service's logs, metrics and reports. The secret appears 0 times.

  - number: SEC-05
    title: Encrypted connections
    keyword: MUST
    requirement: >-
      The service MUST be able to encrypt every connection that it accepts over a network.
    meaning: Credentials and job details need not cross the network in the clear.
    rationale: A captured credential lets a stranger run code on the GPUs.
    acceptance: >-
      Turn encryption on, and capture the network traffic while using each interface. Credentials
      and job names appear 0 times in clear text.

  - number: SEC-06
    title: Jobs reach only their own GPUs
    keyword: SHOULD
    requirement: The service SHOULD prevent a job from opening GPUs that were not assigned to it.
    meaning: The assignment is enforced, and not only announced.
    rationale: Many programs take every GPU that they can see.
    acceptance: >-
      A 1-GPU job on a machine with 8 clears its environment and tries to open each GPU. Exactly 1
      opens.

  - number: SEC-07
    title: Bad requests do no harm
    keyword: MUST
    requirement: The service MUST refuse a malformed or oversized request and go on serving.
    meaning: One user's faulty script doesn't stop the service for everyone.
    rationale: A shared service gets every kind of input sooner or later.
    acceptance: >-
      Send 20 requests that are cut short, wrongly typed or far too large. Each is refused, 0 jobs
      are created, and the next valid request is answered.
