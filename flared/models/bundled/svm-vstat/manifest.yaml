format: 1
description: A support vector machine on six statistics of 12 hours of each 
  SHARP keyword
calibrated: true
trained_on: {start: '2010-05-01T15:00:00Z', end: '2016-01-01T00:00:00Z'}
unseen: []
alert_thresholds:
  disk: {C1: 0.66, M5: 0.27, X1: 0.14}
  region: {C1: 0.4, M5: 0.26, X1: 0.16}
scores:
  held_out_from: '2014-07-17T18:00:00Z'
  disk C1: {bss: 0.142, auc: 0.842}
  disk M1: {bss: 0.145, auc: 0.74}
  disk M5: {bss: 0.147, auc: 0.777}
  disk X1: {bss: 0.073, auc: 0.782}
  region C1: {bss: 0.4, auc: 0.877}
  region M1: {bss: 0.312, auc: 0.945}
  region M5: {bss: 0.238, auc: 0.957}
  region X1: {bss: 0.117, auc: 0.987}
recipe:
  name: svm-vstat
  description: A support vector machine on six statistics of 12 hours of each 
    SHARP keyword
  input:
    sharp: [USFLUX, TOTUSJH, TOTUSJZ, ABSNJZH, SAVNCPP, TOTPOT, R_VALUE, MEANGAM,
      MEANGBT, MEANGBZ, MEANGBH, MEANJZH, MEANJZD, MEANPOT, MEANSHR]
    steps: 60
  preprocess:
  - interpolate: {}
  - arcsinh: {}
  - zscore: {}
  representation:
  - vstat: {}
  sampling:
  - undersample: {limit: 750}
  estimator:
    svm: {}
training_inputs:
  quantiles:
    USFLUX: [1.9e+20, 7.87e+20, 2.22e+21, 6.36e+21, 1.52e+22, 2.9e+22, 5.52e+22]
    TOTUSJH: [15.1, 56.4, 148.0, 401.0, 948.0, 1930.0, 3890.0]
    TOTUSJZ: [332000000000.0, 1200000000000.0, 3090000000000.0, 8400000000000.0, 
        19900000000000.0, 39300000000000.0, 75800000000000.0]
    ABSNJZH: [0.497, 2.73, 8.32, 26.5, 83.1, 215.0, 611.0]
    SAVNCPP: [82500000000.0, 300000000000.0, 699000000000.0, 1750000000000.0, 
        4130000000000.0, 9400000000000.0, 24800000000000.0]
    TOTPOT: [6.44e+20, 3.1e+21, 1.02e+22, 4.69e+22, 1.78e+23, 4.35e+23, 1.16e+24]
    R_VALUE: [1.77, 2.3, 2.87, 3.53, 4.04, 4.43, 4.88]
    SHRGT45: [0.321, 1.59, 3.94, 13.4, 28.6, 41.9, 55.1]
    MEANGAM: [22.5, 26.1, 29.7, 35.5, 44.4, 51.9, 58.2]
    MEANGBT: [69.7, 81.7, 94.5, 110.0, 127.0, 141.0, 159.0]
    MEANGBZ: [72.0, 84.5, 96.8, 111.0, 127.0, 141.0, 161.0]
    MEANGBH: [27.9, 34.6, 42.0, 52.6, 62.5, 71.6, 84.6]
    MEANJZH: [0.000119, 0.000612, 0.00157, 0.00352, 0.00679, 0.0113, 0.0215]
    MEANJZD: [0.00719, 0.0373, 0.0956, 0.215, 0.427, 0.749, 1.46]
    MEANPOT: [982.0, 1430.0, 1860.0, 3430.0, 6680.0, 10400.0, 15700.0]
    MEANSHR: [17.2, 20.5, 23.0, 27.7, 35.8, 42.5, 49.0]
    AREA_ACR: [17.9, 43.6, 109.0, 273.0, 662.0, 1250.0, 2430.0]
  missing: {USFLUX: 0.0, TOTUSJH: 0.0, TOTUSJZ: 0.0, ABSNJZH: 0.0, SAVNCPP: 0.0, 
      TOTPOT: 0.0, R_VALUE: 0.0, SHRGT45: 0.0, MEANGAM: 0.0, MEANGBT: 0.0, 
      MEANGBZ: 0.0, MEANGBH: 0.0, MEANJZH: 0.0, MEANJZD: 0.0, MEANALP: 1.0, 
      MEANPOT: 0.0, MEANSHR: 0.0013, AREA: 1.0, AREA_ACR: 0.0}
  flares_with_region: 0.87
input:
  sharp: [USFLUX, TOTUSJH, TOTUSJZ, ABSNJZH, SAVNCPP, TOTPOT, R_VALUE, MEANGAM, 
      MEANGBT, MEANGBZ, MEANGBH, MEANJZH, MEANJZD, MEANPOT, MEANSHR]
  flux: []
  steps: 60
  cadence: 12m
  min_present: 0.8
  max_age: 6h
preprocess:
- interpolate: {}
- arcsinh: {}
- zscore: {}
representation:
- vstat: {}
method: classifier
outputs:
- class: C1
  window: 0h-24h
  graph: C1_0h-24h.onnx
  calibration: {slope: 1.470628, intercept: -1.219644}
  disk: {slope: 1.314494, intercept: 1.639805}
- class: M1
  window: 0h-24h
  graph: M1_0h-24h.onnx
  calibration: {slope: 1.756926, intercept: -3.110766}
  disk: {slope: 0.73182, intercept: 0.357276}
- class: M5
  window: 0h-24h
  graph: M5_0h-24h.onnx
  calibration: {slope: 2.032432, intercept: -4.495435}
  disk: {slope: 0.733672, intercept: -0.148628}
- class: X1
  window: 0h-24h
  graph: X1_0h-24h.onnx
  calibration: {slope: 2.333187, intercept: -5.171644}
  disk: {slope: 0.688075, intercept: -0.512896}
