gang-waits-for-one-rack-if-it-requires-one:
  teams: {a: {}}
  nodes: |
    name,model,gpus,rack,down_at,up_at
    n1,H100,8,r1
    n2,H100,8,r2
    n3,H100,8,r2,0,1h
  jobs: |
    id,team,submit,duration,gpus,replicas,require_topology
    gang,a,1m,1h,8,2,rack
    too-wide,a,1m,1h,8,3,rack
  expect:
    gang: {start: 1h, waits_for: topology, nodes: [n2, n3]}
    too-wide: {rejected: true, rejected_for: larger-than-domain}

gang-takes-one-domain-if-it-prefers-one-and-never-waits-for-it:
  teams: {a: {}}
  nodes: |
    name,model,gpus,nvlink
    n1,H100,8,x
    n2,H100,8,y
    n3,H100,8,z
    n4,H100,8,y
  jobs: |
    id,team,submit,duration,gpus,replicas,prefer_topology
    together,a,0,1h,8,2,nvlink
    apart,a,0,1h,8,2,nvlink
  expect:
    together: {nodes: [n2, n4]}
    apart: {start: 0, nodes: [n1, n3]}

policy-adds-a-level:
  teams: {a: {}}
  topology: {row: example.com/row}
  nodes: |
    name,model,gpus,zone,row
    n1,H100,8,east,
    n2,H100,8,east,
    n3,H100,8,west,7
    n4,H100,8,east,7
  jobs: |
    id,team,submit,duration,gpus,replicas,require_topology
    in-a-row,a,0,1h,8,2,row
    in-a-zone,a,1h,1h,8,3,zone
  expect:
    in-a-row: {nodes: [n3, n4]}
    in-a-zone: {nodes: [n1, n2, n4]}

owner-clears-one-rack-for-its-gang:
  teams: {owner: {guarantee: 16}, guest: {}}
  nodes: |
    name,model,gpus,rack
    n1,H100,8,r1
    n2,H100,8,r2
    n3,H100,8,r3
    n4,H100,8,r2
  jobs: |
    id,team,submit,duration,gpus,replicas,require_topology
    g1,guest,0,5h,8
    g2,guest,0,5h,8
    g3,guest,0,5h,8
    g4,guest,0,5h,8
    gang,owner,1h,1h,8,2,rack
  expect:
    gang: {start: 1h, tier: guaranteed, nodes: [n2, n4]}
  preemptions: 2

elastic-job-grows-only-within-its-rack:
  teams: {a: {}}
  nodes: |
    name,model,gpus,rack
    n1,H100,8,r1
    n2,H100,8,r2
    n3,H100,8,r1
    n4,H100,8,r2
  jobs: |
    id,team,submit,duration,gpus,max_replicas,require_topology
    e,a,0,4h,8,4,rack
  expect:
    e: {sizes: [1, 2], finish: 2h}
