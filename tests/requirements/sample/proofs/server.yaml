OWN-01:
  - tests/test_a.py::test_server
OWN-02:
  - tests/test_a.py::test_scenario
