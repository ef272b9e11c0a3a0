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
