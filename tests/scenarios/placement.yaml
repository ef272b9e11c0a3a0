# Rule 16. In each, always taking the tightest fit would leave the last job waiting.

scarce-model-is-kept-for-jobs-that-insist-on-it:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,H100,2
    n2,T4,4
  jobs: |
    id,team,submit,duration,gpus,model
    needs1,a,0,10h,1,H100
    any,a,1m,10h,1
    needs2,a,2m,1h,1,H100
  expect:
    any: {model: T4}
    needs2: {start: 2m}

gpus-are-not-stranded-behind-cpus:
  teams: {a: {}}
  nodes: |
    name,model,gpus,cpus
    lean,H100,4,16
    rich,H100,5,128
  jobs: |
    id,team,submit,duration,gpus,cpus,replicas
    first,a,0,10h,1,4
    hungry,a,1m,10h,1,12
    rest,a,2m,1h,1,4,7
  expect:
    rest: {start: 2m}

fraction-leaves-a-gap-that-can-be-filled:
  teams: {a: {}}
  nodes: |
    name,model,gpus
    n1,L4,2
  jobs: |
    id,team,submit,duration,gpus
    seen,a,0,1,0.4
    f1,a,1m,10h,0.6
    f2,a,2m,10h,0.45
    f3,a,3m,10h,0.15
    f4,a,4m,10h,0.4
    f5,a,5m,1h,0.4
  expect:
    f4: {start: 4m}
    f5: {start: 5m}

borrowers-of-two-owners-keep-apart-so-that-both-are-promoted:
  teams: {a: {guarantee: 4}, b: {guarantee: 4}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,H100,4
    n3,H100,4
    n4,H100,4
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,1h,4
    b1,b,0,1h,4
    a2,a,1m,10h,1
    b2,b,2m,10h,1
    a3,a,2h,1h,3
    b3,b,2h,1h,3
  preemptions: 0
  expect:
    a3 b3: {start: 2h, tier: guaranteed}

borrower-joins-the-owner-with-most-guarantee-left:
  teams: {a: {guarantee: 4}, b: {guarantee: 8}, guests: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,H100,4
    n3,H100,4
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,10h,2
    b1,b,0,10h,1
    wide,guests,1m,30m,4
    small,guests,2m,10h,1
    a2,a,1h,1h,2
  preemptions: 0
  expect:
    a2: {start: 1h, tier: guaranteed}

owner-lets-the-node-with-a-borrower-empty:
  teams: {a: {guarantee: 8}, guests: {}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,H100,4
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,2h,2
    a2,a,1m,30m,3
    a3,a,2m,10h,1
    guest,guests,3m,150m,1
    a4,a,1h,10h,1
    whole,a,3h,1h,4
  preemptions: 0
  expect:
    whole: {start: 3h, tier: guaranteed}
