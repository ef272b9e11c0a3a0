booked-gpus-are-lent-until-then-and-free-on-the-minute:
  teams: {course: {}, guest: {}}
  bookings: [{team: course, gpus: 8, from: 7200, until: 14400}]
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,stop_delay
    lent,guest,0,5h,8,10m
    class,course,2h,1h,8
  expect:
    lent: {start: 0, notices: [booking], last_start: 3h}
    class: {start: 2h, tier: guaranteed}

idle-booked-gpus-are-lent-after-a-while:
  teams: {course: {}, guest: {}}
  bookings: [{team: course, gpus: 8, from: 3600, until: 36000}]
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    guest,guest,61m,5h,8
    late,course,2h,1h,8
  expect:
    guest: {start: 75m, waits_for: booked, notices: [reclaim]}
    late: {start: 2h, tier: guaranteed}

job-that-outlasts-its-booking-borrows:
  teams: {course: {}}
  bookings: [{team: course, gpus: 8, from: 3600, until: 7200}]
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    long,course,0,3h,8
  expect:
    long: {tiers: [borrowed, guaranteed, borrowed], finish: 3h}
  preemptions: 0

booking-leaves-guarantees-alone:
  teams: {owner: {guarantee: 8}, course: {}}
  bookings: [{team: course, gpus: 8, from: 3600, until: 36000}]
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus
    own,owner,0,3h,8
    extra,owner,0,3h,8
    class,course,1h,1h,8
  expect:
    own: {finish: 3h}
    extra: {notices: [booking]}
    class: {start: 1h}

job-spans-owned-and-booked-gpus-on-a-single-node:
  teams: {course: {guarantee: 2}, guest: {}}
  bookings:
    - {team: course, gpus: 3, from: 3600, until: 7200}
    - {team: course, gpus: 1, from: 3600, until: 9000}
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus
    small,guest,0,5h,2
    lent,guest,1m,5h,4
    again,guest,2m,5h,2
    class,course,1h,2h,6
  expect:
    class: {start: 1h, tiers: [guaranteed, borrowed]}

owner-keeps-off-the-cleared-node-as-one-booking-follows-another:
  teams: {owner: {guarantee: 8}, first: {}, second: {}, guest: {}}
  preemption: {min_runtime: 30m}
  bookings:
    - {team: first, gpus: 8, from: 3600, until: 7200}
    - {team: second, gpus: 8, from: 7200, until: 14400}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus
    young,guest,115m,5h,8
    own,owner,118m,5h,8
    class,second,2h,1h,8
  expect:
    class: {start: 2h, tier: guaranteed}
    own: {start: 145m, tier: guaranteed}

protected-job-keeps-off-booked-gpus:
  teams: {course: {guarantee: 2}}
  bookings: [{team: course, gpus: 8, from: 3600, until: 36000}]
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus,class
    own,course,0,3h,2,standard
    service,course,2h,1h,2,protected
  expect:
    service: {start: 3h}

booked-node-is-whole-again-once-its-gpu-is-back:
  teams: {own: {guarantee: 8}, course: {}, guest: {}}
  bookings: [{team: course, gpus: 8, from: 3600, until: 36000}]
  drains: [{nodes: n2, gpus: [0], from: 4000, until: 5000}]
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus
    o,own,0,20h,8
    lent,guest,5100,20h,8
    class,course,2h,1h,8
  expect:
    class: {start: 2h, tier: guaranteed}

owners-leave-a-node-for-a-later-booking-after-a-smaller-one:
  teams: {a: {guarantee: 4}, b: {guarantee: 4}, course: {}, guest: {}}
  bookings:
    - {team: course, gpus: 4, from: 3600, until: 7200}
    - {team: course, gpus: 8, from: 36000, until: 72000}
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus
    a1,a,3h,20h,4
    g1,guest,182m,2h,4
    g2,guest,181m,10m,8
    b1,b,4h,20h,4
    class,course,10h,1h,8
    early,guest,0,150m,1
  expect:
    class: {start: 10h, tier: guaranteed}

booked-gpus-come-with-their-cpus:
  teams: {own: {guarantee: 4}, course: {}, guest: {}}
  bookings: [{team: course, gpus: 4, from: 7200, until: 14400}]
  nodes: |
    name,model,gpus,cpus
    n1,H100,8,128
    n2,H100,8,64
  jobs: |
    id,team,submit,duration,gpus,cpus
    lent,guest,0,9h,8,100
    o,own,1m,9h,4,64
    class,course,2h,1h,4,8
  expect:
    class: {start: 2h, tier: guaranteed}

protected-job-keeps-its-own-gpus-when-a-drain-begins:
  teams: {a: {guarantee: 2}, b: {guarantee: 6}, c: {guarantee: 8}, guest: {}}
  bookings:
    - {team: a, gpus: 4, from: 3600, until: 72000}
  drains: [{nodes: n4, from: 0, until: 99999}, {nodes: n4, from: 7200, until: 99999}]
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
    n3,H100,8
    n4,H100,1
  jobs: |
    id,team,submit,duration,gpus,class,priority
    p,a,0,20h,2,protected,0
    c1,c,0,20h,8,standard,0
    s,a,1h,20h,2,standard,5
    g,guest,130m,20h,4,standard,0
    t,a,140m,20h,2,standard,0
    b1,b,3h,1h,6,protected,0
  expect:
    b1: {start: 3h}

waiting-protected-job-leaves-the-booking-to-later-ones:
  teams: {course: {guarantee: 2}, guest: {}}
  bookings: [{team: course, gpus: 8, from: 3600, until: 36000}]
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus,class
    s,course,0,20h,2,standard
    p,course,10m,1h,2,protected
    g1,guest,0,20h,8,standard
    g2,guest,0,20h,6,standard
    class,course,1h,1h,4,standard
  expect:
    class: {start: 1h, tier: guaranteed}
    p: {start: 20h}

waiting-protected-job-leaves-the-booking-to-later-ones-on-a-single-node:
  teams: {course: {guarantee: 2}}
  bookings: [{team: course, gpus: 4, from: 3600, until: 36000}]
  nodes: |
    name,model,gpus
    n1,H100,8
  jobs: |
    id,team,submit,duration,gpus,class
    first,course,0,20h,2,protected
    second,course,10m,1h,2,protected
    class,course,1h,1h,4,standard
  expect:
    class: {start: 1h, tier: guaranteed}
    second: {start: 20h}

booked-node-that-is-in-use-takes-its-gpu-back:
  teams: {own: {guarantee: 7}, course: {}}
  bookings: [{team: course, gpus: 8, from: 3600, until: 36000}]
  drains: [{nodes: "*", gpus: [0], until: 5000}]
  nodes: |
    name,model,gpus
    n1,H100,8
    n2,H100,8
  jobs: |
    id,team,submit,duration,gpus
    o,own,0,20h,7
    small,course,1h,1h,2
    class,course,3h,1h,8
  expect:
    class: {start: 3h, tier: guaranteed}
