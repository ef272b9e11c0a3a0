# Where two rules meet, or several plans would do and only one is the least.

job-that-would-come-back-as-an-owner-is-not-preempted:
  teams: {b: {guarantee: 2}, c: {guarantee: 2}}
  nodes: |
    name,model,gpus
    n1,H100,2
    n2,H100,2
  jobs: |
    id,submit,duration,gpus,team,replicas,priority
    b1,0,10h,1,b
    c1,0,1h,2,c
    c2,1m,10h,1,c
    c3,2m,1h,1,c,3,2
  expect:
    c2: {preempted: 0}
  preemptions: 0

priority-takes-a-free-node-before-it-preempts:
  teams: {a: {guarantee: 8}}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,submit,duration,gpus,team,priority
    a1,0,10h,4,a,1
    a2,0,10h,4,a
    a3,1h,1h,4,a,5
  expect:
    a3: {start: 1h}
  preemptions: 0

priority-takes-an-opportunistic-job-before-its-own-team:
  teams: {a: {guarantee: 8}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,submit,duration,gpus,team,priority,class
    a1,0,10h,4,a,1
    a2,0,10h,4,a
    b1,0,10h,8,b,,opportunistic
    a3,1h,1h,4,a,5
  expect:
    b1: {preempted: 1}
  preemptions: 1

higher-priority-goes-before-its-teams-hold:
  teams: {a: {}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,submit,duration,gpus,team,priority
    b1,0,3h,8,b
    a1,1m,1h,8,a
    a2,2m,1h,8,a,5
  expect:
    a2: {start: 3h}
  queueing: {hold_after: 1h}
  preemptions: 0

one-gang-is-a-cheaper-victim-than-two-jobs:
  teams: {a: {guarantee: 8}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,H100,4
    n3,H100,4
    n4,H100,4
  jobs: |
    id,submit,duration,gpus,team,replicas
    b1,20m,10h,4,b,2
    b2,30m,10h,4,b
    b3,0,10h,4,b
    a1,1h,1h,4,a,2
  expect:
    b1: {preempted: 1}
  preemptions: 1

owner-of-two-models-reclaims-the-cheaper:
  teams: {a: {guarantee: {H100: 4, A100: 4}}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,A100,4
  jobs: |
    id,submit,duration,gpus,team,model,class
    b1,0,10h,4,b,H100
    b2,0,10h,4,b,A100,opportunistic
    a1,1h,1h,4,a
  expect:
    b2: {preempted: 1}
  preemptions: 1

opportunistic-victim-is-found-in-any-model:
  teams: {a: {}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,A100,4
  jobs: |
    id,submit,duration,gpus,team,model,class
    b1,0,10h,4,b,H100,opportunistic
    b2,59m,10h,4,b,A100,opportunistic
    a1,1h,1h,4,a
  expect:
    b2: {preempted: 1}
  preemptions: 1

victim-that-stops-at-once-is-served-in-its-old-place:
  teams: {a: {guarantee: {A100: 4}}, b: {}, c: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,A100,4
  jobs: |
    id,submit,duration,gpus,team,model
    c1,0,1h,4,c,H100
    b1,1,10h,4,b
    b2,1m,5h,4,b
    a1,1h,1h,4,a
  expect:
    b1: {last_start: 1h}
  preemptions: 1

victim-that-stops-at-once-goes-before-an-opportunistic-job:
  teams: {a: {guarantee: {A100: 4}}, b: {}, c: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,A100,4
  jobs: |
    id,submit,duration,gpus,team,model,class
    c1,0,1h,4,c,H100
    b1,1,10h,4,b
    c2,1m,1h,4,c,,opportunistic
    a1,1h,1h,4,a
  expect:
    b1: {last_start: 1h}
  preemptions: 1

opportunistic-job-fills-gpus-kept-through-min-runtime:
  teams: {a: {guarantee: 8}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,submit,duration,gpus,team,class
    b1,0,10h,4,b
    a1,1m,1h,8,a
    b2,2m,1h,4,b,opportunistic
  expect:
    a1: {start: 15m}
    b2: {start: 2m}
  preemption: {min_runtime: 15m}

short-job-fills-gpus-kept-through-min-runtime:
  teams: {a: {guarantee: 8}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,submit,duration,gpus,team,time_limit
    b1,0,10h,4,b
    a1,1m,1h,8,a
    b2,2m,5m,4,b,5m
  expect:
    a1: {start: 15m}
    b2: {start: 2m}
  preemption: {min_runtime: 15m}

lend-limit-is-met-by-victims-of-a-team-that-withholds-part:
  teams: {a: {guarantee: 4, lend_limit: 2}, b: {}, c: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,submit,duration,gpus,team,class
    a1,0,10h,1,a,opportunistic
    c1,0,10h,2,c,opportunistic
    b1,1h,1h,2,b
  expect:
    a1: {preempted: 0}
    b1: {start: 1h}
  preemptions: 1

rebalancing-adds-idle-and-yielding-gpus-to-its-victims:
  teams: {a: {}, b: {}, c: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,H100,8
  jobs: |
    id,submit,duration,gpus,team,class
    b1,0,10h,1,b
    b2,0,10h,1,b
    c1,0,10h,1,c,opportunistic
    b3,0,10h,8,b
    a1,1m,1h,4,a
  expect:
    a1: {start: 31m}
    b3: {preempted: 0}
  preemption: {rebalance_after: 30m}
  preemptions: 3
