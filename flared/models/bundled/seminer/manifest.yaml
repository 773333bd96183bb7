format: 1
description: SeMiner, naive Bayes on the moments that Relief picks from two days
  of X-ray flux
calibrated: true
trained_on: {start: '2010-01-02T16:00:00Z', end: '2022-08-22T04:00:00Z'}
unseen:
- {start: '2011-01-08T05:00:00Z', end: '2013-04-09T19:00:00Z'}
- {start: '2014-01-31T19:00:00Z', end: '2022-01-02T19:00:00Z'}
alert_thresholds:
  disk: {C1: 0.57, M5: 0.19, X1: 0.13}
scores:
  held_out_from: '2022-01-07T14:00:00Z'
  disk C1: {bss: 0.198, auc: 0.855}
  disk M1: {bss: 0.162, auc: 0.775}
  disk M5: {bss: 0.066, auc: 0.817}
  disk X1: {bss: 0.039, auc: 0.824}
recipe:
  name: seminer
  description: SeMiner, naive Bayes on the moments that Relief picks from two 
    days of X-ray flux
  input:
    flux: [long]
    steps: 576
    cadence: 5m
  preprocess:
  - log: {}
  - interpolate: {}
  representation:
  - ss: {}
  - relief: {keep: 192}
  estimator:
    naive-bayes: {}
  windows: [24h-48h, 0h-24h]
training_inputs:
  quantiles:
    USFLUX: [2.11e+20, 7.75e+20, 2.22e+21, 6.25e+21, 1.57e+22, 2.88e+22, 
        5.87e+22]
    TOTUSJH: [16.7, 54.8, 149.0, 398.0, 980.0, 1940.0, 4070.0]
    TOTUSJZ: [368000000000.0, 1200000000000.0, 3130000000000.0, 8320000000000.0, 
        20300000000000.0, 40000000000000.0, 80100000000000.0]
    ABSNJZH: [0.486, 2.73, 8.37, 28.6, 86.9, 218.0, 630.0]
    SAVNCPP: [82100000000.0, 301000000000.0, 715000000000.0, 1830000000000.0, 
        4380000000000.0, 9440000000000.0, 26700000000000.0]
    TOTPOT: [7.2e+20, 3.03e+21, 1.05e+22, 4.87e+22, 1.76e+23, 4.3e+23, 1.1e+24]
    R_VALUE: [1.78, 2.29, 2.89, 3.55, 4.05, 4.44, 4.88]
    SHRGT45: [0.312, 1.65, 3.99, 13.5, 28.1, 41.8, 54.5]
    MEANGAM: [22.8, 26.2, 29.6, 35.6, 43.9, 51.7, 58.3]
    MEANGBT: [70.4, 82.4, 93.6, 109.0, 126.0, 140.0, 158.0]
    MEANGBZ: [73.1, 85.2, 95.8, 111.0, 127.0, 140.0, 160.0]
    MEANGBH: [28.1, 34.9, 41.7, 52.3, 62.0, 71.3, 84.6]
    MEANJZH: [0.000126, 0.000646, 0.00164, 0.00358, 0.0069, 0.0111, 0.0201]
    MEANJZD: [0.00718, 0.0353, 0.0916, 0.208, 0.424, 0.758, 1.43]
    MEANALP: [0.000614, 0.00269, 0.00556, 0.0116, 0.0177, 0.0279, 0.0463]
    MEANPOT: [996.0, 1430.0, 1850.0, 3540.0, 6670.0, 10500.0, 15100.0]
    MEANSHR: [17.6, 20.7, 23.0, 27.9, 35.5, 42.4, 48.9]
    AREA_ACR: [18.8, 46.6, 110.0, 273.0, 648.0, 1270.0, 2520.0]
  missing: {USFLUX: 0.0, TOTUSJH: 0.0, TOTUSJZ: 0.0, ABSNJZH: 0.0, SAVNCPP: 0.0, 
      TOTPOT: 0.0, R_VALUE: 0.0, SHRGT45: 0.0, MEANGAM: 0.0, MEANGBT: 0.0, 
      MEANGBZ: 0.0, MEANGBH: 0.0, MEANJZH: 0.0, MEANJZD: 0.0, MEANALP: 0.9938, 
      MEANPOT: 0.0, MEANSHR: 0.0014, AREA: 1.0, AREA_ACR: 0.0}
  flares_with_region: 0.8684
input:
  sharp: []
  flux: [long]
  steps: 576
  cadence: 5m
  min_present: 0.8
  max_age: 6h
preprocess:
- log: {}
- interpolate: {}
representation:
- ss: {}
- relief: {keep: 192}
method: classifier
outputs:
- class: C1
  window: 0h-24h
  graph: C1_0h-24h.onnx
  calibration: {slope: 1.574347, intercept: 0.453103}
- class: C1
  window: 24h-48h
  graph: C1_24h-48h.onnx
  calibration: {slope: 1.516383, intercept: 0.458935}
- class: M1
  window: 0h-24h
  graph: M1_0h-24h.onnx
  calibration: {slope: 1.570252, intercept: -1.68898}
- class: M1
  window: 24h-48h
  graph: M1_24h-48h.onnx
  calibration: {slope: 1.447918, intercept: -1.617888}
- class: M5
  window: 0h-24h
  graph: M5_0h-24h.onnx
  calibration: {slope: 1.621291, intercept: -3.132783}
- class: M5
  window: 24h-48h
  graph: M5_24h-48h.onnx
  calibration: {slope: 1.492892, intercept: -3.014568}
- class: X1
  window: 0h-24h
  graph: X1_0h-24h.onnx
  calibration: {slope: 2.023728, intercept: -4.143741}
- class: X1
  window: 24h-48h
  graph: X1_24h-48h.onnx
  calibration: {slope: 1.584632, intercept: -3.842285}
