global:
  scrape_interval: 30s
  evaluation_interval: 30s

scrape_configs:
  - job_name: flared
    static_configs:
      - targets: ["127.0.0.1:9470"]

rule_files:
  - rules/*.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]
