apiVersion: 1
providers:
  - name: deguv
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
