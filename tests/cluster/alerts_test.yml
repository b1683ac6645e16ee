# For `promtool test rules`: each alert fires when it should, and no other does.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 30s
tests:
  # A healthy run that finishes, and then goes away.
  - interval: 30s
    input_series:
      - {series: 'deguv_learner_updates', values: 0+100x20 2000x20 stale}
      - {series: 'deguv_learner_finished', values: 0x20 1x20 stale}
      - {series: 'deguv_learner_shard_up{shard="a:1"}', values: 1x20 0x20 stale}
      - {series: 'deguv_learner_mask_mean', values: 0.2x41}
      - {series: 'deguv_learner_mask_saturation', values: 0.8x41}
      - {series: 'deguv_learner_has_masker', values: 1x41}
      - {series: 'deguv_learner_policy_lag_updates', values: 900x41}
      - {series: 'deguv_learner_nonfinite', values: 0x41}
    promql_expr_test:
      - eval_time: 9m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 20m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 40m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
  - interval: 30s
    input_series:
      - {series: 'deguv_learner_updates', values: 0+100x4 400x20 stale}
      - {series: 'deguv_learner_finished', values: 0x25 stale}
    promql_expr_test:
      - eval_time: 5m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 8m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="DeguvStalled"}', value: 1}
      - eval_time: 20m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="DeguvLearnerGone"}', value: 1}
  - interval: 30s
    input_series:
      - {series: 'deguv_learner_mask_mean', values: 0.2x4 0.001x20 0.3x30}
      - {series: 'deguv_learner_mask_saturation', values: 0.5x30 1x30}
      - {series: 'deguv_learner_has_masker', values: 1x60}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 9m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="DeguvDeadMask"}', value: 1}
      - eval_time: 14m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 22m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="DeguvDeadMask"}', value: 1}
  # With no masker, the mask is all ones.
  - interval: 30s
    input_series:
      - {series: 'deguv_learner_mask_mean', values: 1x30}
      - {series: 'deguv_learner_mask_saturation', values: 1x30}
      - {series: 'deguv_learner_has_masker', values: 0x30}
    promql_expr_test:
      - eval_time: 10m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
  - interval: 30s
    input_series:
      - {series: 'deguv_learner_shard_up{shard="a:1"}', values: 1x4 0x5 1x9}
      - {series: 'deguv_learner_shard_up{shard="b:1"}', values: 1x20}
      - {series: 'deguv_learner_finished', values: 0x20}
    promql_expr_test:
      - eval_time: 3m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 4m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="DeguvShardDown"}', value: 1}
      - eval_time: 7m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
  - interval: 30s
    input_series:
      - {series: 'deguv_learner_policy_lag_updates', values: 100x4 9000x30}
    promql_expr_test:
      - eval_time: 10m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 14m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="DeguvHighLag"}', value: 1}
  # It outlasts the learner's exit.
  - interval: 30s
    input_series:
      - {series: 'deguv_learner_nonfinite', values: 0x4 1 stale}
    promql_expr_test:
      - eval_time: 1m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 10m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="DeguvNonFiniteLoss"}', value: 1}
