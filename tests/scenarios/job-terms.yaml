job-gets-the-longer-notice-that-it-asks-for:
  teams: {owner: {guarantee: 8}, guest: {}}
  preemption: {grace: 2m, max_grace: 30m}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,grace,stop_delay
    slow,guest,0,2h,8,20m,1h
    greedy,guest,0,2h,8,31m
    o,owner,1h,1h,8
  expect:
    o: {start: 80m, waits_for: victims-stopping}
    greedy: {rejected: true, rejected_for: not-allowed}

preempted-job-ends-if-it-is-not-to-be-requeued:
  teams: {owner: {guarantee: 8}, guest: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,requeue
    once,guest,0,2h,4,no
    again,guest,0,2h,4,yes
    o,owner,1h,1h,8
  expect:
    once: {rejected: true, rejected_for: not-requeued}
    again: {finish: 4h}

exclusive-job-waits-for-an-empty-node-and-keeps-it:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,exclusive
    before,a,0,1h,1
    benchmark,a,1m,1h,1,yes
    after,a,61m,1h,1
    no-gpu,a,62m,1h,0
  expect:
    benchmark: {start: 1h, waits_for: node-in-use}
    after: {start: 2h}
    no-gpu: {start: 2h, waits_for: node-taken}

owners-exclusive-job-clears-a-node:
  teams: {owner: {guarantee: 8}, guest: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,exclusive
    small,guest,0,2h,1
    benchmark,owner,1h,1h,1,yes
  expect:
    benchmark: {start: 1h, tier: guaranteed}
    small: {notices: [reclaim], last_start: 2h}

share-by-memory-is-of-the-smallest-card-that-is-large-enough:
  teams: {a: {}}
  nodes: |
    name,model,gpus,gpu_memory_mib
    tiny,T4,1,8192
    small,L4,1,24576
    large,A100,1,81920
  jobs: |
    id,team,submit,duration,gpus,model
    big1,a,0,1h,30G,A100
    big2,a,0,1h,30G
    big3,a,0,1h,30G
    s1,a,0,1h,12G
    s2,a,0,1h,12G
    s3,a,0,1h,12G
    huge,a,0,1h,100G
  expect:
    big1 big2: {start: 0, node: large}
    s1 s2: {start: 0, node: small}
    big3 s3: {start: 1h}
    huge: {rejected: true}

shape-keeps-the-large-nodes-for-its-team:
  teams: {first: {guarantee: 16}, shaped: {guarantee: 2x8}}
  nodes: |
    name,model,gpus
    b1,H100,8
    b2,H100,8
    s1,H100,4
    s2,H100,4
    s3,H100,4
    s4,H100,4
  jobs: |
    id,team,submit,duration,gpus,replicas
    wide,first,0,5h,8
    gang,shaped,1h,1h,8,2
  expect:
    wide: {tier: borrowed, notices: [reclaim]}
    gang: {start: 1h, tier: guaranteed}

exclusive-job-with-no-gpu-keeps-no-gpus-idle:
  teams: {a: {limit: 1}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
    plain,,0
  jobs: |
    id,team,submit,duration,gpus,exclusive
    first,a,0,1h,0,yes
    second,a,0,1h,0,yes
    train,b,1m,1h,8,no
  expect:
    second: {start: 1h, node: plain}
    train: {start: 1m}

exclusive-job-takes-a-wider-node-if-it-could-never-have-the-narrowest:
  teams: {a: {}, b: {guarantee: {T4: 1}, lend_limit: 0}}
  nodes: |
    name,model,gpus
    narrow,T4,2
    wide,H100,4
  jobs: |
    id,team,submit,duration,gpus,exclusive
    bench,a,0,1h,1,yes
  expect:
    bench: {start: 0, node: wide}
