rule_files: [../rules/flares.yml]

tests:
  - name: each level has its severity, and ends with the flare
    interval: 1m
    input_series:
      - {series: 'flared_alert_active{instance="a",kind="observed",class="C1"}', values: 0 1 1 0}
      - {series: 'flared_alert_active{instance="a",kind="observed",class="M5"}', values: 0 0 1 0}
      - {series: 'flared_alert_active{instance="a",kind="observed",class="X1"}', values: 0 0 1 0}
    alert_rule_test:
      - {alertname: SolarFlareObserved, eval_time: 0m}
      - alertname: SolarFlareObserved
        eval_time: 2m
        exp_alerts:
          - exp_labels: {kind: observed, class: C1, severity: info}
            exp_annotations: {summary: A solar flare has reached C1.}
          - exp_labels: {kind: observed, class: M5, severity: warning}
            exp_annotations: {summary: A solar flare has reached M5.}
          - exp_labels: {kind: observed, class: X1, severity: critical}
            exp_annotations: {summary: A solar flare has reached X1.}
      - {alertname: SolarFlareForecast, eval_time: 2m}
      - {alertname: SolarFlareObserved, eval_time: 3m}

  - name: two daemons give one alert, for as long as either holds it
    interval: 1m
    input_series:
      - {series: 'flared_alert_active{instance="a",kind="forecast",class="M5"}', values: 1 0}
      - {series: 'flared_alert_active{instance="b",kind="forecast",class="M5"}', values: 1 1}
    alert_rule_test:
      - alertname: SolarFlareForecast
        eval_time: 0m
        exp_alerts: &warning
          - exp_labels: {kind: forecast, class: M5, severity: warning}
            exp_annotations: {summary: flared warns of a flare of M5 or stronger within 24 hours.}
      - {alertname: SolarFlareForecast, eval_time: 1m, exp_alerts: *warning}

  - name: a simulated flare alerts nobody
    interval: 1m
    input_series:
      - {series: 'flared_alert_active{instance="a",kind="observed",class="X1"}', values: 1 1}
      - {series: 'flared_simulated{instance="a"}', values: 1 1}
    alert_rule_test:
      - {alertname: SolarFlareObserved, eval_time: 1m}
