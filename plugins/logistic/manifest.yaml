format: 1
description: Logistic regression on the logarithms of four SHARP keywords
calibrated: false
trained_on: {start: '2010-05-01T00:00:00Z', end: '2014-01-01T00:00:00Z'}
alert_thresholds: {}
scores: {}
recipe: {}
input:
  sharp: [USFLUX, TOTUSJH, TOTPOT, ABSNJZH]
  flux: []
  steps: 1
  cadence: 12m
  min_present: 0.8
  max_age: 6h
preprocess:
- log: {}
representation:
- vlt: {}
method: classifier
outputs:
- {class: C1, window: 0h-24h, graph: C1.onnx}
- {class: M1, window: 0h-24h, graph: M1.onnx}
- {class: M5, window: 0h-24h, graph: M5.onnx}
- {class: X1, window: 0h-24h, graph: X1.onnx}
