global:
  scrape_interval: 2s

scrape_configs:
  - job_name: kafka-hosts
    static_configs:
      - targets: [node-exporter:9100]

  # A drill that runs on the host with --serve. Between drills this target is down.
  - job_name: lagdrill
    static_configs:
      - targets: [host.docker.internal:9464]
