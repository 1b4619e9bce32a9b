groups:
  - name: turnlog
    rules:
      - alert: TurnlogNodeDown
        expr: up{job="turnlog"} == 0
        for: 1m
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: TurnlogDatabaseDown
        expr: turnlog_database_up == 0
        for: 30s
        annotations:
          summary: "{{ $labels.instance }} cannot write to the database."
      - alert: TurnlogFollowerBehind
        expr: turnlog_follower_lag_seconds > 30
        for: 2m
        annotations:
          summary: Listings, feeds and checkpoints are waiting for the projections.
      - alert: TurnlogShedding
        expr: rate(turnlog_commands_refused_total{reason="OVERLOADED"}[5m]) > 0
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} is shedding commands. Add nodes."
      - alert: TurnlogOutage
        expr: turnlog_database_up == 0 or increase(turnlog_outage_seconds_total[10m]) > 0
        annotations:
          summary: Moves could not be stored. Players' clocks get that time back.
      - alert: TurnlogUnhealthy
        expr: turnlog_healthy == 0
        for: 30s
        annotations:
          summary: "A background task of {{ $labels.instance }} keeps failing. Its log says why."
      - alert: TurnlogClockSkew
        expr: abs(turnlog_clock_skew_seconds) > 5
        for: 10m
        annotations:
          summary: The database's clock was stepped, and the log's time differs from it.
      - alert: TurnlogFaults
        # The second half is for an error that came before a node's first scrape.
        expr: >-
          increase(turnlog_errors_logged_total[5m]) > 0
          or (turnlog_errors_logged_total > 0 unless turnlog_errors_logged_total offset 5m)
        annotations:
          summary: "{{ $labels.instance }} has logged an error. Its log says which."
      - alert: TurnlogCertificateExpiring
        expr: turnlog_certificate_left_seconds and turnlog_certificate_expiring == 1
        annotations:
          summary: "The certificate of {{ $labels.instance }} ends in {{ $value | humanizeDuration }}."
      - alert: TurnlogHousekeepingFailing
        expr: turnlog_housekeeping_failing == 1
        for: 10m
        annotations:
          summary: "{{ $labels.instance }} cannot archive or delete matches. Its log says why."
      - alert: TurnlogLogRewritten
        expr: turnlog_witness_refusing{reason="inconsistent"} == 1
        annotations:
          summary: "{{ $labels.witness }} has cosigned a history that the log no longer extends."
      - alert: TurnlogWitnessRefusing
        expr: turnlog_witness_refusing{reason="unknown_log"} == 1
        for: 1m
        annotations:
          summary: "{{ $labels.witness }} does not know the log's present origin or signing key."
      - alert: TurnlogWitnessBehind
        expr: turnlog_witness_lag_seconds > 600
        annotations:
          summary: "{{ $labels.witness }} has not been up with the log for ten minutes."
