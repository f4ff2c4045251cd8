apiVersion: 1
providers:
  - name: lagdrill
    type: file
    options:
      path: /etc/grafana/dashboards
