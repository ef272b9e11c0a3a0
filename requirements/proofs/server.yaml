# The tests that prove each requirement on one server, with the real program.
SCH-01:
  - tests/test_server_conformance.py::test_a_job_waits_its_turn_and_shows_each_state
SCH-02:
  - tests/test_server_conformance.py::test_no_gpu_is_in_two_jobs_at_once
SCH-03:
  - tests/test_server_conformance.py::test_a_team_starts_its_jobs_by_priority
SCH-04:
  - tests/test_server_conformance.py::test_contested_gpus_are_divided_by_weight
SCH-05:
  - tests/test_server_conformance.py::test_the_team_that_has_just_had_the_gpus_goes_second
SCH-06:
  - tests/test_server_conformance.py::test_gpus_are_held_for_a_large_job_and_filled_only_by_what_ends_in_time
SCH-07:
  - tests/test_server_conformance.py::test_gpus_are_held_for_a_large_job_and_filled_only_by_what_ends_in_time
PRE-01:
  - tests/test_server_conformance.py::test_an_urgent_job_preempts_only_in_its_own_team
PRE-02:
  - tests/test_server_conformance.py::test_only_as_many_jobs_are_preempted_as_the_owner_needs
PRE-04:
  - tests/test_server_conformance.py::test_a_victim_has_its_notice_to_save_in
PRE-05:
  - tests/test_server_sharing.py::test_a_victim_that_ignores_notice_is_killed_whole_after_grace
  - tests/test_server_restart.py::test_the_deadline_holds_with_no_service
PRE-06:
  - tests/test_server_conformance.py::test_a_borrower_is_safe_for_its_minimum_run_time
PRE-07:
  - tests/test_server_conformance.py::test_a_protected_job_yields_to_nobody
PRE-08:
  - tests/test_server_sharing.py::test_two_users_borrow_reclaim_and_resume
PRE-09:
  - tests/test_server_sharing.py::test_a_preempted_job_keeps_its_place_in_line
PRE-11:
  - tests/test_server_conformance.py::test_long_borrowing_is_rebalanced_and_then_settles
OWN-01:
  - tests/test_server_conformance.py::test_an_owner_gets_its_share_back_from_a_flood_of_urgent_jobs
OWN-02:
  - tests/test_server_conformance.py::test_an_owner_gets_its_share_back_from_a_flood_of_urgent_jobs
  - tests/test_server_sharing.py::test_two_users_borrow_reclaim_and_resume
OWN-03:
  - tests/test_server_conformance.py::test_guaranteed_work_is_safe_from_another_team
OWN-04:
  - tests/test_server_conformance.py::test_quota_is_set_for_each_model
OWN-05:
  - tests/test_server_conformance.py::test_a_limit_caps_borrowing_and_each_wait_has_its_own_reason
OWN-06:
  - tests/test_server_conformance.py::test_children_share_their_parents_quota
OWN-07:
  - tests/test_server_conformance.py::test_a_user_limit_leaves_room_for_a_colleague
ISO-01:
  - tests/test_server_access.py::test_a_request_cannot_choose_who_it_is
  - tests/test_server_access.py::test_the_team_is_the_callers_only_one
ISO-04:
  - tests/test_server_access.py::test_only_its_owner_and_root_control_a_job
  - tests/test_isolation.py::test_a_lead_sees_and_cancels_the_jobs_of_a_team_and_its_descendants
ISO-06:
  - tests/test_server_conformance.py::test_priority_gains_nothing_against_another_team
OPP-01:
  - tests/test_server_conformance.py::test_only_as_many_jobs_are_preempted_as_the_owner_needs
  - tests/test_server_sharing.py::test_two_users_borrow_reclaim_and_resume
OPP-02:
  - tests/test_server_conformance.py::test_opportunistic_jobs_fill_the_gpus_and_yield_to_every_owner
OPP-03:
  - tests/test_server_conformance.py::test_a_limit_caps_borrowing_and_each_wait_has_its_own_reason
OPP-04:
  - tests/test_server_conformance.py::test_what_is_not_lent_is_ready_for_its_owner
OPP-06:
  - tests/test_server_conformance.py::test_a_promoted_job_is_safe_without_a_restart
OPP-07:
  - tests/test_server_conformance.py::test_long_borrowing_is_rebalanced_and_then_settles
WRK-01:
  - tests/test_server_conformance.py::test_a_service_counts_against_the_same_limit_as_batch_jobs
WRK-02:
  - tests/test_server_conformance.py::test_a_shell_counts_against_its_team_while_it_is_open
  - tests/test_server_run.py::test_the_command_has_the_terminal_and_gets_ctrl_c_once
  - tests/test_server_interactive.py::test_a_shell_counts_against_its_team_until_it_is_left
FBK-01:
  - tests/test_server_conformance.py::test_a_job_waits_its_turn_and_shows_each_state
FBK-02:
  - tests/test_server_conformance.py::test_a_limit_caps_borrowing_and_each_wait_has_its_own_reason
FBK-05:
  - tests/test_server_sharing.py::test_two_users_borrow_reclaim_and_resume
  - tests/test_server_run.py::test_a_preempted_run_says_who_and_why
FBK-06:
  - tests/test_server_sharing.py::test_two_users_borrow_reclaim_and_resume
  - tests/test_server_sharing.py::test_a_borrower_is_promoted_and_priority_takes_the_guarantee
FBK-07:
  - tests/test_server_input.py::test_a_job_that_can_never_run_is_refused
FBK-08:
  - tests/test_server_sharing.py::test_two_users_borrow_reclaim_and_resume
  - tests/test_server_batch.py::test_a_followed_log_goes_on_through_restarts_of_the_job_and_the_service
INV-01:
  - tests/test_server_conformance.py::test_gpus_are_discovered_and_listed_with_their_model
INV-02:
  - tests/test_server_conformance.py::test_a_job_waits_for_the_model_that_it_named
INV-03:
  - tests/test_server_conformance.py::test_models_are_tried_in_the_jobs_order
INV-06:
  - tests/test_server_conformance.py::test_two_halves_share_a_gpu_and_a_third_waits
POL-01:
  - tests/test_server_conformance.py::test_three_lines_of_policy_give_ownership_and_borrowing
  - tests/test_policy.py::test_every_key_is_read
POL-02:
  - tests/test_server_reload.py::test_a_raised_limit_starts_waiting_jobs_and_restarts_none
  - tests/test_server_reload.py::test_a_lowered_guarantee_demotes_standard_jobs_and_spares_protected_ones
POL-03:
  - tests/test_server_reload.py::test_a_broken_file_is_refused_whole_until_it_is_mended
  - tests/test_server_input.py::test_a_bad_policy_or_gpu_list_leaves_nothing_behind
  - tests/test_policy.py::test_a_bad_policy_is_explained
ADO-04:
  - tests/test_server_access.py::test_arguments_environment_directory_and_output_are_bytes
  - tests/test_server_run.py::test_pipes_and_exit_status_are_the_commands
ADO-06:
  - tests/test_package.py::test_it_runs_jobs_with_the_checkout_gone_and_its_removal_keeps_the_records
  - tests/test_server_sharing.py::test_two_users_borrow_reclaim_and_resume
REL-01:
  - tests/test_server_restart.py::test_jobs_run_and_end_while_the_service_is_dead
  - tests/test_server_run.py::test_runs_survive_a_restart_of_the_service
  - tests/test_server_restart.py::test_an_upgrade_disturbs_no_job
REL-02:
  - tests/test_server_restart.py::test_each_job_runs_once_wherever_the_service_is_killed
  - tests/test_kills_server.py::test_nothing_is_lost_or_done_twice_however_a_server_is_killed
  - tests/test_server_restart.py::test_a_reboot_requeues_the_batch_jobs_that_it_interrupts
REL-03:
  - tests/test_server_conformance.py::test_gpus_come_free_however_a_job_ends
  - tests/test_server_sharing.py::test_a_killed_supervisor_leaves_nothing_on_the_gpus
TRA-01:
  - tests/test_server_conformance.py::test_a_member_sees_the_teams_quota_and_use
TRA-03:
  - tests/test_server_conformance.py::test_guarantees_beyond_the_hardware_are_warned_of
USE-01:
  - tests/test_server_input.py::test_a_job_that_can_never_run_is_refused
  - tests/test_server_input.py::test_wrong_usage_is_explained
  - tests/test_cli.py::test_the_service_guesses_named_values_and_a_jobs_own_options_stay_its_own
USE-02:
  - tests/test_server_conformance.py::test_a_program_submits_inspects_and_cancels
USE-03:
  - tests/test_server_conformance.py::test_three_lines_of_policy_give_ownership_and_borrowing
SEC-01:
  - tests/test_server_access.py::test_a_request_cannot_choose_who_it_is
SEC-02:
  - tests/test_server_reload.py::test_a_user_cannot_raise_their_teams_guarantee
SEC-03:
  - tests/test_server_access.py::test_a_job_has_its_users_account_and_no_more
  - tests/test_server_privilege.py::test_a_users_environment_and_paths_are_not_used_as_root
SEC-04:
  - tests/test_server_conformance.py::test_a_secret_is_in_no_log_or_report
  - tests/test_server_restart.py::test_an_environment_is_kept_only_while_its_job_can_run
  - tests/test_server_privilege.py::test_a_secret_is_in_no_record
SEC-07:
  - tests/test_server_input.py::test_malformed_requests_are_refused
  - tests/test_server_input.py::test_clients_that_hang_up_leak_nothing
INV-04:
  - tests/test_server_conformance.py::test_a_job_waits_for_a_gpu_with_the_memory_that_it_named
POL-05:
  - tests/test_server_terms.py::test_a_team_gets_only_the_priorities_and_classes_that_it_may_use
POL-06:
  - tests/test_server_terms.py::test_no_job_runs_longer_than_its_team_may
SCH-09:
  - tests/test_server_elastic.py::test_an_owner_takes_the_extras_first_and_they_come_back
OWN-08:
  - tests/test_server_budgets.py::test_a_spent_budget_outlasts_a_kill_and_is_whole_again_in_the_next_week
OWN-10:
  - tests/test_server_calendar.py::test_booked_gpus_are_lent_until_then_and_kept_for_the_team
POL-04:
  - tests/test_trying_policies.py::test_on_a_server
  - tests/test_replay.py::test_more_nodes_and_another_policy_stand_beside_what_ran
ISO-03:
  - tests/test_isolation.py::test_nothing_that_a_user_can_fetch_tells_of_another_teams_jobs[server]
  - tests/test_notifications.py::test_another_team_s_events_are_not_shown
OPP-05:
  - tests/test_server_idle.py::test_an_idle_job_loses_its_gpu_to_one_that_waits_and_a_working_one_runs_on
  - tests/test_server_idle.py::test_an_idle_job_is_warned_and_then_ended
FBK-03:
  - tests/test_server_why.py::test_equal_jobs_are_told_their_places_and_start_in_that_order
FBK-04:
  - tests/test_estimates.py::test_a_server_shows_the_expected_and_the_latest_start
FBK-09:
  - tests/test_notifications.py::test_a_user_is_told_of_start_and_preemption_as_json_and_in_slack
OBS-01:
  - tests/test_audit.py::test_a_day_and_a_restart_later_each_step_has_its_time_and_actor
  - tests/test_audit.py::test_submissions_decisions_and_admin_actions_are_recorded_with_their_actor
OBS-02:
  - tests/test_audit.py::test_tampering_shows_in_a_log_of_100_records
OBS-03:
  - tests/test_monitoring.py::test_prometheus_collects_allocation_and_waiting_and_answers_the_dashboard
OBS-04:
  - tests/test_usage.py::test_each_user_has_their_gpu_hours_also_after_a_restart
OBS-05:
  - tests/test_dashboard.py::test_jobs_and_each_teams_use_appear_by_themselves
TRA-02:
  - tests/test_published_rules.py::test_the_manual_foretells_who_starts[server-high]
  - tests/test_published_rules.py::test_the_manual_foretells_who_starts[server-new]
  - tests/test_published_rules.py::test_the_manual_foretells_who_starts[server-plain]
  - tests/test_published_rules.py::test_the_manual_foretells_who_is_preempted[server-spare]
  - tests/test_published_rules.py::test_the_manual_foretells_who_is_preempted[server-young]
  - tests/test_published_rules.py::test_the_manual_foretells_who_is_preempted[server-old]
SEC-05:
  - tests/test_monitoring.py::test_a_private_key_is_served_and_renewed
  - tests/test_monitoring.py::test_the_network_gets_health_and_metrics_and_nothing_else
PRE-03:
  - tests/test_server_checkpoints.py::test_the_job_that_has_just_saved_is_the_victim
ISO-05:
  - tests/test_server_enforcement.py::test_the_fence_refuses_gpus_to_whoever_skips_the_queue
  - tests/test_server_strangers.py::test_the_policy_ends_a_persons_process_and_spares_the_rest
  - tests/test_server_combined.py::test_adopting_is_no_way_round_a_limit_or_a_drain
INV-05:
  - tests/test_server_enforcement.py::test_a_job_waits_until_its_cpus_and_memory_are_free_too
INV-07:
  - tests/test_server_hardware.py::test_each_mig_instance_goes_to_a_job_of_its_own
INV-11:
  - tests/test_server_hardware.py::test_a_failed_gpu_is_avoided_until_it_is_well
WRK-03:
  - tests/test_server_interactive.py::test_a_session_waits_for_its_teams_own_gpus
  - tests/test_server_interactive.py::test_the_policy_can_let_sessions_borrow
ADO-01:
  - tests/test_server_moving.py::test_work_on_drained_gpus_goes_on_in_the_old_way
ADO-02:
  - tests/test_server_strangers.py::test_installing_on_a_busy_server_stops_nothing
ADO-05:
  - tests/test_server_moving.py::test_removing_the_service_leaves_jobs_running_and_lists_those_that_wait
REL-05:
  - tests/test_backup.py::test_a_backup_of_a_running_service_brings_back_ended_and_waiting_jobs
  - tests/test_backup.py::test_backups_taken_amid_writes_are_each_of_one_moment
SEC-06:
  - tests/test_server_combined.py::test_a_job_that_clears_its_environment_opens_one_gpu_of_eight
