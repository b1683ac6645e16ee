global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  # Compose's DNS gives an address for each replica.
  - job_name: deguv
    scheme: https
    tls_config:
      ca_file: /deguv/credentials/ca.crt
      cert_file: /deguv/credentials/tls.crt
      key_file: /deguv/credentials/tls.key
      server_name: deguv
    dns_sd_configs:
      - names: [learner, shard-0, shard-1, actor, evaluator]
        type: A
        port: 9100
        refresh_interval: 5s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: role
      # A role that has one replica keeps its series when its address changes.
      - source_labels: [__meta_dns_name]
        regex: (learner|shard-.*)
        target_label: instance
