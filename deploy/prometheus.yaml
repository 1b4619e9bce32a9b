global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: turnlog
    static_configs:
      - targets: [node1:9460, node2:9460]
