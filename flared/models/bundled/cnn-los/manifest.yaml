format: 1
description: A small CNN on the line-of-sight field, with too little data to be 
  relied on. It learnt from 1,907 images of 16 regions, of which 6 flared, and 
  was calibrated on 13 more regions.
calibrated: true
trained_on: {start: '2026-02-01T00:00:00Z', end: '2026-03-16T00:00:00Z'}
unseen: []
alert_thresholds:
  region: {C1: 0.21}
scores:
  epochs: kept epoch 14 of 24
  export: within 4e-07 of the network's log-odds
  validation C1:
    samples: 948
    regions: 13
    flaring_samples: 235
    flaring_regions: 9
    auc: {value: 0.686, low: 0.484, high: 0.823}
    baseline_auc: {value: 0.659, low: 0.394, high: 0.811}
    auc_gain: {value: 0.027, low: -0.033, high: 0.153}
    bss: {value: 0.037, low: -0.227, high: 0.12}
    tss: {value: 0.269, low: -0.105, high: 0.586}
    far: {value: 0.614, low: 0.322, high: 0.898}
  test C1:
    samples: 2547
    regions: 21
    flaring_samples: 541
    flaring_regions: 11
    auc: {value: 0.718, low: 0.601, high: 0.829}
    baseline_auc: {value: 0.779, low: 0.665, high: 0.871}
    auc_gain: {value: -0.061, low: -0.126, high: -0.004}
    bss: {value: 0.086, low: -0.221, high: 0.158}
    tss: {value: 0.319, low: 0.108, high: 0.487}
    far: {value: 0.662, low: 0.456, high: 0.861}
recipe:
  name: cnn-los
  description: A small CNN on the line-of-sight field, with too little data to 
    be relied on
  method: cnn
  split: {validation_from: '2026-03-01T00:00:00Z', test_from: '2026-03-20T00:00:00Z'}
  architecture: small
  class: C1
  max_longitude: 60.0
  input: {field: line-of-sight, level: 0, size: 64}
  schedule: {epochs: 40, learning_rate: 0.003}
  augmentation: {polarity: true}
method: cnn
class: C1
input:
  field: line-of-sight
  level: 0
  clip: 500.0
  size: 64
  extrapolation: {method: nlfff, cell_size: 1.458, height: 80.0, max_cells: 
      2000000, steps: 60, tolerance: 0.001}
limit: 250.0
view: {size: 64, pixel_size: 3.64424747816416, clip: 250.0, blur: 0.6}
max_longitude: 60.0
regions: 10
simulated: false
graph: network.onnx
calibration: {slope: 0.30043, intercept: -0.948433}
