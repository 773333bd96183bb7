rule_files: [../rules/health.yml]

tests:
  - name: a missed scrape is no outage
    interval: 1m
    input_series:
      - {series: 'up{job="flared",instance="a"}', values: 1 0 1 0x9}
    alert_rule_test:
      - {alertname: FlaredDown, eval_time: 2m}
      - alertname: FlaredDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: flared, instance: a, severity: critical}
            exp_annotations:
              summary: Prometheus cannot reach flared, so flares may go unannounced.

  - name: a missing scrape job is an outage
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x9}
    alert_rule_test:
      - alertname: FlaredDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: flared, severity: critical}
            exp_annotations:
              summary: Prometheus cannot reach flared, so flares may go unannounced.

  - name: one restart is routine
    interval: 10m
    input_series:
      - {series: 'process_start_time_seconds{job="flared"}', values: 1 2 2 3 4}
    alert_rule_test:
      - {alertname: FlaredRestarting, eval_time: 20m}
      - alertname: FlaredRestarting
        eval_time: 40m
        exp_alerts:
          - exp_labels: {job: flared, severity: warning}
            exp_annotations:
              summary: flared has restarted three times or more in two hours.

  - name: a short look at the demo is allowed
    interval: 1m
    input_series:
      - {series: 'flared_simulated', values: 1x70}
    alert_rule_test:
      - {alertname: FlaredSimulated, eval_time: 30m}
      - alertname: FlaredSimulated
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Prometheus is scraping flared's demo, and not the real Sun.

  - name: a task may fail once
    interval: 1m
    input_series:
      - {series: 'flared_task_up{task="forecast"}', values: 0x11 1 0x20}
    alert_rule_test:
      - {alertname: FlaredTaskFailing, eval_time: 11m}
      - alertname: FlaredTaskFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {task: forecast, severity: warning}
            exp_annotations:
              summary: The task forecast keeps failing.

  - name: only the topic that fails
    interval: 1m
    input_series:
      - {series: 'flared_collector_up{topic="flux"}', values: 0x9}
      - {series: 'flared_collector_up{topic="store"}', values: 1x9}
    alert_rule_test:
      - alertname: FlaredMetricsMissing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {topic: flux, severity: warning}
            exp_annotations:
              summary: flared cannot read its metrics of flux.

  - name: the disk fills
    interval: 1m
    input_series:
      - {series: 'flared_store_free_bytes', values: 2000000000x9 500000000x9}
    alert_rule_test:
      - {alertname: FlaredDiskLow, eval_time: 9m}
      - alertname: FlaredDiskLow
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Under 1 GB is left for the store. On a full disk nothing is announced.

  - name: the flux is more urgent than other feeds
    interval: 1m
    input_series:
      - {series: 'flared_source_stale{source="swpc_flux"}', values: 1x70}
      - {series: 'flared_source_stale{source="jsoc_sharp"}', values: 1x70}
      - {series: 'flared_source_stale{source="swpc_regions"}', values: 0x70}
    alert_rule_test:
      - alertname: FlaredFluxStale
        eval_time: 11m
        exp_alerts:
          - exp_labels: {source: swpc_flux, severity: critical}
            exp_annotations:
              summary: The X-ray flux is stale, so no flare can be announced.
      - {alertname: FlaredFeedStale, eval_time: 11m}
      - alertname: FlaredFeedStale
        eval_time: 61m
        exp_alerts:
          - exp_labels: {source: jsoc_sharp, severity: warning}
            exp_annotations:
              summary: The feed jsoc_sharp is stale.

  - name: one bad record is no change of format
    interval: 5m
    input_series:
      - {series: 'flared_source_skipped_records_total{source="once"}', values: 0 1x90}
      - {series: 'flared_source_skipped_records_total{source="always"}', values: 0+1x90}
    alert_rule_test:
      - alertname: FlaredRecordsUnreadable
        eval_time: 7h
        exp_alerts:
          - exp_labels: {source: always, severity: info}
            exp_annotations:
              summary: The feed always keeps sending records that flared cannot read.

  - name: one future record is no wrong clock
    interval: 1m
    input_series:
      - {series: 'flared_source_future_records_total{source="once"}', values: 0 1x40}
      - {series: 'flared_source_future_records_total{source="always"}', values: 0+1x40}
    alert_rule_test:
      - alertname: FlaredRecordsFromTheFuture
        eval_time: 35m
        exp_alerts:
          - exp_labels: {source: always, severity: warning}
            exp_annotations:
              summary: The feed always is ahead of this machine's clock.

  - name: a shadow's forecast does not stand in for the official one
    interval: 1m
    input_series:
      - {series: 'flared_official_model_info{model="consensus"}', values: 1x20}
      - {series: 'flared_forecast_issued_timestamp_seconds{model="consensus"}', values: 1x9 stale}
      - {series: 'flared_forecast_issued_timestamp_seconds{model="shadow"}', values: 1x20}
    alert_rule_test:
      - {alertname: FlaredForecastMissing, eval_time: 9m}
      - alertname: FlaredForecastMissing
        eval_time: 16m
        exp_alerts:
          - exp_labels: {model: consensus, severity: critical}
            exp_annotations:
              summary: The official model, consensus, has no current forecast.

  - name: only the official model's basis matters
    interval: 1m
    input_series:
      - {series: 'flared_official_model_info{model="consensus"}', values: 1x40}
      - {series: 'flared_forecast_basis_info{model="consensus",basis="climatology"}', values: 1x40}
      - {series: 'flared_forecast_basis_info{model="shadow",basis="climatology"}', values: 1x40}
    alert_rule_test:
      - {alertname: FlaredForecastUninformed, eval_time: 20m}
      - alertname: FlaredForecastUninformed
        eval_time: 35m
        exp_alerts:
          - exp_labels: {model: consensus, basis: climatology, severity: warning}
            exp_annotations:
              summary: The official forecast is climatology, and can raise no warning.

  - name: a model may miss one cycle
    interval: 1m
    input_series:
      - {series: 'flared_model_up{model="once"}', values: 1x24 0x11 1x9}
      - {series: 'flared_model_up{model="always"}', values: 0x45}
    alert_rule_test:
      - alertname: FlaredModelFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {model: always, severity: warning}
            exp_annotations:
              summary: The model always keeps failing.

  - name: slips in either direction are one alert, for the official model
    interval: 5m
    input_series:
      - {series: 'flared_official_model_info{model="consensus"}', values: 1x90}
      - {series: 'flared_calibration_slip{model="consensus",schedule="daily",class="M1"}', values: -4x90}
      - {series: 'flared_calibration_slip{model="consensus",schedule="daily",class="X1"}', values: 4x90}
      - {series: 'flared_calibration_slip{model="shadow",schedule="daily",class="M1"}', values: 9x90}
    alert_rule_test:
      - {alertname: FlaredCalibrationSlip, eval_time: 5h}
      - alertname: FlaredCalibrationSlip
        eval_time: 7h
        exp_alerts:
          - exp_labels: {model: consensus, severity: info}
            exp_annotations:
              summary: Flares have not come as often as consensus said, or have come more often.

  - name: drift counts only when it is large
    interval: 5m
    input_series:
      - {series: 'flared_input_drift_decades{instance="a",keyword="USFLUX"}', values: -1x90}
      - {series: 'flared_input_drift_decades{instance="b",keyword="USFLUX"}', values: 0.3x90}
    alert_rule_test:
      - alertname: FlaredInputDrift
        eval_time: 7h
        exp_alerts:
          - exp_labels: {instance: a, severity: info}
            exp_annotations:
              summary: Some SHARP keywords are far from the official model's training data.

  - name: a queue may wait through a few retries
    interval: 1m
    input_series:
      - {series: 'flared_sink_oldest_pending_timestamp_seconds{sink="mail"}', values: 60x9}
    alert_rule_test:
      - {alertname: FlaredDeliveryStuck, eval_time: 5m}
      - alertname: FlaredDeliveryStuck
        eval_time: 7m
        exp_alerts:
          - exp_labels: {sink: mail, severity: critical}
            exp_annotations:
              summary: Alerts have waited over five minutes for the sink mail.

  - name: a refusal is news for an hour
    interval: 1m
    input_series:
      - {series: 'flared_sink_set_aside_messages{sink="mail"}', values: 2x9 3x80}
    alert_rule_test:
      - {alertname: FlaredMessageRefused, eval_time: 9m}
      - alertname: FlaredMessageRefused
        eval_time: 11m
        exp_alerts:
          - exp_labels: {sink: mail, severity: warning}
            exp_annotations:
              summary: The sink mail has refused an alert for good.
      - {alertname: FlaredMessageRefused, eval_time: 80m}
