# Prometheus alert rules. They expect a scrape job named ballast.
#
# A labelled counter appears with its first count, which increase() misses: hence `unless ... offset`.
# Prometheus keeps `job` for itself, and so renames the label of the jobs' counters to exported_job.
groups:
  - name: ballast
    rules:
      - alert: BallastInstanceDown
        expr: up{job="ballast"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          description: "Read its log, and run `ballast doctor` with its environment."

      - alert: BallastAbsent
        expr: absent(up{job="ballast"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Prometheus knows no instance of Ballast"
          description: "Start one, or name its scrape job ballast."

      - alert: BallastDatabaseDown
        expr: ballast_database_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database"
          description: "Every request fails as UNAVAILABLE until it can."

      - alert: BallastDatabaseReadOnly
        expr: ballast_database_read_only == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is connected to a read-only database"
          description: "Point DATABASE_URL at the primary, or turn default_transaction_read_only off."

      - alert: BallastDatabaseDiskFull
        expr: ballast_database_disk_full == 1
        for: 0m
        labels:
          severity: critical
        annotations:
          summary: "The database's disk is full"
          description: "Writes fail as UNAVAILABLE until it has space."

      - alert: BallastDatabaseTooFewConnections
        expr: ballast_database_too_few_connections == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The database refuses connections of {{ $labels.instance }}"
          description: "Raise max_connections, or lower BALLAST_DATABASE_CONNECTIONS."

      - alert: BallastOldSnapshot
        expr: ballast_database_oldest_snapshot_transactions > 100000
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "An old snapshot holds back vacuum"
          description: "Busy rows get slower until it ends. `ballast doctor` names its session."

      - alert: BallastRedisDown
        expr: ballast_redis_up == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot reach Valkey or Redis"
          description: "No record is lost, and it reconnects by itself."

      - alert: BallastLimiterStoreDown
        expr: ballast_gateway_store_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The limiter of {{ $labels.instance }} cannot reach its store"
          description: "Check Valkey or Redis, or without them the database."

      - alert: BallastOutsideCallsPaused
        expr: ballast_outside_calls_paused == 1
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} sends nothing out, after a restore or a failover"
          description: "Check what went out that the database no longer knows of, and run `ballast outside-calls resume`."

      - alert: BallastInternalErrors
        expr: sum by (instance) (increase(ballast_graphql_errors_total{code="INTERNAL"}[15m]) > 0 or (ballast_graphql_errors_total{code="INTERNAL"} unless ballast_graphql_errors_total{code="INTERNAL"} offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "Requests to {{ $labels.instance }} fail as INTERNAL"
          description: "The log has the details, under the id of each request."

      - alert: BallastRefusingRequests
        expr: sum by (instance) (rate(ballast_graphql_errors_total{code=~"OVERLOADED|UNAVAILABLE"}[5m])) / sum by (instance) (rate(ballast_graphql_duration_seconds_count[5m])) > 0.05
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} turns away over 5% of requests"
          description: "Look for long locks in the database, or add instances."

      - alert: BallastRoutesFailing
        expr: sum by (route) (rate(ballast_route_replies_total{status=~"5.."}[5m])) / sum by (route) (rate(ballast_route_replies_total[5m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Over 5% of requests to {{ $labels.route }} fail"
          description: "The log has the details."

      - alert: BallastSlowRequests
        expr: histogram_quantile(0.99, sum by (le, field) (rate(ballast_graphql_duration_seconds_bucket{field!~"carrierCall|permitAcquire"}[5m]))) > 2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "One in a hundred {{ $labels.field }} requests takes over 2 s"
          description: "Check the load of the database and of the instances."

      - alert: BallastWorkersIdle
        expr: count(ballast_database_up) unless sum(increase(ballast_job_runs_total[15m])) > 0
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "No instance runs jobs"
          description: "At least one needs BALLAST_ROLE=all or workers."

      - alert: BallastJobsFailing
        expr: sum by (job, exported_job) (rate(ballast_job_runs_total{outcome="failed"}[10m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The job {{ $labels.exported_job }} keeps failing"
          description: "The console lists failed jobs with their errors."

      - alert: BallastJobFailedForGood
        expr: sum by (exported_job) (increase(ballast_job_failures_total[15m]) > 0 or (ballast_job_failures_total unless ballast_job_failures_total offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "A job of {{ $labels.exported_job }} has used all its attempts"
          description: "The console lists it with its error. Remove the cause, and retry it."

      - alert: BallastConsumerFailing
        expr: sum by (consumer) (ballast_event_consumer_failures) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The consumer {{ $labels.consumer }} is stopped at one event"
          description: "No later event is handled or deleted. The query eventConsumers shows the event and the error."

      - alert: BallastConsumerBehind
        expr: ballast_event_consumer_lag_seconds > 300 unless ballast_event_consumer_failures > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The consumer {{ $labels.consumer }} is over 5 minutes behind"
          description: "Its handler is too slow for its topic, or hangs. Move slow work into a job."

      - alert: BallastNotificationsInDoubt
        expr: sum by (kind) (increase(ballast_notifications_sends_total{outcome="UNKNOWN"}[15m]) > 0 or (ballast_notifications_sends_total{outcome="UNKNOWN"} unless ballast_notifications_sends_total{outcome="UNKNOWN"} offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "A {{ $labels.kind }} notification may or may not have arrived"
          description: "Close or resend the UNKNOWN ones in the console."

      - alert: BallastChannelRefused
        expr: sum by (kind) (increase(ballast_notifications_sends_total{outcome="REFUSED"}[15m]) > 0 or (ballast_notifications_sends_total{outcome="REFUSED"} unless ballast_notifications_sends_total{outcome="REFUSED"} offset 15m))
        labels:
          severity: critical
        annotations:
          summary: "A {{ $labels.kind }} channel is refused"
          description: "Correct its address or credential, and retry what is paused."

      - alert: BallastCarrierCallsFailing
        expr: sum(rate(ballast_gateway_calls_total{result=~"TIMEOUT|NETWORK|UPSTREAM_FAULT|ACCOUNT_CONFIGURATION"}[5m])) / sum(rate(ballast_gateway_calls_total[5m])) > 0.2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Over 20% of calls to carriers fail"
          description: "The gateway page of the console shows which carrier."

      - alert: BallastSwitchRecordsLost
        expr: increase(ballast_stop_resume_record_failures_total[15m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} could not record a switch call"
          description: "The log holds each record that was not written."

      - alert: BallastForgedPaymentCallbacks
        expr: sum by (provider, reason) (increase(ballast_payments_forged_callbacks_total[15m]) > 0 or (ballast_payments_forged_callbacks_total unless ballast_payments_forged_callbacks_total offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.provider }} callbacks are refused ({{ $labels.reason }})"
          description: "Either someone forges them, or the account is set up wrongly."

      - alert: BallastWebhookFailing
        expr: max by (endpoint) (ballast_webhook_failures) > 0 unless max by (endpoint) (ballast_webhook_paused) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The webhook endpoint {{ $labels.endpoint }} keeps failing"
          description: "Its later events wait. The console shows the error, and the event that it is stuck on."

      - alert: BallastWebhookBehind
        expr: max by (endpoint) (ballast_webhook_lag_seconds) > 300 unless max by (endpoint) (ballast_webhook_failures + ballast_webhook_paused) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The webhook endpoint {{ $labels.endpoint }} is over 5 minutes behind"
          description: "Unless it is catching up, raise its batchSize, or make its receiver faster."

      # Half of the default of webhooks.events.keep_seconds.
      - alert: BallastWebhookNearLoss
        expr: max by (endpoint) (ballast_webhook_lag_seconds) > 302400
        labels:
          severity: critical
        annotations:
          summary: "The webhook endpoint {{ $labels.endpoint }} will lose events"
          description: "Mend or resume it, or raise webhooks.events.keep_seconds."

      - alert: BallastWebhookEventsLost
        expr: max by (endpoint) (ballast_webhook_missed_events) == 1
        labels:
          severity: critical
        annotations:
          summary: "The webhook endpoint {{ $labels.endpoint }} has lost events"
          description: "Bring the receiver's data up to date, and acknowledge the loss in the console."
