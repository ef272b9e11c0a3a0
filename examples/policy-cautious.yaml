# policy.yaml for owners who are wary of sharing: each lends at most 4 GPUs of a model at a time.
teams:
  vision:
    guarantee: {H100: 20}
    lend_limit: 4
  speech:
    guarantee: {H100: 12, A100: 4}
    lend_limit: 4
  students:
    limit: 12
    user_limit: 8
priorities: {urgent: 100}
prices:
  currency: EUR
  guaranteed: {H100: 2.5, A100: 1.2}
  borrowed: {H100: 1.5, A100: 0.7}
