# flared decides what is an alert, and these rules only pass it on. They have the names and labels
# of flared's own Alertmanager sink, but for its subject: alertmanager.yml mutes them beside it.
groups:
  - name: flares
    rules:
      # One series however many daemons there are, and none for a simulated Sun.
      - record: kind_class:flared_alert_active:max
        expr: max by (kind, class) (flared_alert_active unless on (job, instance) flared_simulated == 1)

      - alert: SolarFlareObserved
        expr: kind_class:flared_alert_active:max{kind="observed"} == 1
        labels: &by_class
          severity: '{{ if eq $labels.class "X1" }}critical{{ else if eq $labels.class "M5" }}warning{{ else }}info{{ end }}'
        annotations:
          summary: A solar flare has reached {{ $labels.class }}.

      - alert: SolarFlareForecast
        expr: kind_class:flared_alert_active:max{kind="forecast"} == 1
        labels: *by_class
        annotations:
          summary: flared warns of a flare of {{ $labels.class }} or stronger within 24 hours.
