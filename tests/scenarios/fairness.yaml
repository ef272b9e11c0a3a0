user-who-has-had-least-gets-the-guarantee-next:
  teams: {a: {guarantee: 8, order: least-served}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,user,submit,duration,gpus
    u1,a,u,0,2h,8
    u2,a,u,1m,1h,8
    v1,a,v,2m,1h,8
  preemptions: 0
  expect:
    v1: {start: 2h, tier: guaranteed}
    u2: {start: 3h}

users-take-turns-within-one-instant:
  teams: {a: {order: least-served}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,user,submit,duration,gpus
    u1,a,u,0,1h,1
    u2,a,u,0,1h,1
    u3,a,u,0,1h,1
    v1,a,v,0,1h,1
    v2,a,v,0,1h,1
    v3,a,v,0,1h,1
  expect:
    u1 u2 v1 v2: {start: 0}
    u3 v3: {start: 1h}

priority-comes-before-the-least-served-user:
  teams: {a: {guarantee: 8, order: least-served}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,user,submit,duration,gpus,priority
    u1,a,u,0,2h,8,1
    v1,a,v,1m,1h,8
    u2,a,u,2m,1h,8,1
  expect:
    u2: {start: 2h}

cheap-model-counts-for-less:
  teams: {a: {}, b: {}, c: {}}
  fairness: {costs: {T4: 0.1}}
  nodes: |
    name,model,gpus
    n1,H100,4
    n2,T4,8
  jobs: |
    id,team,submit,duration,gpus,model
    a1,a,0,10h,8,T4
    b1,b,0,10h,2,H100
    c1,c,0,1h,2,H100
    b2,b,1m,1h,2,H100
    a2,a,2m,1h,2,H100
  expect:
    a2: {start: 1h}
    b2: {start: 2h}

old-borrowing-fades-with-the-half-life:
  teams: {a: {}, b: {}, c: {}}
  fairness: {half_life: 1h}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,10h,8
    c1,c,10h,9h,8
    b1,b,19h,1h,8
    b2,b,1150m,1h,8
    a2,a,1160m,1h,8
  expect:
    a2: {start: 20h}

job-that-keeps-losing-hours-waits-for-its-own-gpus:
  teams: {a: {guarantee: 4}, b: {guarantee: 4}}
  preemption: {stop_borrowing_after: 5h}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,20h,4
    a2,a,0,10h,4
    b1,b,6h,1h,4
    b2,b,9h,1h,4
  preemptions: 2
  expect:
    a2: {tiers: [borrowed, borrowed, guaranteed], last_start: 20h, last_waits_for: lost-too-much}

job-too-large-to-be-guaranteed-never-stops-borrowing:
  teams: {a: {}, b: {guarantee: 4}}
  preemption: {stop_borrowing_after: 1h}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus
    a1,a,0,10h,4
    b1,b,6h,1h,4
    b2,b,9h,1h,4
  expect:
    a1: {last_start: 10h}

team-may-ask-only-for-its-terms:
  teams: {a: {classes: [standard], max_priority: 5, max_time_limit: 2h}}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,class,priority,time_limit
    fine,a,0,1h,1,standard,5,2h
    class,a,0,1h,1,opportunistic
    high,a,0,1h,1,,6
    long,a,0,1h,1,,,3h
  expect:
    fine: {start: 0}
    class high long: {rejected: true, rejected_for: not-allowed}
