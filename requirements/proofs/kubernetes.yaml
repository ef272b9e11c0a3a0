# The tests that prove each requirement on Kubernetes, against a real API server.
ISO-05:
  - tests/test_kube_chart.py::test_deny_stops_gpu_pods_that_go_around_us_in_namespaces_that_opted_in
