named-pool-groups-models:
  teams: {a: {guarantee: {fast: 2}}}
  pools: {fast: {models: [H100, H200]}}
  nodes: |
    name,model,gpus
    n1,T4,1
    n2,H100,1
    n3,H200,1
  jobs: |
    id,team,submit,duration,gpus,model
    a1,a,0,1h,1,fast
    a2,a,0,1h,1,fast
    a3,a,0,1h,1,fast
  expect:
    a1: {model: H100}
    a2: {model: H200}
    a3: {start: 1h}

named-pool-splits-a-model:
  teams: {a: {}}
  pools: {ib: {nodes: ib-*}}
  nodes: |
    name,model,gpus
    eth-1,H100,8
    ib-1,H100,8
  jobs: |
    id,team,submit,duration,gpus,model
    a1,a,0,1h,8,ib
    a2,a,1m,1h,8,ib
    a3,a,2m,1h,8,H100
  expect:
    a1 a2: {node: ib-1}
    a3: {start: 2m, node: eth-1}

vendor-finds-its-models:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,Tesla T4,1
    n2,MI300X,1
  jobs: |
    id,team,submit,duration,gpus,model
    red,a,0,1h,1,AMD
    green,a,0,1h,1,nvidia
    blue,a,0,1h,1,intel
  expect:
    red: {model: MI300X}
    green: {model: Tesla T4}
    blue: {rejected: true}

dedicated-node-is-never-lent:
  teams: {a: {nodes: [own-*]}, child: {parent: a}, b: {}}
  nodes: |
    name,model,gpus,cpus
    own-1,H100,8,64
    shared,H100,4,4
  jobs: |
    id,team,submit,duration,gpus,cpus,class
    b1,b,0,1h,4,4,
    b2,b,1m,1h,4,0,opportunistic
    cpu,b,1m,1h,0,4
    wide,b,1m,1h,8
    c1,child,2m,1m,8
    a1,a,10m,1h,8
  preemptions: 0
  expect:
    b2 cpu: {start: 1h, node: shared}
    wide: {rejected: true}
    c1: {start: 2m, node: own-1}

model-that-is-all-dedicated-is-refused-by-name:
  teams: {a: {nodes: n1}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,T4,8
  jobs: |
    id,team,submit,duration,gpus,model
    b1,b,0,1h,1,H100
  expect:
    b1: {rejected: true, rejected_for: dedicated}

drained-node-keeps-its-jobs-and-takes-no-more:
  teams: {a: {}}
  drains: [{nodes: n1, from: 600, until: 7200}]
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    before,a,0,1h,4
    during,a,20m,1h,4
  preemptions: 0
  expect:
    before: {finish: 1h}
    during: {start: 2h, waits_for: drained}

drained-gpu-leaves-the-rest-of-its-node:
  teams: {a: {}}
  drains: [{nodes: "*", gpus: [0], until: 3600}]
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus
    three,a,0,10h,3
    one,a,1m,1h,1
  expect:
    three: {start: 0}
    one: {start: 1h, waits_for: drained}

job-that-would-run-into-a-drain-goes-elsewhere-but-does-not-wait:
  teams: {a: {}}
  drains: [{nodes: n1, from: 7200, until: 9000}]
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,16
  jobs: |
    id,team,submit,duration,gpus,time_limit
    short,a,0,1h,2,2h
    long,a,1m,3h,2,4h
    rest,a,2m,3h,14,4h
    last,a,3m,3h,2,4h
  expect:
    short: {node: n1}
    long: {node: n2}
    last: {node: n1, start: 3m}

least-memory-allows-for-what-cards-report:
  teams: {a: {}}
  nodes: |
    name,model,gpus,gpu_memory_mib
    small,L4,4,23034
    large,L40S,1,46068
    unknown,GB10,4,
  jobs: |
    id,team,submit,duration,gpus,gpu_memory_mib
    a1,a,0,1h,1,49152
    a2,a,0,1h,1,49152
    a3,a,0,1h,1,51200
  expect:
    a1: {model: L40S}
    a2: {start: 1h}
    a3: {rejected: true}
