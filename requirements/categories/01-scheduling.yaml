category: Priority and fairness
kind: functional
summary: Who runs next when there are more jobs than GPUs.
requirements:
  - number: SCH-01
    title: Jobs wait their turn
    keyword: MUST
    requirement: >-
      The service MUST queue a job that finds no free GPU until its turn comes to start.
    meaning: Users submit once. They don't watch for a free GPU or try again.
    rationale: Without a queue, GPUs go to whoever is awake, and stand idle at night.
    acceptance: >-
      Fill all 8 GPUs, then submit a 1-GPU job. It is shown as waiting. End one of the running jobs.
      The waiting job starts with no action from its user.

  - number: SCH-02
    title: No GPU is given twice
    keyword: MUST
    requirement: >-
      The service MUST NOT give a GPU that one job holds whole to a second job at the same time.
    meaning: A job that asks for a GPU has it to itself until it ends.
    rationale: Two jobs on one GPU run out of memory, and neither user can tell why.
    acceptance: >-
      Submit 20 jobs of 1 or 2 GPUs to 8 GPUs. Each records its GPUs, its start and its end. No GPU
      is in 2 jobs at once.

  - number: SCH-03
    title: Priority order
    keyword: MUST
    requirement: The service MUST start a team's waiting jobs of equal size in order of priority.
    meaning: A team decides which of its own jobs matters most, and that one goes first.
    rationale: A fix for a model in production can't wait behind a week of experiments.
    acceptance: >-
      With all 8 GPUs busy, one team submits three 8-GPU jobs with low, high and medium priority, in
      that order. They start in the order high, medium, low.

  - number: SCH-04
    title: Weighted fair share
    keyword: MUST
    requirement: >-
      The service MUST divide contested GPUs between teams by weights that an administrator sets.
    meaning: >-
      When teams want more than there is, each gets its agreed part, however many jobs it submits.
    rationale: Otherwise the team with the longest queue takes everything.
    acceptance: >-
      Teams A and B own nothing and have weights 3 and 1. Each keeps 20 equal 1-GPU jobs waiting for
      8 GPUs. Over 100 starts, A gets 75% of the GPU time, give or take 10 points.

  - number: SCH-05
    title: Past use counts
    keyword: SHOULD
    requirement: >-
      The service SHOULD count a team's recent use against its fair share, with older use counting
      less.
    meaning: A team that had the spare GPUs all last week lets others go first this week.
    rationale: A team that needs GPUs once a month would otherwise get no credit for the rest of it.
    acceptance: >-
      Teams A and B own nothing and have equal weights. A uses all 8 GPUs for 1 hour. Before it
      ends, A and then B each submit an 8-GPU job. B's starts first.

  - number: SCH-06
    title: Large jobs don't starve
    keyword: SHOULD
    requirement: The service SHOULD keep a stream of small jobs from delaying a large job for ever.
    meaning: After a set wait, GPUs are kept for the large job as they come free.
    rationale: On a busy service, 8 GPUs are never free at the same moment by chance.
    acceptance: >-
      Two teams own nothing. One keeps 8 GPUs full with staggered 1-GPU jobs of 5 minutes. The other
      submits an 8-GPU job. With any waiting threshold set to 10 minutes, it starts within 20.

  - number: SCH-07
    title: Backfill
    keyword: SHOULD
    requirement: >-
      The service SHOULD run later jobs on GPUs kept for a waiting job only when that does not delay
      it.
    meaning: A short job fills the gap while a large one waits for its last GPUs.
    rationale: Keeping GPUs empty wastes them, and filling them blindly starves the large job.
    acceptance: >-
      4 of 8 GPUs are busy for 60 more minutes, and the rest are kept for an 8-GPU job. Submit 4-GPU
      jobs with time limits of 120 and 10 minutes. Only the 10-minute job starts before the large
      one.

  - number: SCH-08
    title: All or nothing
    keyword: MUST
    requirement: The service MUST start all the replicas of a gang together or start none.
    meaning: A job that spans machines never holds some GPUs while it waits for the rest.
    rationale: Two half-started training jobs can block each other for ever.
    acceptance: >-
      On 3 machines of 8 GPUs, submit two gangs of 2 replicas with 8 GPUs each, their replicas
      interleaved. One gang runs whole. The other runs 0 replicas until the first ends.
    applies_to: [kubernetes]

  - number: SCH-09
    title: Elastic jobs
    keyword: MAY
    requirement: >-
      The service MAY grow and shrink a job between a minimum and a maximum number of replicas.
    meaning: >-
      A job that can use more GPUs takes them while they are spare, and gives them up without
      stopping.
    rationale: Losing a few replicas costs less than losing the whole job.
    acceptance: >-
      Team A runs a job of 2 to 8 replicas with 1 GPU each. It gets 8. Team B claims its 4 GPUs. The
      job goes on with 4 replicas, none of them restarted.

  - number: SCH-10
    title: Packing
    keyword: SHOULD
    requirement: >-
      The service SHOULD place small jobs so that whole machines stay free for large ones.
    meaning: Small jobs are put together, not spread one to a machine.
    rationale: A cluster can be three quarters empty and still have no room for an 8-GPU job.
    acceptance: >-
      On 4 empty machines of 8 GPUs, start eight 1-GPU jobs. Then submit three 8-GPU jobs. All 3
      start, with 0 preemptions.
    applies_to: [kubernetes]
