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
