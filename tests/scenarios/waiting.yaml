idle-gpus-on-different-nodes-are-fragmented:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,H100,4
  jobs: |
    id,team,submit,duration,gpus,replicas
    a1,a,0,1h,3,2
    pair,a,1m,1h,2
    four,a,2m,1h,4
  expect:
    pair: {start: 1h, waits_for: fragmented}
    four: {start: 1h, waits_for: no-idle-gpus}

idle-gpus-behind-busy-cpus:
  teams: {a: {}}
  nodes: |
    name,model,gpus,cpus
    n1,H100,8,16
  jobs: |
    id,team,submit,duration,gpus,cpus
    a1,a,0,1h,1,15.5
    a2,a,1m,1h,1,0.501
    a3,a,2m,1h,1,0.5
  expect:
    a2: {start: 1h, waits_for: cpu-or-memory}
    a3: {start: 2m}

owner-waits-out-min-runtime-and-then-the-victim:
  teams: {a: {guarantee: 8}, b: {}}
  preemption: {min_runtime: 20m}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,stop_delay
    b1,b,0,10h,8,3m
    a1,a,5m,1h,8
  expect:
    a1: {start: 23m, waits_for: min-runtime}

min-runtime-does-not-shield-an-opportunistic-job:
  teams: {a: {guarantee: 8}, b: {}}
  preemption: {min_runtime: 20m}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,class
    spare,b,0,10h,8,opportunistic
    a1,a,5m,1h,8
  expect:
    a1: {start: 5m}

max-wait-includes-its-last-instant:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus,max_wait
    a1,a,0,1h,1,0
    now,a,1m,1h,1,0
    soon,a,2m,1h,1,57m
    just,a,3m,1h,1,57m
  expect:
    a1: {start: 0}
    now soon: {rejected: true, rejected_for: max-wait}
    just: {start: 1h}

max-wait-ends-with-the-first-start:
  teams: {a: {guarantee: 1}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus,max_wait
    b1,b,0,1h,1,20m
    a1,a,10m,1h,1,0
  expect:
    a1: {start: 10m}
    b1: {last_start: 70m, finish: 130m}

each-impossible-job-is-told-why:
  teams: {a: {user_limit: 12}}
  nodes: |
    name,model,gpus,cpus
    n1,A100,8,64
    n2,A100,8,64
    n3,T4,8,64
  jobs: |
    id,team,user,submit,duration,gpus,replicas,cpus,model,class
    model,a,,0,1h,1,1,,A10
    wide,a,,0,1h,9
    cpus,a,,0,1h,1,1,65
    gang,a,,0,1h,8,3
    user,a,u,0,1h,8,2
    safe,a,,0,1h,1,1,,,protected
  expect:
    model: {rejected: true, rejected_for: no-such-model}
    wide: {rejected: true, rejected_for: larger-than-node}
    cpus: {rejected: true, rejected_for: no-node-fits}
    gang: {rejected: true, rejected_for: larger-than-pool}
    user: {rejected: true, rejected_for: above-user-limit}
    safe: {rejected: true, rejected_for: owns-none}
