OWN-01:
  - tests/test_b.py::TestCluster::test_pods
SEC-01:
  - tests/test_b.py::TestCluster::test_pods
