# Evidence from the engine alone. It stands for no backend, but a failure here fails the requirement.
SCH-02:
  - test_property::promises_hold_in_random_worlds
SCH-04:
  - tests/test_scenarios.py::test_scenario[long-borrowing-is-rebalanced-by-weight]
SCH-05:
  - tests/test_scenarios.py::test_scenario[recent-heavy-borrower-goes-second]
SCH-06:
  - tests/test_scenarios.py::test_scenario[large-borrower-does-not-starve]
  - tests/test_scenarios.py::test_scenario[large-job-is-not-overtaken-by-small-ones]
SCH-07:
  - tests/test_scenarios.py::test_scenario[hold-is-filled-by-jobs-that-end-in-time]
SCH-08:
  - tests/test_scenarios.py::test_scenario[gang-stops-whole]
  - tests/test_scenarios.py::test_scenario[no-preemption-for-a-gang-that-still-does-not-fit]
PRE-01:
  - tests/test_scenarios.py::test_scenario[priority-still-works-with-a-node-down]
  - tests/test_scenarios.py::test_scenario[priority-means-nothing-between-teams]
PRE-02:
  - tests/test_scenarios.py::test_scenario[smallest-sufficient-victim]
  - tests/test_scenarios.py::test_scenario[no-preemption-without-a-place-on-a-node]
  - tests/test_scenarios.py::test_scenario[victim-is-chosen-once]
  - test_property::promises_hold_in_random_worlds
PRE-03:
  - tests/test_scenarios.py::test_scenario[victim-with-a-fresh-checkpoint-goes-first]
PRE-04:
  - tests/test_scenarios.py::test_scenario[freed-gpus-are-held-while-a-slower-victim-stops]
  - test_property::promises_hold_in_random_worlds
PRE-05:
  - tests/test_scenarios.py::test_scenario[slow-victim-is-cut-off-at-grace]
PRE-06:
  - tests/test_scenarios.py::test_scenario[min-runtime-lets-a-borrower-make-progress]
  - test_property::promises_hold_in_random_worlds
PRE-07:
  - tests/test_scenarios.py::test_scenario[protected-job-waits-rather-than-borrow-and-is-never-preempted]
  - test_property::promises_hold_in_random_worlds
PRE-11:
  - tests/test_scenarios.py::test_scenario[equal-claims-never-preempt-each-other]
  - tests/test_scenarios.py::test_scenario[rebalancing-and-holds-do-not-take-turns]
OWN-01:
  - tests/test_scenarios.py::test_scenario[owner-reclaims-from-a-full-cluster]
  - test_property::promises_hold_in_random_worlds
OWN-02:
  - tests/test_scenarios.py::test_scenario[owner-reclaims-from-a-full-cluster]
  - tests/test_scenarios.py::test_scenario[priority-means-nothing-between-teams]
  - test_property::promises_hold_in_random_worlds
OWN-03:
  - tests/test_scenarios.py::test_scenario[shortfall-spares-what-runs-guaranteed]
  - test_property::promises_hold_in_random_worlds
OWN-04:
  - tests/test_scenarios.py::test_scenario[limit-on-one-model-leaves-the-others]
  - tests/test_scenarios.py::test_scenario[borrowing-one-model-keeps-the-guarantee-on-another]
OWN-05:
  - tests/test_scenarios.py::test_scenario[team-and-user-limits]
  - test_property::promises_hold_in_random_worlds
OWN-06:
  - tests/test_scenarios.py::test_scenario[child-owns-its-part-of-the-parent]
  - tests/test_scenarios.py::test_scenario[parent-limit-covers-its-children-together]
  - tests/test_scenarios.py::test_scenario[sibling-has-first-call-on-idle-gpus]
OWN-07:
  - tests/test_scenarios.py::test_scenario[user-limit-holds-inside-a-guarantee]
  - test_property::promises_hold_in_random_worlds
OWN-09:
  - tests/test_scenarios.py::test_scenario[owner-gets-a-whole-node-however-others-scatter]
  - test_property::promises_hold_in_random_worlds
ISO-06:
  - tests/test_scenarios.py::test_scenario[priority-means-nothing-between-teams]
OPP-01:
  - tests/test_scenarios.py::test_scenario[waiting-owner-does-not-freeze-lending]
  - test_property::promises_hold_in_random_worlds
OPP-02:
  - tests/test_scenarios.py::test_scenario[opportunistic-job-yields-first-and-to-everyone]
OPP-04:
  - tests/test_scenarios.py::test_scenario[what-is-not-lent-stays-free]
  - tests/test_scenarios.py::test_scenario[team-that-lends-nothing-leaves-only-the-unowned]
OPP-06:
  - tests/test_scenarios.py::test_scenario[borrower-is-promoted-without-a-restart]
OPP-07:
  - tests/test_scenarios.py::test_scenario[long-borrowing-is-rebalanced-by-weight]
FBK-02:
  - tests/test_scenarios.py::test_scenario[idle-gpus-on-different-nodes-are-fragmented]
  - tests/test_scenarios.py::test_scenario[idle-gpus-behind-busy-cpus]
  - test_property::promises_hold_in_random_worlds
FBK-07:
  - tests/test_scenarios.py::test_scenario[each-impossible-job-is-told-why]
INV-02:
  - tests/test_scenarios.py::test_scenario[models-do-not-block-each-other]
INV-05:
  - tests/test_scenarios.py::test_scenario[idle-gpus-behind-busy-cpus]
  - tests/test_scenarios.py::test_scenario[owner-gets-cpus-back-with-its-gpus]
INV-06:
  - tests/test_scenarios.py::test_scenario[fractions-fit-one-card-or-wait]
SCH-09:
  - tests/test_scenarios.py::test_scenario[elastic-job-shrinks-for-others-and-loses-no-work]
OWN-08:
  - tests/test_scenarios.py::test_scenario[spent-budget-stops-a-teams-children-starting-until-next-month]
OWN-10:
  - tests/test_scenarios.py::test_scenario[booked-gpus-are-lent-until-then-and-free-on-the-minute]
  - test_property::promises_hold_in_random_worlds
OWN-11:
  - tests/test_scenarios.py::test_scenario[dedicated-node-is-never-lent]
INV-09:
  - tests/test_scenarios.py::test_scenario[gang-waits-for-one-rack-if-it-requires-one]
POL-01:
  - tests/test_files.py::test_how_a_file_was_saved_changes_nothing
  - tests/test_files.py::test_anchors_and_json_change_nothing
  - tests/test_import_kueue.py::test_the_policy_schedules_as_the_quotas_say
POL-03:
  - tests/test_files.py::test_a_file_past_a_limit_is_refused
POL-04:
  - tests/test_traces.py::test_sacct_gives_each_run_its_gpus_and_time
  - tests/test_traces.py::test_every_row_is_a_job_or_is_counted_with_its_reason
  - tests/test_traces.py::test_any_csv_through_a_mapping
  - tests/test_traces.py::test_nodes_from_sinfo
USE-01:
  - tests/test_traces.py::test_a_file_that_will_not_do_gets_a_command_whose_file_will
  - tests/test_traces.py::test_day_or_month_first_is_never_guessed
  - tests/test_traces.py::test_what_cannot_be_read_is_refused_with_its_cause
