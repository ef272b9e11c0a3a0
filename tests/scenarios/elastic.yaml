elastic-job-goes-faster-on-idle-gpus:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,replicas,max_replicas
    e,a,0,6h,1,2,6
  expect:
    e: {sizes: [2, 6], finish: 2h}

elastic-job-shrinks-for-others-and-loses-no-work:
  teams: {a: {}, b: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus,max_replicas,stop_delay
    e,a,0,10h,1,4,5m
    other,b,55m,2h,3
  expect:
    e: {sizes: [1, 4, 1, 4], finish: 4h}
    other: {start: 1h}
  preemptions: 0

elastic-job-starts-at-its-least-and-grows:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus,replicas,max_replicas
    first,a,0,1h,3
    second,a,0,2h,1
    e,a,0,2h,1,2,4
  expect:
    e: {start: 1h, waits_for: no-idle-gpus, sizes: [2, 3, 4], finish: 2h15m}

preempted-elastic-job-resumes-from-its-checkpoint:
  teams: {owner: {guarantee: 4}, a: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus,max_replicas,checkpoint,stop_delay
    e,a,0,8h,1,4,1h,5m
    o,owner,90m,55m,4
  expect:
    e: {notices: [reclaim], last_start: 150m, finish: 210m}

elastic-job-outlives-the-node-of-a-further-replica:
  teams: {a: {}}
  drains: [{nodes: n2, until: 3600}]
  nodes: |
    name,model,gpus,down_at
    n1,H100,8
    n2,H100,8,2h
  jobs: |
    id,team,submit,duration,gpus,max_replicas
    e,a,0,5h,8,2
  expect:
    e: {sizes: [1, 2, 1], finish: 4h}
  preemptions: 0

time-limit-of-an-elastic-job-goes-by-the-clock:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus,max_replicas,time_limit
    e,a,0,20h,1,4,2h
  expect:
    e: {finish: 2h}
