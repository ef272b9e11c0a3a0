category: Inventory and heterogeneity
kind: functional
summary: GPUs differ in model, memory, vendor and health, and jobs care about the difference.
requirements:
  - number: INV-01
    title: Inventory
    keyword: SHOULD
    requirement: >-
      The service SHOULD discover the GPUs that it manages and list them with their machine and
      model.
    meaning: One view shows what hardware there is, and nobody types it in.
    rationale: A list that is kept by hand is wrong after the first repair.
    acceptance: >-
      Install on 4 GPUs of model X and 4 of model Y, without typing in their models. One view shows
      all 8, with the right machine and model.

  - number: INV-02
    title: Choice of model
    keyword: MUST
    requirement: The service MUST run a job that names a GPU model only on that model.
    meaning: A job gets the kind of GPU that it asked for, or waits for one.
    rationale: Code that is built or sized for one model fails on another.
    acceptance: >-
      With every GPU of model X busy and 4 of model Y idle, submit a job for X. It waits, and starts
      on X when one is free.

  - number: INV-03
    title: Models in order of preference
    keyword: SHOULD
    requirement: >-
      The service SHOULD try the models that a job accepts in a stated order of preference.
    meaning: >-
      A job, or the queue that it joins, can say "the new model if one is free, otherwise the old
      one".
    rationale: Jobs that can run anywhere shouldn't queue for the scarcest GPUs.
    acceptance: >-
      With 1 GPU each of models X, Y and Z, submit three 1-GPU jobs with the preference Z, X, Y.
      They run on Z, X and Y, in that order.

  - number: INV-04
    title: Choice by GPU memory
    keyword: SHOULD
    requirement: >-
      The service SHOULD let a job ask for any GPU with at least a given amount of memory.
    meaning: Users state what the job needs, and don't have to know the models.
    rationale: Memory usually decides whether a job runs at all.
    acceptance: >-
      With idle GPUs of 16, 40 and 80 GiB, submit 3 jobs that each need at least 32 GiB. They run on
      the 40 and the 80, and the third waits.

  - number: INV-05
    title: CPU and memory count too
    keyword: MUST
    requirement: >-
      The service MUST start a job only where the CPU and main memory that it asks for are free as
      well.
    meaning: A free GPU is not enough. The rest of the job has to fit beside it.
    rationale: A job that is short of memory crashes, and can take its neighbours with it.
    acceptance: >-
      On one machine with 8 GPUs and 64 GiB, submit 2 jobs that each ask for 1 GPU and 40 GiB. Only
      1 runs at a time. Repeat with CPUs.

  - number: INV-06
    title: Fractions of a GPU
    keyword: SHOULD
    requirement: The service SHOULD let jobs ask for part of a GPU and share one.
    meaning: Small jobs run side by side on one GPU, and each is charged for its part.
    rationale: A notebook or a small model uses a fraction of a modern GPU.
    acceptance: With 1 GPU, submit 3 jobs that each ask for half. 2 run and the third waits.

  - number: INV-07
    title: Hardware partitions
    keyword: SHOULD
    requirement: The service SHOULD schedule the hardware partitions of a GPU as separate devices.
    meaning: Where a GPU has been split into isolated slices, each slice can go to a different job.
    rationale: Slices let teams share a GPU without sharing its memory or its faults.
    acceptance: >-
      Split 1 GPU into 7 slices and submit 8 jobs of one slice each. 7 run, each on its own slice.

  - number: INV-08
    title: Device claims
    keyword: SHOULD
    requirement: >-
      The service SHOULD schedule jobs that ask for GPUs through the cluster's device claims, under
      the same quotas as other jobs.
    meaning: >-
      A job can describe the device that it needs, in place of giving a count. Kubernetes calls this
      Dynamic Resource Allocation.
    rationale: GPU vendors are moving their drivers to this way of asking.
    acceptance: >-
      A team that is limited to 2 GPUs submits 3 jobs that each claim one. 2 run, on different GPUs.
    applies_to: [kubernetes]

  - number: INV-09
    title: Network closeness
    keyword: SHOULD
    requirement: >-
      The service SHOULD let a gang ask for all its replicas to be in one rack or network domain.
    meaning: The parts of a job are placed where they can talk to each other best.
    rationale: Training across a slow link leaves costly GPUs waiting for the network.
    acceptance: >-
      One rack has 1 free machine and another has 2. Submit a gang of 2 whole machines that requires
      one rack. Both replicas run in the second rack.
    applies_to: [kubernetes]

  - number: INV-10
    title: More than one vendor
    keyword: SHOULD
    requirement: The service SHOULD manage GPUs from more than one vendor in one installation.
    meaning: The same teams and rules cover every make of GPU.
    rationale: The choice of scheduler shouldn't decide the next purchase.
    acceptance: >-
      Install 2 GPUs each from 2 vendors, and submit a job for each vendor. Each runs on its
      vendor's GPU and counts against its team.

  - number: INV-11
    title: Failed GPUs are avoided
    keyword: MUST
    requirement: >-
      The service MUST stop placing jobs on a GPU that its driver or the vendor's tools report as
      failed.
    meaning: A broken GPU is taken out of use, and the healthy ones beside it carry on.
    rationale: A broken GPU is always free, so it attracts job after job and fails them all.
    acceptance: >-
      While the service runs, have 1 of 8 idle GPUs reported as failed. After 60 seconds, submit
      eight 1-GPU jobs. 7 run, none on the failed GPU.
