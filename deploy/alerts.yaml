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
      - alert: TurnlogFaults
        expr: >-
          rate(turnlog_calls_total{outcome=~"GAME_FAULT|SERVER_FAULT"}[5m]) > 0
          or rate(turnlog_commands_refused_total{reason=~"GAME_FAULT|SERVER_FAULT"}[5m]) > 0
        annotations:
          summary: "{{ $labels.instance }} has met a bug. Its log says which."
