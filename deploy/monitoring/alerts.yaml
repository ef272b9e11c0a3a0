# For Prometheus's rule_files, or as the spec of a PrometheusRule. docs/monitoring.md describes them.
groups:
  - name: gpuaas
    rules:
      # Needs no particular job name: it fires for a target that had these metrics within a day.
      - alert: GpuaasDown
        expr: >-
          max_over_time(max by (job) (gpuaas_start_time_seconds)[1d:1m])
          unless on (job) gpuaas_start_time_seconds
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: gpuaas does not answer. Running jobs go on, and no job starts.

      - alert: GpuaasOwnerWaiting
        expr: gpuaas_longest_owner_wait_seconds > 900
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Team {{ $labels.team }} has waited over 15 minutes for GPUs that it owns.

      - alert: GpuaasGuaranteesExceedHealthyGpus
        expr: gpuaas_promised_gpus - gpuaas_healthy_gpus > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Guarantees of {{ $labels.model }} are short by {{ $value }}.

      - alert: GpuaasUnhealthyGpus
        expr: gpuaas_gpus - gpuaas_healthy_gpus > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} × {{ $labels.model }} cannot be used."

      - alert: GpuaasJobWontStop
        expr: gpuaas_overdue_stop_seconds > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A job still holds its GPUs over 5 minutes after its deadline.

      - alert: GpuaasPreemptionPaused
        expr: gpuaas_preemption_paused == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Preemption has been paused for an hour, so owners wait for borrowers.

      - alert: GpuaasSlowTurns
        expr: histogram_quantile(0.9, rate(gpuaas_turn_duration_seconds_bucket[10m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Scheduling takes over a second a turn. Check the ledger's disk.

      - alert: GpuaasNeedsAttention
        expr: gpuaas_warnings > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "'gpuaas status' has warnings for the admin."

      - alert: GpuaasNotificationsLost
        expr: increase(gpuaas_webhook_events_total{result="dropped"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: Events were not delivered to a webhook, and will not be tried again.

      - alert: GpuaasBudgetNearlySpent
        expr: gpuaas_budget_used_ratio >= 0.9
        labels: {severity: info}
        annotations:
          summary: Team {{ $labels.team }} has used {{ $value | humanizePercentage }} of its budget.
