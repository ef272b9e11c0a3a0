rows-may-come-in-any-order-and-ties-keep-it:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus
    z,a,5m,1h,1
    y,a,5m,1h,1
    first,a,0,1h,1
  expect:
    first: {start: 0}
    z: {start: 1h}
    y: {start: 2h}

job-ends-at-its-time-limit:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus,time_limit
    a1,a,0,10h,1,90m
    a2,a,0,0.25,1,1h
  expect:
    a1: {finish: 90m}
    a2: {finish: 5400.25}

jobs-of-no-length-pass-within-an-instant:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus,max_wait
    a1,a,1m,0,1
    a2,a,1m,0,1
    a3,a,1m,1h,1,0
  expect:
    a1 a2: {finish: 1m}
    a3: {start: 1m}

job-that-ends-as-the-owner-arrives-is-not-preempted:
  teams: {a: {guarantee: 1}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus
    a1,a,1h,1h,1
    b1,b,0,1h,1
  preemptions: 0
  expect:
    a1: {start: 1h}

notice-ends-the-work-and-a-restart-costs:
  teams: {a: {guarantee: 1}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus,checkpoint,restart_cost,stop_delay
    b1,b,0,1h,1,25m,5m,4m
    a1,a,58m,10m,1
    a2,a,75m,10m,1
  preemptions: 2
  expect:
    a1: {start: 62m}
    a2: {start: 79m}
    b1: {last_start: 89m, finish: 104m}

failed-node-stops-a-whole-gang:
  teams: {a: {}}
  nodes: |
    name,model,gpus,down_at,up_at
    n1,H100,4
    n2,H100,4,30m,2h
  jobs: |
    id,team,submit,duration,gpus,replicas,stop_delay,checkpoint
    gang,a,0,1h,4,2,5m,30m
    small,a,10m,1h,4
  expect:
    gang: {notices: [node-failed], last_start: 2h, finish: 150m}
    small: {start: 30m}

node-fails-under-a-job-that-has-notice:
  teams: {a: {guarantee: 8}, b: {}}
  nodes: |
    name,model,gpus,down_at,up_at
    n1,H100,8,12m,20m
  jobs: |
    id,team,submit,duration,gpus,stop_delay
    b1,b,0,2h,8,9m
    a1,a,10m,1h,8
  preemptions: 1
  expect:
    a1: {start: 20m}
    b1: {last_start: 80m}
