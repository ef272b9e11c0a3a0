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
