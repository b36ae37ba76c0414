global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The alerts and the dashboard select this job's name.
  - job_name: vosmeter
    static_configs:
      - targets: ["scorer-1:9464", "scorer-2:9464"]
