apiVersion: 1
providers:
  - name: flared
    folder: flared
    type: file
    options:
      path: /etc/grafana/dashboards
