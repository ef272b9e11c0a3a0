OWN-01:
  - test_unit::holds
OWN-03:
  - tests/test_a.py::test_scenario[a.b/c]
