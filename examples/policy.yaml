# Three teams share the 40 GPUs in nodes.csv. docs/policy.md describes every key.
teams:
  vision:
    guarantee: {H100: 20}
  speech:
    guarantee: {H100: 12, A100: 4}
  students:  # owns nothing, and borrows what is idle
    limit: 12
    user_limit: 8
priorities: {urgent: 100}
prices:  # made up, for each GPU-hour
  currency: EUR
  guaranteed: {H100: 2.5, A100: 1.2}
  borrowed: {H100: 1.5, A100: 0.7}
