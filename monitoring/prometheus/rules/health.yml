# Each alert has an entry under its name in the runbook, in docs/operations.md.
groups:
  - name: flared-daemon
    rules:
      - alert: FlaredDown
        expr: up{job="flared"} == 0 or absent(up{job="flared"})
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot reach flared, so flares may go unannounced.

      - alert: FlaredRestarting
        expr: changes(process_start_time_seconds{job="flared"}[2h]) >= 3
        labels: {severity: warning}
        annotations:
          summary: flared has restarted three times or more in two hours.

      - alert: FlaredSimulated
        expr: flared_simulated == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Prometheus is scraping flared's demo, and not the real Sun.

      - alert: FlaredTaskFailing
        expr: flared_task_up == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The task {{ $labels.task }} keeps failing.

      - alert: FlaredMetricsMissing
        expr: flared_collector_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: flared cannot read its metrics of {{ $labels.topic }}.

      - alert: FlaredDiskLow
        expr: flared_store_free_bytes < 1e9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Under 1 GB is left for the store. On a full disk nothing is announced.

  - name: flared-feeds
    rules:
      - alert: FlaredFluxStale
        expr: flared_source_stale{source="swpc_flux"} == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The X-ray flux is stale, so no flare can be announced.

      - alert: FlaredFeedStale
        expr: flared_source_stale{source!="swpc_flux"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The feed {{ $labels.source }} is stale.

      - alert: FlaredRecordsUnreadable
        expr: increase(flared_source_skipped_records_total[30m]) > 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: The feed {{ $labels.source }} keeps sending records that flared cannot read.

      - alert: FlaredRecordsFromTheFuture
        expr: increase(flared_source_future_records_total[10m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The feed {{ $labels.source }} is ahead of this machine's clock.

  - name: flared-forecasts
    rules:
      - alert: FlaredForecastMissing
        expr: flared_official_model_info unless on (job, instance, model) flared_forecast_issued_timestamp_seconds
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The official model, {{ $labels.model }}, has no current forecast.

      - alert: FlaredForecastUninformed
        expr: flared_forecast_basis_info{basis="climatology"} and on (job, instance, model) flared_official_model_info
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The official forecast is climatology, and can raise no warning.

      - alert: FlaredModelFailing
        expr: flared_model_up == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The model {{ $labels.model }} keeps failing.

      - alert: FlaredCalibrationSlip
        expr: |
          count by (job, instance, model) (abs(flared_calibration_slip{schedule="daily"}) > 3)
          and on (job, instance, model) flared_official_model_info
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Flares have not come as often as {{ $labels.model }} said, or have come more often.

      - alert: FlaredInputDrift
        expr: count by (job, instance) (abs(flared_input_drift_decades) > 0.6)
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Some SHARP keywords are far from the official model's training data.

  - name: flared-sinks
    rules:
      - alert: FlaredDeliveryStuck
        expr: time() - flared_sink_oldest_pending_timestamp_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: Alerts have waited over five minutes for the sink {{ $labels.sink }}.

      - alert: FlaredMessageRefused
        expr: delta(flared_sink_set_aside_messages[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: The sink {{ $labels.sink }} has refused an alert for good.
