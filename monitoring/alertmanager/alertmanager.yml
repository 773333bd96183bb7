# Nobody is notified until the receivers have a way to reach them, such as:
#   webhook_configs: [{url: "http://127.0.0.1:8080/hook", send_resolved: false}]
# Keep send_resolved off for forecasters. An alert also ends when its region leaves the disk or
# flared stays down, and neither is an all-clear.
receivers:
  - name: operators
  - name: forecasters

route:
  receiver: operators
  group_by: [alertname]
  group_wait: 30s
  repeat_interval: 24h
  routes:
    - receiver: forecasters
      matchers: ['alertname=~"SolarFlare.*|FlaredTest"']
      group_by: [alertname, subject, class]
      group_wait: 10s
      # A warning can stand for weeks. Alertmanager forgets a notification after five days.
      repeat_interval: 5d

inhibit_rules:
  # flared's own sink names a subject, and Prometheus's rule for the same alert does not.
  - source_matchers: ['subject!=""']
    target_matchers: ['subject=""']
    equal: [alertname, class]
  # Only the highest level of each flare or warning.
  - source_matchers: ['alertname=~"SolarFlare.*"', severity=critical]
    target_matchers: ['severity=~"warning|info"']
    equal: [alertname, subject]
  - source_matchers: ['alertname=~"SolarFlare.*"', severity=warning]
    target_matchers: [severity=info]
    equal: [alertname, subject]
