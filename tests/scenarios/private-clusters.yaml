owner-gets-cpus-back-with-its-gpus:
  teams: {a: {guarantee: 4}, b: {}}
  nodes: |
    name,model,gpus,cpus
    n1,H100,8,64
  jobs: |
    id,team,submit,duration,gpus,cpus
    b1,b,0,10h,1,60
    a1,a,10m,1h,4,32
  preemptions: 1
  expect:
    a1: {start: 10m, tier: guaranteed}
    b1: {notices: [reclaim], last_start: 70m}

job-above-its-share-of-memory-borrows:
  teams: {a: {guarantee: 4}, b: {guarantee: 4}}
  nodes: |
    name,model,gpus,memory_mib
    n1,H100,8,800
  jobs: |
    id,team,submit,duration,gpus,memory_mib
    a1,a,0,10h,1,700
    b1,b,10m,1h,4,400
  preemptions: 1
  expect:
    a1: {tier: borrowed, last_start: 70m}
    b1: {start: 10m, tier: guaranteed}

fractions-share-a-guaranteed-gpu:
  teams: {a: {guarantee: 1}, b: {guarantee: 1}}
  nodes: |
    name,model,gpus
    n1,L4,2
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,10h,0.5
    a2,a,1m,10h,0.5
    a3,a,2m,10h,0.5
    b1,b,10m,1h,1
  preemptions: 1
  expect:
    a1 a2: {tier: guaranteed, preempted: 0}
    a3: {tier: borrowed, preempted: 1}
    b1: {start: 10m, tier: guaranteed}

fractions-do-not-add-up-across-gpus:
  teams: {a: {guarantee: 2}}
  nodes: |
    name,model,gpus
    n1,L4,4
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,1h,0.6
    a2,a,0,1h,0.6
    a3,a,0,1h,0.6
  expect:
    a1 a2: {tier: guaranteed}
    a3: {start: 0, tier: borrowed}

largest-nodes-are-dealt-first:
  teams: {a: {guarantee: 12}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,H100,4
    n3,H100,8
  jobs: |
    id,team,submit,duration,gpus,replicas
    b1,b,0,10h,4,4
    a1,a,10m,1h,8
    a2,a,11m,1h,4
  preemptions: 1
  expect:
    a1: {start: 10m, tier: guaranteed}
    a2: {start: 11m, tier: guaranteed}

remainders-share-a-node-and-leave-the-others-whole:
  teams: {a: {guarantee: 3}, b: {guarantee: 5}, c: {guarantee: 8}}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,10h,1
    b1,b,1m,10h,5
    c1,c,2m,1h,8
    a2,a,3m,1h,2
  preemptions: 0
  expect:
    a1 b1 c1 a2: {tier: guaranteed}
    c1: {start: 2m}
    a2: {start: 3m}

remainder-is-not-a-whole-node:
  teams: {a: {guarantee: 12}}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus,replicas,class
    wide,a,0,1h,6,2
    safe,a,0,1h,6,2,protected
  expect:
    wide: {start: 0, tier: borrowed}
    safe: {rejected: true, rejected_for: larger-than-owned}

borrower-is-promoted-when-its-turn-comes:
  teams: {a: {guarantee: 4}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,class
    a1,a,0,1h,4
    spare,a,1m,3h,2,opportunistic
    a2,a,2m,3h,2
  preemptions: 0
  expect:
    a2: {tiers: [borrowed, guaranteed], finish: 182m}
    spare: {tiers: [borrowed]}

demoted-job-keeps-running-if-there-is-room:
  teams: {a: {guarantee: 4}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,priority
    low,a,0,3h,4
    high,a,10m,1h,4,10
  preemptions: 0
  expect:
    high: {start: 10m, tier: guaranteed}
    low: {tiers: [guaranteed, borrowed, guaranteed], finish: 3h}

later-job-borrows-while-the-first-waits-for-room:
  teams: {a: {guarantee: 8}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,1h,4
    big,a,1m,1h,8
    late,a,2m,5h,4
  preemptions: 1
  expect:
    late: {start: 2m, tier: borrowed, last_start: 2h}
    big: {start: 1h, tier: guaranteed}

guarantees-shrink-in-proportion:
  teams: {a: {guarantee: 8}, b: {guarantee: 8}}
  nodes: |
    name,model,gpus,down_at,up_at
    n1,H100,8
    n2,H100,8,0,5h
  jobs: |
    id,team,submit,duration,gpus
    a1,a,1m,2h,4
    a2,a,2m,2h,4
    b1,b,10m,1h,4
  preemptions: 1
  expect:
    a1: {tier: guaranteed, preempted: 0}
    a2: {tier: borrowed, preempted: 1}
    b1: {start: 10m, tier: guaranteed}

shortfall-spares-what-runs-guaranteed:
  teams: {a: {guarantee: 8}, b: {guarantee: 4}}
  nodes: |
    name,model,gpus,down_at
    n1,H100,8
    n2,H100,4,5m
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,2h,8
    b1,b,10m,1h,2
  preemptions: 0
  expect:
    a1: {tiers: [guaranteed], finish: 2h}
    b1: {start: 2h}

child-owns-its-part-of-the-parent:
  teams:
    research: {guarantee: 8}
    vision: {parent: research, guarantee: 4}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    r1,research,0,10h,4
    r2,research,1m,10h,4
    v1,vision,10m,1h,4
  preemptions: 1
  expect:
    r1: {tier: guaranteed, preempted: 0}
    r2: {tier: borrowed, preempted: 1}
    v1: {start: 10m, tier: guaranteed}
