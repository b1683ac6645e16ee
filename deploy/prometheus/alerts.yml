groups:
  - name: deguv
    rules:
      - alert: DeguvStalled
        expr: changes(deguv_learner_updates[2m]) == 0 and deguv_learner_finished == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No update for five minutes. `deguv status` says what the run waits for.

      - alert: DeguvLearnerGone
        expr: last_over_time(deguv_learner_finished[1h]) == 0 unless deguv_learner_finished
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The learner went away before the run had finished.

      - alert: DeguvDeadMask
        expr: >
          (deguv_learner_mask_mean < 0.005 or deguv_learner_mask_saturation > 0.9999)
          and deguv_learner_has_masker == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The mask hides everything, or gets no gradient. It will not recover.

      - alert: DeguvShardDown
        expr: deguv_learner_shard_up == 0 and ignoring (shard) deguv_learner_finished == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The shard at {{ $labels.shard }} is out of reach, or its disk is full.

      - alert: DeguvHighLag
        expr: deguv_learner_policy_lag_updates > 5000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Episodes begin on very old weights. Lower credit_window or environments.

      - alert: DeguvNonFiniteLoss
        expr: max_over_time(deguv_learner_nonfinite[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: A loss was not finite. The learner's log names it, and the last good checkpoint.
