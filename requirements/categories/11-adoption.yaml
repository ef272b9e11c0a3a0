category: Adoption and the way back
kind: functional
summary: An organisation can start small, keep what it has, grow, and leave again.
requirements:
  - number: ADO-01
    title: Start with a part
    keyword: SHOULD
    requirement: >-
      The service SHOULD be able to manage only chosen GPUs or teams and leave the rest as they are.
    meaning: One team can try it while the others carry on as before.
    rationale: Nobody moves a whole organisation in a day.
    acceptance: >-
      Put 1 of 2 teams, or half of the GPUs, under the service. Run 10 jobs outside that part in the
      old way. None is delayed, changed or stopped by the service.

  - number: ADO-02
    title: Installing stops nothing
    keyword: SHOULD
    requirement: The service SHOULD NOT stop work that is already running when it is installed.
    meaning: It can be put on busy machines, and works around what it finds there.
    rationale: Emptying the machines first costs days of GPU time.
    acceptance: >-
      With work running on 6 of 8 GPUs, install the service and submit four 1-GPU jobs. The old work
      runs on, and only 2 of the new jobs start.

  - number: ADO-03
    title: Watch before acting
    keyword: MAY
    requirement: The service MAY offer a mode in which it reports GPU use and changes nothing.
    meaning: An administrator can try it on production with read-only rights.
    rationale: Figures from one's own machines make the case for a change, at no risk.
    acceptance: >-
      Run it in that mode for 1 hour beside 10 jobs. It reports their GPU use, and makes 0 changes
      to jobs or machines.

  - number: ADO-04
    title: Existing work runs as it is
    keyword: SHOULD
    requirement: >-
      The service SHOULD run existing GPU programs with no change to their code or images.
    meaning: Only the way in which a job is submitted changes, and only a little.
    rationale: Users won't rewrite working code to suit a scheduler.
    acceptance: >-
      Take 3 working programs and submit each, adding at most 3 settings or lines to how it is
      launched. Each gets its usual arguments and environment, and gives its usual result.

  - number: ADO-05
    title: A way back
    keyword: SHOULD
    requirement: >-
      The service SHOULD have a documented way to remove it that leaves running work running and no
      waiting work stranded.
    meaning: An organisation can undo its choice.
    rationale: A trial is approved more readily when it can be reversed.
    acceptance: >-
      With 4 jobs running and 2 waiting, follow the removal steps. The 4 run on. The 2 are handed
      back or listed for resubmission, and new work starts without the service.

  - number: ADO-06
    title: One server is enough
    keyword: SHOULD
    requirement: The service SHOULD run on a single GPU server without a cluster platform.
    meaning: A lab with one machine gets quotas and a queue without first building a cluster.
    rationale: Many groups own one server, and share it through a chat channel.
    acceptance: On 1 server with no container orchestrator, set up 2 teams and run a job for each.
    applies_to: [server]

  - number: ADO-07
    title: More than one cluster
    keyword: MAY
    requirement: The service MAY send jobs from one queue to more than one cluster.
    meaning: Users submit in one place, and the job runs wherever there is room.
    rationale: Large organisations have GPUs at more than one site.
    acceptance: >-
      Join 2 clusters and fill the first. Submit a job without naming a cluster. It runs on the
      second.
    applies_to: [kubernetes]
