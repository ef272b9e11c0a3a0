category: Security
kind: non-functional
summary: Who may do what.
requirements:
  - number: SEC-01
    title: Namespaces
    keyword: MUST
    requirement: The service MUST bind namespaces to teams.
    meaning: A pod is charged to its namespace's team.
    rationale: Nobody spends another's quota.
    acceptance: Of 3 pods that name another team, 0 start.
    applies_to: [kubernetes]
  - number: SEC-02
    title: Private jobs
    keyword: SHOULD
    requirement: The service SHOULD hide other teams' commands.
    meaning: Others see only a job's size.
    rationale: Commands hold secrets.
    acceptance: A user of another team sees 0 commands.
