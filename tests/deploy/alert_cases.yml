# For `promtool test rules`. Each alert fires in one case, and stays quiet in a case close to it.
rule_files:
  - ../../deploy/prometheus/alerts.yml

tests:
  - name: one replica goes, then the other
    interval: 1m
    input_series:
      - {series: 'up{job="vosmeter", instance="a"}', values: 1 0x30}
      - {series: 'up{job="vosmeter", instance="b"}', values: 1x15 0x15}
    alert_rule_test:
      - {eval_time: 9m, alertname: VosmeterReplicaDown}
      - {eval_time: 15m, alertname: VosmeterDown}
      - eval_time: 15m
        alertname: VosmeterReplicaDown
        exp_alerts:
          - exp_labels: {severity: warning, job: vosmeter, instance: a}
            exp_annotations: {summary: a does not answer.}
      - eval_time: 19m
        alertname: VosmeterDown
        exp_alerts: &down
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica answers.}

  - name: discovery finds no replica
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x5}
    alert_rule_test:
      - {eval_time: 3m, alertname: VosmeterDown, exp_alerts: *down}

  - name: three restarts, but not one
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="vosmeter", instance="a"}', values: 1 2 3 4x5}
      - {series: 'process_start_time_seconds{job="vosmeter", instance="b"}', values: 1 2x7}
    alert_rule_test:
      - eval_time: 5m
        alertname: VosmeterRestarting
        exp_alerts:
          - exp_labels: {severity: warning, job: vosmeter, instance: a}
            exp_annotations: {summary: a keeps restarting.}

  - name: a short outage of the store, a short overload, and users' mistakes
    interval: 1m
    input_series:
      - {series: 'vosmeter_refusals_total{job="vosmeter", instance="a", reason="unavailable"}', values: 0 0 40x20}
      - {series: 'vosmeter_refusals_total{job="vosmeter", instance="a", reason="overloaded"}', values: 0 0 40x20}
      - {series: 'vosmeter_refusals_total{job="vosmeter", instance="a", reason="corrupt-mask"}', values: 0+50x20}
    promql_expr_test:
      - {eval_time: 20m, expr: 'count_over_time(ALERTS{alertstate="firing", alertname!="VosmeterDown"}[20m])'}

  - name: lasting refusals, and single ones that matter
    interval: 1m
    input_series:
      - {series: 'vosmeter_refusals_total{job="vosmeter", instance="a", reason="unavailable"}', values: 0+5x20}
      - {series: 'vosmeter_refusals_total{job="vosmeter", instance="a", reason="overloaded"}', values: 0+5x20}
      - {series: 'vosmeter_refusals_total{job="vosmeter", instance="a", reason="internal"}', values: 0 0 1x20}
      - {series: 'vosmeter_refusals_total{job="vosmeter", instance="a", reason="store-mismatch"}', values: 0 0 1x20}
    alert_rule_test:
      - eval_time: 9m
        alertname: VosmeterStoreUnreachable
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Runs cannot be stored or read.}
      - eval_time: 12m
        alertname: VosmeterOverloaded
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Streams keep being refused for lack of room.}
      - eval_time: 3m
        alertname: VosmeterInternalErrors
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: a failed a call.}
      - eval_time: 3m
        alertname: VosmeterMisconfigured
        exp_alerts:
          - exp_labels: {severity: warning, reason: store-mismatch}
            exp_annotations: {summary: Calls are refused as store-mismatch.}
      - {eval_time: 20m, alertname: VosmeterInternalErrors}

  - name: one replica nearly full
    interval: 1m
    input_series:
      - {series: 'vosmeter_open_sequences{job="vosmeter", instance="a"}', values: 90x15}
      - {series: 'vosmeter_open_sequences{job="vosmeter", instance="b"}', values: 70x15}
      - {series: 'vosmeter_max_open_sequences{job="vosmeter", instance="a"}', values: 100x15}
      - {series: 'vosmeter_max_open_sequences{job="vosmeter", instance="b"}', values: 100x15}
    alert_rule_test:
      - eval_time: 11m
        alertname: VosmeterStreamsNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, job: vosmeter, instance: a}
            exp_annotations: {summary: a holds 90% of its streams.}

  - name: one replica short of memory
    interval: 1m
    input_series:
      - {series: 'vosmeter_held_bytes{job="vosmeter", instance="a"}', values: 75x20}
      - {series: 'vosmeter_held_bytes{job="vosmeter", instance="b"}', values: 75x10 10x10}
      - {series: 'vosmeter_max_held_bytes{job="vosmeter", instance="a"}', values: 100x20}
      - {series: 'vosmeter_max_held_bytes{job="vosmeter", instance="b"}', values: 100x20}
    alert_rule_test:
      - eval_time: 16m
        alertname: VosmeterMemoryFull
        exp_alerts:
          - exp_labels: {severity: warning, job: vosmeter, instance: a}
            exp_annotations: {summary: a slows streams for lack of memory.}

  - name: busy workers, where time in the queue is not work
    interval: 1m
    input_series:
      - {series: 'vosmeter_workers{job="vosmeter", instance="a"}', values: 2x60}
      - {series: 'vosmeter_stage_seconds_total{job="vosmeter", instance="a", stage="queue"}', values: 0+6000x60}
      - {series: 'vosmeter_stage_seconds_total{job="vosmeter", instance="a", stage="decode"}', values: 0+18x60}
      - {series: 'vosmeter_stage_seconds_total{job="vosmeter", instance="a", stage="t"}', values: 0+90x60}
    alert_rule_test:
      - {eval_time: 25m, alertname: VosmeterSaturated}
      - eval_time: 40m
        alertname: VosmeterSaturated
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The workers are busy 90% of the time.}
