groups:
  - name: vosmeter
    rules:
      - alert: VosmeterDown
        expr: absent(up{job="vosmeter"} == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica answers.

      - alert: VosmeterReplicaDown
        expr: up{job="vosmeter"} == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: VosmeterRestarting
        expr: changes(process_start_time_seconds{job="vosmeter"}[30m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps restarting."

      - alert: VosmeterStoreUnreachable
        expr: sum(rate(vosmeter_refusals_total{job="vosmeter", reason="unavailable"}[5m])) > 0
        # Longer than the window, so that one restart of the database stays quiet.
        for: 7m
        labels:
          severity: critical
        annotations:
          summary: Runs cannot be stored or read.

      - alert: VosmeterMisconfigured
        expr: sum by (reason) (increase(vosmeter_refusals_total{job="vosmeter", reason=~"store-mismatch|misconfigured"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "Calls are refused as {{ $labels.reason }}."

      - alert: VosmeterInternalErrors
        expr: sum by (instance) (increase(vosmeter_refusals_total{job="vosmeter", reason="internal"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} failed a call."

      - alert: VosmeterOverloaded
        expr: sum(rate(vosmeter_refusals_total{job="vosmeter", reason="overloaded"}[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Streams keep being refused for lack of room.

      - alert: VosmeterStreamsNearLimit
        expr: vosmeter_open_sequences{job="vosmeter"} / vosmeter_max_open_sequences{job="vosmeter"} > 0.8
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} holds {{ $value | humanizePercentage }} of its streams."

      - alert: VosmeterMemoryFull
        # Large streams wait from 75% on.
        expr: vosmeter_held_bytes{job="vosmeter"} / vosmeter_max_held_bytes{job="vosmeter"} > 0.7
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} slows streams for lack of memory."

      - alert: VosmeterSaturated
        expr: >-
          sum(rate(vosmeter_stage_seconds_total{job="vosmeter", stage!="queue"}[5m]))
          / sum(vosmeter_workers{job="vosmeter"}) > 0.85
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The workers are busy {{ $value | humanizePercentage }} of the time."
