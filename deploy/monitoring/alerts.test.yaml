# promtool test rules alerts.test.yaml. Each alert is silent at first, and then fires.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'gpuaas_start_time_seconds{job="gpus", instance="a"}', values: 1x10 stale}
      - {series: 'gpuaas_start_time_seconds{job="moved", instance="b"}', values: 1x10 stale}
      - {series: 'gpuaas_start_time_seconds{job="moved", instance="c"}', values: _x12 1x20}
    alert_rule_test:
      - {alertname: GpuaasDown, eval_time: 14m}
      - alertname: GpuaasDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: gpus}
            exp_annotations:
              summary: "gpuaas does not answer. Running jobs go on, and no job starts."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_longest_owner_wait_seconds{team="vision"}', values: 0+60x30}
      - {series: 'gpuaas_longest_owner_wait_seconds{team="speech"}', values: 120x30}
    alert_rule_test:
      - {alertname: GpuaasOwnerWaiting, eval_time: 15m}
      - alertname: GpuaasOwnerWaiting
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: critical, team: vision}
            exp_annotations:
              summary: "Team vision has waited over 15 minutes for GPUs that it owns."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_promised_gpus{model="H100"}', values: 16x40}
      - {series: 'gpuaas_healthy_gpus{model="H100"}', values: 16x15 14x25}
    alert_rule_test:
      - {alertname: GpuaasGuaranteesExceedHealthyGpus, eval_time: 20m}
      - alertname: GpuaasGuaranteesExceedHealthyGpus
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, model: H100}
            exp_annotations:
              summary: "Guarantees of H100 are short by 2."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_gpus{model="H100"}', values: 16x80}
      - {series: 'gpuaas_healthy_gpus{model="H100"}', values: 16x35 15x45}
    alert_rule_test:
      - {alertname: GpuaasUnhealthyGpus, eval_time: 60m}
      - alertname: GpuaasUnhealthyGpus
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, model: H100}
            exp_annotations:
              summary: "1 × H100 cannot be used."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_overdue_stop_seconds', values: 0+60x10}
    alert_rule_test:
      - {alertname: GpuaasJobWontStop, eval_time: 5m}
      - alertname: GpuaasJobWontStop
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "A job still holds its GPUs over 5 minutes after its deadline."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_preemption_paused', values: 0x70 1x70}
    alert_rule_test:
      - {alertname: GpuaasPreemptionPaused, eval_time: 2h}
      - alertname: GpuaasPreemptionPaused
        eval_time: 135m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Preemption has been paused for an hour, so owners wait for borrowers."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_turn_duration_seconds_bucket{le="1"}', values: 0+10x30 300x40}
      - {series: 'gpuaas_turn_duration_seconds_bucket{le="5"}', values: 0+10x70}
      - {series: 'gpuaas_turn_duration_seconds_bucket{le="+Inf"}', values: 0+10x70}
    alert_rule_test:
      - {alertname: GpuaasSlowTurns, eval_time: 40m}
      - alertname: GpuaasSlowTurns
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Scheduling takes over a second a turn. Check the ledger's disk."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_warnings', values: 0x35 1x40}
    alert_rule_test:
      - {alertname: GpuaasNeedsAttention, eval_time: 60m}
      - alertname: GpuaasNeedsAttention
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "'gpuaas status' has warnings for the admin."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_webhook_events_total{result="dropped"}', values: 0x10 1x10}
      - {series: 'gpuaas_webhook_events_total{result="failed"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: GpuaasNotificationsLost, eval_time: 10m}
      - alertname: GpuaasNotificationsLost
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, result: dropped}
            exp_annotations:
              summary: "Events were not delivered to a webhook, and will not be tried again."

  - interval: 1m
    input_series:
      - {series: 'gpuaas_budget_used_ratio{team="vision"}', values: 0.85x5 0.95x5}
    alert_rule_test:
      - {alertname: GpuaasBudgetNearlySpent, eval_time: 5m}
      - alertname: GpuaasBudgetNearlySpent
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: info, team: vision}
            exp_annotations:
              summary: "Team vision has used 95% of its budget."
