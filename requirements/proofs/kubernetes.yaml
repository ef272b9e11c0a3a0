# The tests that prove each requirement on Kubernetes, against a real API server.
ISO-05:
  - tests/test_kube_chart.py::test_deny_stops_gpu_pods_that_go_around_us_in_namespaces_that_opted_in
ISO-04:
  - tests/test_kube_api.py::test_callers_see_and_cancel_what_their_namespaces_allow
  - tests/test_isolation.py::test_a_lead_on_kubernetes_needs_no_right_over_pods
TRA-01:
  - tests/test_kube_api.py::test_callers_see_and_cancel_what_their_namespaces_allow
USE-02:
  - tests/test_kube_api.py::test_callers_see_and_cancel_what_their_namespaces_allow
SEC-01:
  - tests/test_kube_api.py::test_callers_see_and_cancel_what_their_namespaces_allow
  - tests/test_kube_api.py::test_only_a_tickets_own_secret_and_record_identify
  - tests/test_kube_api.py::test_kubectl_gpuaas_knows_token_plugin_and_certificate_users
SEC-05:
  - tests/test_kube_api.py::test_tls_follows_its_files_and_the_plugin_insists_on_the_key
INV-02:
  - tests/test_kube_pods.py::test_models_and_memory_come_from_labels
INV-03:
  - tests/test_kube_pods.py::test_models_are_tried_in_the_order_given
INV-04:
  - tests/test_kube_pods.py::test_models_and_memory_come_from_labels
INV-05:
  - tests/test_kube_pods.py::test_cpus_and_memory_count_whoever_placed_the_pod
INV-07:
  - tests/test_kube_pods.py::test_mig_and_time_slices_are_pools_of_their_own
INV-08:
  - tests/test_kube_dra.py::test_claims_count_against_a_teams_limit_and_get_different_gpus
  - tests/test_kube_dra.py::test_an_owner_takes_back_the_very_gpu_that_it_selects_and_no_other
  - tests/test_kube_dra.py::test_of_options_that_differ_in_count_an_owner_reclaims_one_that_it_owns
  - tests/test_kube_dra.py::test_selectors_get_the_answers_that_kube_scheduler_gives
INV-10:
  - tests/test_kube_pods.py::test_each_vendor_and_a_node_with_no_labels
INV-11:
  - tests/test_kube_pods.py::test_failed_gpus_cordons_and_unready_nodes_are_avoided
SCH-01:
  - tests/test_kube_scheduling.py::test_a_pod_waits_is_told_why_once_and_starts_by_itself
SCH-02:
  - tests/test_kube_scheduling.py::test_no_gpu_is_given_twice
SCH-03:
  - tests/test_kube_scheduling.py::test_a_teams_jobs_start_in_order_of_priority
SCH-04:
  - tests/test_kube_scheduling.py::test_borrowers_share_by_weight_whatever_their_priority
SCH-06:
  - tests/test_kube_workloads.py::test_gpus_are_held_for_a_large_job_and_opportunistic_ones_fill_in
SCH-08:
  - tests/test_kube_gangs.py::test_interleaved_gangs_start_whole_or_not_at_all
  - tests/test_kube_gangs.py::test_no_member_is_bound_if_one_would_be_refused
  - tests/test_kube_manifests.py::test_each_kind_of_pod_group_starts_whole_and_then_grows
  - tests/test_kube_manifests.py::test_one_label_makes_a_job_a_gang_and_its_rounds_start_whole
PRE-01:
  - tests/test_kube_preemption.py::test_priority_counts_within_a_team_only
PRE-02:
  - tests/test_kube_preemption.py::test_an_owner_gets_a_whole_node_for_eight_evictions_after_churn
  - tests/test_kube_preemption.py::test_the_victim_that_loses_least_goes_and_opportunistic_ones_first
PRE-04:
  - tests/test_kube_preemption.py::test_a_job_is_told_loses_no_retry_and_comes_back_in_its_place
PRE-05:
  - tests/test_kube_preemption.py::test_no_finalizer_or_long_termination_period_keeps_an_owner_out
PRE-06:
  - tests/test_kube_preemption.py::test_a_borrower_is_safe_for_its_minimum_run_time
PRE-07:
  - tests/test_kube_preemption.py::test_no_priority_preempts_a_protected_pod
PRE-08:
  - tests/test_kube_preemption.py::test_a_job_is_told_loses_no_retry_and_comes_back_in_its_place
PRE-09:
  - tests/test_kube_preemption.py::test_a_job_is_told_loses_no_retry_and_comes_back_in_its_place
PRE-11:
  - tests/test_kube_preemption.py::test_equal_claims_never_preempt_each_other
OWN-01:
  - tests/test_kube_scheduling.py::test_an_owner_gets_its_share_from_any_priority_and_keeps_it
OWN-02:
  - tests/test_kube_scheduling.py::test_an_owner_gets_its_share_from_any_priority_and_keeps_it
  - tests/test_kube_preemption.py::test_eight_evictions_also_when_the_scheduler_is_killed_in_the_middle
OWN-03:
  - tests/test_kube_scheduling.py::test_an_owner_gets_its_share_from_any_priority_and_keeps_it
OWN-04:
  - tests/test_kube_scheduling.py::test_models_have_their_own_quota_and_are_chosen_by_name_or_memory
OWN-05:
  - tests/test_kube_scheduling.py::test_a_limit_holds_and_calls_no_autoscaler
OWN-07:
  - tests/test_kube_scheduling.py::test_a_limit_holds_and_calls_no_autoscaler
OWN-09:
  - tests/test_kube_preemption.py::test_an_owner_gets_a_whole_node_for_eight_evictions_after_churn
ISO-01:
  - tests/test_kube_scheduling.py::test_the_team_follows_from_the_namespace
  - tests/test_kube_preemption.py::test_what_a_user_writes_on_a_borrowed_pod_does_not_protect_it
ISO-02:
  - tests/test_kube_scheduling.py::test_the_team_follows_from_the_namespace
ISO-06:
  - tests/test_kube_scheduling.py::test_borrowers_share_by_weight_whatever_their_priority
  - tests/test_kube_preemption.py::test_priority_counts_within_a_team_only
OPP-01:
  - tests/test_kube_scheduling.py::test_an_owner_gets_its_share_from_any_priority_and_keeps_it
OPP-02:
  - tests/test_kube_preemption.py::test_the_victim_that_loses_least_goes_and_opportunistic_ones_first
OPP-03:
  - tests/test_kube_scheduling.py::test_a_limit_holds_and_calls_no_autoscaler
OPP-04:
  - tests/test_kube_scheduling.py::test_a_limit_holds_and_calls_no_autoscaler
OPP-06:
  - tests/test_kube_preemption.py::test_borrowed_work_is_promoted_where_it_stands_and_is_then_safe
OPP-07:
  - tests/test_kube_preemption.py::test_long_borrowing_is_rebalanced
WRK-01:
  - tests/test_kube_workloads.py::test_services_and_notebooks_count_against_the_same_limit_as_batch_jobs
WRK-02:
  - tests/test_kube_workloads.py::test_services_and_notebooks_count_against_the_same_limit_as_batch_jobs
WRK-03:
  - tests/test_kube_workloads.py::test_services_and_bare_pods_are_protected_where_their_team_owns_gpus
WRK-04:
  - tests/test_kube_workloads.py::test_a_rolling_update_borrows_and_then_inherits_the_guarantee
FBK-01:
  - tests/test_kube_scheduling.py::test_a_pod_waits_is_told_why_once_and_starts_by_itself
FBK-02:
  - tests/test_kube_scheduling.py::test_a_pod_waits_is_told_why_once_and_starts_by_itself
  - tests/test_kube_scheduling.py::test_a_limit_holds_and_calls_no_autoscaler
FBK-05:
  - tests/test_kube_preemption.py::test_a_job_is_told_loses_no_retry_and_comes_back_in_its_place
FBK-06:
  - tests/test_kube_preemption.py::test_borrowed_work_is_promoted_where_it_stands_and_is_then_safe
  - tests/test_kube_scheduling.py::test_a_pod_waits_is_told_why_once_and_starts_by_itself
FBK-07:
  - tests/test_kube_scheduling.py::test_a_pod_that_no_node_can_hold_starts_when_one_comes
POL-01:
  - tests/test_kube_scheduling.py::test_a_new_policy_file_applies_and_a_bad_one_does_not
  - tests/test_kube_scheduling.py::test_the_policy_can_be_a_config_map_whose_last_good_version_outlasts_a_restart
POL-02:
  - tests/test_kube_scheduling.py::test_a_new_policy_file_applies_and_a_bad_one_does_not
ADO-01:
  - tests/test_kube_scheduling.py::test_it_can_be_confined_to_nodes_and_namespaces
ADO-02:
  - tests/test_kube_scheduling.py::test_other_schedulers_gpu_pods_are_charged_and_never_touched
  - tests/test_kube_restart.py::test_a_first_start_believes_no_more_tier_than_the_policy_allows
ADO-03:
  - tests/test_kube_watch.py::test_it_reports_use_and_idleness_and_changes_nothing
  - tests/test_kube_watch.py::test_the_chart_grants_only_reading
  - tests/test_kube_watch.py::test_a_command_that_would_change_something_is_refused
  - tests/test_kube_watch.py::test_its_history_outlasts_a_restart_and_is_replayed_with_the_real_waits
ADO-04:
  - tests/test_kube_unchanged.py::test_three_workloads_run_with_one_line_added_and_nothing_else_altered
  - tests/test_kube_manifests.py::test_each_dialect_gives_team_priority_class_and_time_limit
  - tests/test_kube_manifests.py::test_a_volcano_job_that_names_us_is_let_to_make_its_pods
  - tests/test_kube_operators.py::test_a_train_jobs_job_set_is_one_gang_that_survives_preemption
  - tests/test_kube_operators.py::test_a_volcano_job_and_an_old_mpi_job_take_no_victim_for_a_failure
ADO-05:
  - tests/test_kube_restart.py::test_leaving_takes_off_every_mark_and_kube_scheduler_takes_the_rest
  - tests/test_kube_manifests.py::test_it_answers_to_old_names_only_if_told_and_leaves_no_mark
  - tests/test_kube_operators.py::test_only_our_own_suspension_of_a_ray_job_is_ended_and_none_is_left
REL-01:
  - tests/test_kube_restart.py::test_a_restart_changes_nothing_for_running_pods
REL-02:
  - tests/test_kube_restart.py::test_no_pod_is_lost_or_counted_twice_however_often_it_is_killed
  - tests/test_kills_kube.py::test_nothing_is_lost_or_done_twice_however_a_scheduler_is_killed
REL-03:
  - tests/test_kube_workloads.py::test_gpus_are_free_however_a_pod_ends
REL-04:
  - tests/test_kube_restart.py::test_a_second_instance_does_nothing_until_the_first_has_stopped
  - tests/test_faults_kube.py::test_an_instance_paused_past_its_lease_leaves_the_work_to_its_replacement
REL-05:
  - tests/test_backup.py::test_a_clusters_history_and_queue_come_back
USE-01:
  - tests/test_kube_scheduling.py::test_a_bad_setting_is_named_and_can_be_mended
  - tests/test_kube_scheduling.py::test_the_team_follows_from_the_namespace
USE-03:
  - tests/test_kube_scheduling.py::test_an_owner_gets_its_share_from_any_priority_and_keeps_it
OWN-11:
  - tests/test_kube_terms.py::test_an_idle_dedicated_node_is_not_had_by_asking_for_it
  - tests/test_kube_chart.py::test_deny_stops_gpu_pods_that_go_around_us_in_namespaces_that_opted_in
  - tests/test_kube_terms.py::test_dedicated_and_drained_nodes_take_nobody_else
POL-05:
  - tests/test_kube_terms.py::test_a_team_gets_only_the_priorities_and_classes_that_it_may_use
POL-06:
  - tests/test_kube_terms.py::test_no_pod_runs_longer_than_its_team_may
SCH-05:
  - tests/test_kube_sharing.py::test_the_team_that_has_just_had_the_gpus_goes_second
SCH-07:
  - tests/test_kube_sharing.py::test_a_hold_is_filled_only_by_what_ends_in_time
SCH-09:
  - tests/test_kube_sharing.py::test_an_elastic_job_gives_an_owner_its_gpus_and_goes_on
SCH-10:
  - tests/test_kube_sharing.py::test_small_pods_leave_whole_nodes_for_large_ones
OWN-06:
  - tests/test_kube_sharing.py::test_children_share_their_parents_quota
OWN-08:
  - tests/test_kube_controls.py::test_a_spent_budget_is_whole_again_in_the_next_week
OWN-10:
  - tests/test_kube_controls.py::test_booked_gpus_are_lent_until_their_time_and_then_cleared
INV-06:
  - tests/test_kube_sharing.py::test_two_halves_share_a_time_sliced_gpu_and_a_third_waits
INV-09:
  - tests/test_kube_sharing.py::test_a_gang_takes_the_rack_that_has_room_for_it
POL-03:
  - tests/test_kube_security.py::test_a_malformed_or_contradictory_policy_is_refused_with_its_cause
POL-04:
  - tests/test_trying_policies.py::test_on_kubernetes
  - tests/test_kube_replay.py::test_an_admin_replays_through_kubectl_and_a_user_may_not
SEC-02:
  - tests/test_kube_security.py::test_a_user_cannot_raise_their_teams_quota
SEC-03:
  - tests/test_kube_security.py::test_a_pod_runs_as_it_was_written_and_gains_no_right
  - tests/test_kube_manifests.py::test_a_queue_gives_no_namespace_another_team
SEC-04:
  - tests/test_kube_security.py::test_a_pods_secrets_are_in_no_log_or_report
SEC-07:
  - tests/test_kube_security.py::test_bad_requests_are_refused_and_the_next_is_answered
ISO-03:
  - tests/test_isolation.py::test_nothing_that_a_user_can_fetch_tells_of_another_teams_jobs[kubernetes]
  - tests/test_kube_monitoring.py::test_a_stream_has_only_the_namespaces_that_its_reader_may_list
OPP-05:
  - tests/test_kube_idle.py::test_a_demoted_pod_yields_to_a_borrower
  - tests/test_kube_idle.py::test_an_idle_pod_is_ended_unless_it_is_protected_or_not_ours
FBK-03:
  - tests/test_kube_why.py::test_equal_pods_are_told_their_places_and_start_in_that_order
FBK-04:
  - tests/test_estimates.py::test_pods_get_estimates_within_their_constraints
FBK-09:
  - tests/test_kube_monitoring.py::test_prometheus_scrapes_over_tls_and_a_webhook_hears_of_a_preemption
OBS-02:
  - tests/test_kube_accounts.py::test_tampering_shows_in_a_log_of_100_records
OBS-03:
  - tests/test_kube_monitoring.py::test_prometheus_scrapes_over_tls_and_a_webhook_hears_of_a_preemption
OBS-04:
  - tests/test_kube_accounts.py::test_each_user_has_their_gpu_hours_also_after_a_restart
OBS-05:
  - tests/test_dashboard.py::test_on_kubernetes_jobs_and_each_teams_use_are_shown
INV-01:
  - tests/test_kube_accounts.py::test_the_inventory_has_each_gpus_node_model_and_holder
TRA-02:
  - tests/test_published_rules.py::test_the_manual_foretells_who_starts[kubernetes-high]
  - tests/test_published_rules.py::test_the_manual_foretells_who_starts[kubernetes-new]
  - tests/test_published_rules.py::test_the_manual_foretells_who_starts[kubernetes-plain]
  - tests/test_published_rules.py::test_the_manual_foretells_who_is_preempted[kubernetes-spare]
  - tests/test_published_rules.py::test_the_manual_foretells_who_is_preempted[kubernetes-young]
  - tests/test_published_rules.py::test_the_manual_foretells_who_is_preempted[kubernetes-old]
TRA-03:
  - tests/test_kube_accounts.py::test_guarantees_beyond_the_hardware_are_warned_of
OBS-01:
  - tests/test_kube_accounts.py::test_each_step_has_its_time_and_actor_after_its_pod_is_gone
  - tests/test_kube_chart.py::test_a_change_of_the_policy_must_name_its_true_author
PRE-03:
  - tests/test_kube_why.py::test_the_pod_that_has_just_saved_is_the_victim_and_is_told_what_it_lost
