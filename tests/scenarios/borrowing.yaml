parent-limit-covers-its-children-together:
  teams:
    research: {limit: 6}
    vision: {parent: research}
    speech: {parent: research}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    v1,vision,0,1h,4
    s1,speech,1m,1h,4
    s2,speech,2m,1h,7
  expect:
    s1: {start: 1h, waits_for: team-limit}
    s2: {rejected: true, rejected_for: above-team-limit}

limit-on-one-model-leaves-the-others:
  teams: {a: {limit: {H100: 2}}}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,A100,8
  jobs: |
    id,team,submit,duration,gpus,model
    a1,a,0,1h,2,H100
    a2,a,1m,1h,2,H100
    a3,a,2m,1h,2,H100|A100
  expect:
    a2: {start: 1h, waits_for: team-limit}
    a3: {start: 2m, model: A100}

user-limit-holds-inside-a-guarantee:
  teams: {a: {guarantee: 8, user_limit: 4}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,user,submit,duration,gpus
    u1,a,u,0,1h,4
    u2,a,u,1m,1h,4
    v1,a,v,2m,30m,4
  preemptions: 0
  expect:
    u2: {start: 1h, waits_for: user-limit}
    v1: {start: 2m}

team-that-lends-nothing-leaves-only-the-unowned:
  teams: {a: {guarantee: 6, lend_limit: 0}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    b1,b,0,1h,2
    b2,b,1m,1h,2
    b3,b,2m,1h,3
  expect:
    b1: {start: 0}
    b2: {start: 1h, waits_for: lend-limit}
    b3: {rejected: true, rejected_for: above-lend-limits}

lend-limit-does-not-bind-the-owner:
  teams: {a: {guarantee: 8, lend_limit: 0}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,class
    spare,a,0,1h,8,opportunistic
  expect:
    spare: {start: 0, tier: borrowed}

job-with-no-gpu-borrows-and-yields-its-cpus:
  teams: {a: {guarantee: 8}, b: {}}
  nodes: |
    name,model,gpus,cpus
    n1,H100,8,64
  jobs: |
    id,team,submit,duration,gpus,cpus
    prep,b,0,10h,0,48
    a1,a,10m,1h,8,32
  preemptions: 1
  expect:
    prep: {start: 0, tier: borrowed, last_start: 70m}
    a1: {start: 10m, tier: guaranteed}

standard-borrower-goes-before-an-earlier-opportunistic-one:
  teams: {a: {}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus,class
    a1,a,0,1h,4
    spare,b,1m,1h,4,opportunistic
    a2,a,2m,1h,4
  preemptions: 0
  expect:
    a2: {start: 1h}
    spare: {start: 2h}

hold-is-filled-by-jobs-that-end-in-time:
  teams: {a: {}}
  queueing: {hold_after: 30m}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,time_limit
    s1,a,0,2h,4,2h
    big,a,1m,1h,8
    long,a,40m,5h,2,5h
    short,a,41m,30m,2,30m
  preemptions: 0
  expect:
    short: {start: 41m}
    big: {start: 2h}
    long: {start: 3h, waits_for: held}

hold-is-filled-by-opportunistic-jobs:
  teams: {a: {}}
  queueing: {hold_after: 30m}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,class
    s1,a,0,2h,4
    big,a,1m,1h,8
    spare,a,40m,5h,4,opportunistic
  preemptions: 1
  expect:
    spare: {start: 40m, preempted: 1}
    big: {start: 2h}

owner-goes-before-a-hold:
  teams: {a: {}, b: {guarantee: 4}}
  queueing: {hold_after: 30m}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    s1,a,0,2h,4
    big,a,1m,1h,8
    b1,b,1h,2h,4
  preemptions: 0
  expect:
    b1: {start: 1h, tier: guaranteed}
    big: {start: 3h}

rebalancing-waits-for-a-checkpoint-within-max-loss:
  teams: {a: {}, b: {}}
  preemption: {rebalance_after: 30m, max_loss: 10m}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus,checkpoint
    unsaved,a,0,10h,2
    saves,a,0,10h,2,1h
    b1,b,1m,1h,2
  preemptions: 1
  expect:
    b1: {start: 1h}
    saves: {notices: [rebalance], finish: 11h}
