# flared's configuration. Every value here is the default, so any line may be left out.
# Relative paths are relative to this file. docs/configuration.md is the reference.

# The folder of the database. Default: ~/.local/state/flared, and /var/lib/flared for the service.
# state_dir: ~/.local/state/flared

# Folders of drop-in plugins.
plugin_dirs: [plugins]

http:
  # Serves /metrics, /api/v1/forecast, /healthz and /readyz, without authentication.
  listen: "127.0.0.1:9470"

# Where models run: cpu, cuda, or auto, which takes CUDA when it loads.
device: auto

sources:
  # X-ray flux, flare lists, region summaries and SWPC's own probabilities.
  swpc:
    url: https://services.swpc.noaa.gov
    poll: 60s
    # For one whole request.
    timeout: 20s
  # Near-real-time SHARP keywords.
  jsoc:
    url: http://jsoc.stanford.edu
    poll: 4m
    timeout: 90s
    # The most that is kept of images. They are fetched only if an enabled model needs them.
    cache: 2GB
  archives:
    # One address in place of all of NOAA's archive hosts.
    mirror: null
    timeout: 120s
    # Whether the daemon fills its own gaps from the archives, and its first months of flares.
    catch_up: true

forecast:
  every: 12m
  # The one model that alerts. The others run in its shadow.
  official: consensus
  # Each means "this class or stronger".
  classes: [C1, M1, M5, X1]
  # Counted from the issue time.
  windows: [0h-24h, 24h-48h, 48h-72h]

# Switches and options for single models. docs/plugins.md explains drop-ins and their limits.
models:
  # seminer: {enabled: false}
  # cnn-los: {enabled: true}
  # jw-flare: {endpoint: "http://host:8000/v1"}
  # jw-flare-smol: {enabled: true}
  # my-model: {deadline: 30s, memory: 2GB, rate: 0.8}

alerts:
  # The next-day probability that raises a warning, in place of the official model's own.
  thresholds:
    # disk: {M5: 0.3, X1: 0.15}
    # region: {C1: off}
  # A warning clears under this fraction of its threshold, and no sooner than `hold`.
  clear_below: 0.5
  hold: 24h
  # The log is always a sink. ${NAME} is a systemd credential or an environment variable.
  sinks:
    # - {type: webhook, url: "http://127.0.0.1:8080/hook"}
    # - {type: alertmanager, url: "http://127.0.0.1:9093"}
    # - {type: apprise, name: duty-chat, url: "${CHAT_URL}", min_class: M5, kinds: [observed]}

# How long records are kept: 30d or more, such as 730d. With null they are kept for good.
retention:
  observations: null
  forecasts: null
  alerts: null
