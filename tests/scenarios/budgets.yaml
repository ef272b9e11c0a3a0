# The clock starts on Thursday, 1 January 1970, so the first Monday is at 4d.
spent-budget-stops-borrowing-until-monday:
  teams: {a: {guarantee: 1, budget: {gpu_hours: 4, per: week}}}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus
    owned,a,0,3h,1
    borrowed,a,0,3h,1
    in-time,a,119m,0,2
    too-late,a,2h,1h,2
    still-owned,a,5h,1h,1
  expect:
    borrowed: {finish: 3h}
    in-time: {start: 119m}
    too-late: {start: 4d, waits_for: budget-spent}
    still-owned: {start: 5h}
  preemptions: 0

spent-budget-stops-a-teams-children-starting-until-next-month:
  teams:
    lab: {guarantee: 4, budget: {gpu_hours: 2, per: month, then: stop-starting}}
    one: {parent: lab, guarantee: 2}
    two: {parent: lab, guarantee: 2}
    other: {}
  nodes: |
    name,model,gpus
    n1,H100,4
  jobs: |
    id,team,submit,duration,gpus
    spender,one,0,1h,2
    sibling,two,2h,1h,1
    stranger,other,2h,1h,4
  expect:
    sibling: {start: 31d, waits_for: budget-spent}
    stranger: {start: 2h}

job-that-runs-on-spends-the-next-budget-too:
  teams: {a: {budget: {gpu_hours: 10, per: week}}}
  nodes: |
    name,model,gpus
    n1,H100,2
  jobs: |
    id,team,submit,duration,gpus
    long,a,0,5d,1
    early,a,4d9h,0,1
    late,a,4d10h,1h,1
  expect:
    early: {start: 4d9h}
    late: {start: 11d}

# Berlin's clocks go forward on Sunday, 31 March 2030. The week runs from 24 March, 23:00 UTC,
# to 31 March, 22:00 UTC.
week-follows-daylight-saving:
  timezone: Europe/Berlin
  teams: {a: {budget: {gpu_hours: 2, per: week}}}
  nodes: |
    name,model,gpus
    n1,H100,1
  jobs: |
    id,team,submit,duration,gpus
    over-midnight,a,21997d22h,2h,1
    first,a,21999d,1h,1
    second,a,22000d,1h,1
  expect:
    first: {start: 21999d}
    second: {start: 22004d22h, waits_for: budget-spent}
