# The tests that prove each requirement on Kubernetes, against a real API server.
ISO-05:
  - tests/test_kube_chart.py::test_deny_stops_gpu_pods_that_go_around_us_in_namespaces_that_opted_in
ISO-04:
  - tests/test_kube_api.py::test_callers_see_and_cancel_what_their_namespaces_allow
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
INV-10:
  - tests/test_kube_pods.py::test_each_vendor_and_a_node_with_no_labels
INV-11:
  - tests/test_kube_pods.py::test_failed_gpus_cordons_and_unready_nodes_are_avoided
