format: 1
description: Flare rates and sizes from SHARP keywords, sunspot classes and 
  flare history
calibrated: true
trained_on: {start: '1996-08-01T04:00:00Z', end: '2024-01-01T00:00:00Z'}
unseen:
- {start: '2016-01-01T00:00:00Z', end: '2020-01-01T02:00:00Z'}
alert_thresholds:
  disk: {C1: 0.42, M5: 0.23, X1: 0.15}
  region: {C1: 0.41, M5: 0.15, X1: 0.15}
scores:
  held_out_from: '2014-02-22T18:00:00Z'
  disk C1: {bss: 0.672, auc: 0.964}
  disk M1: {bss: 0.35, auc: 0.874}
  disk M5: {bss: 0.123, auc: 0.861}
  disk X1: {bss: 0.011, auc: 0.85}
  region C1: {bss: 0.39, auc: 0.872}
  region M1: {bss: 0.258, auc: 0.909}
  region M5: {bss: 0.118, auc: 0.929}
  region X1: {bss: 0.022, auc: 0.933}
recipe:
  name: consensus
  description: Flare rates and sizes from SHARP keywords, sunspot classes and 
    flare history
  method: consensus
  region: {dispersion: 1.0, hidden: 6, ridge: 0.003, detail: 0.5}
  disk: {dispersion: 2.0, hidden: 4, ridge: 0.03, detail: 0.6}
training_inputs:
  quantiles:
    USFLUX: [2.35e+20, 8.59e+20, 2.11e+21, 5.75e+21, 1.42e+22, 2.89e+22, 
        5.42e+22]
    TOTUSJH: [18.3, 58.9, 138.0, 360.0, 918.0, 1900.0, 3630.0]
    TOTUSJZ: [397000000000.0, 1240000000000.0, 2880000000000.0, 7640000000000.0, 
        19100000000000.0, 39000000000000.0, 69900000000000.0]
    ABSNJZH: [0.47, 2.52, 7.48, 23.2, 73.9, 205.0, 522.0]
    SAVNCPP: [85600000000.0, 307000000000.0, 675000000000.0, 1650000000000.0, 
        3920000000000.0, 8130000000000.0, 20600000000000.0]
    TOTPOT: [9.59e+20, 3.46e+21, 9.64e+21, 3.68e+22, 1.72e+23, 4.01e+23, 
        1.07e+24]
    R_VALUE: [1.8, 2.28, 2.81, 3.46, 3.97, 4.4, 4.85]
    SHRGT45: [0.316, 1.49, 4.07, 12.1, 26.7, 40.1, 52.2]
    MEANGAM: [22.6, 25.7, 29.5, 35.1, 43.6, 50.9, 57.5]
    MEANGBT: [70.7, 83.2, 95.0, 111.0, 129.0, 140.0, 159.0]
    MEANGBZ: [72.5, 85.6, 97.2, 111.0, 129.0, 141.0, 159.0]
    MEANGBH: [27.7, 34.6, 41.6, 52.0, 62.5, 72.3, 86.5]
    MEANJZH: [0.000101, 0.000534, 0.00143, 0.00328, 0.00664, 0.0108, 0.0202]
    MEANJZD: [0.00791, 0.039, 0.101, 0.226, 0.432, 0.741, 1.36]
    MEANALP: [0.000476, 0.00211, 0.00587, 0.0112, 0.0172, 0.0302, 0.0453]
    MEANPOT: [1020.0, 1420.0, 1850.0, 3230.0, 6340.0, 10100.0, 15500.0]
    MEANSHR: [17.9, 20.7, 23.0, 27.2, 34.8, 41.4, 47.8]
    AREA_ACR: [18.3, 41.7, 96.1, 267.0, 690.0, 1290.0, 2160.0]
  missing: {USFLUX: 0.0, TOTUSJH: 0.0, TOTUSJZ: 0.0, ABSNJZH: 0.0, SAVNCPP: 0.0, 
      TOTPOT: 0.0, R_VALUE: 0.0, SHRGT45: 0.0, MEANGAM: 0.0, MEANGBT: 0.0, 
      MEANGBZ: 0.0, MEANGBH: 0.0, MEANJZH: 0.0, MEANJZD: 0.0, MEANALP: 0.985, 
      MEANPOT: 0.0, MEANSHR: 0.0013, AREA: 1.0, AREA_ACR: 0.0}
  flares_with_region: 0.7283
method: consensus
region:
  graph: region.onnx
  features: [field.USFLUX, field.TOTUSJH, field.TOTUSJZ, field.ABSNJZH, 
      field.SAVNCPP, field.TOTPOT, field.MEANPOT, field.R_VALUE, field.MEANGAM, 
      field.MEANGBT, field.MEANGBZ, field.MEANGBH, field.MEANSHR, 
      growth.USFLUX.2h, growth.USFLUX.6h, growth.USFLUX.24h, growth.USFLUX.45h, 
      growth.USFLUX.hourly, growth.TOTUSJH.2h, growth.TOTUSJH.6h, 
      growth.TOTUSJH.24h, growth.TOTUSJH.45h, growth.TOTUSJH.hourly, 
      growth.TOTPOT.2h, growth.TOTPOT.6h, growth.TOTPOT.24h, growth.TOTPOT.45h, 
      growth.TOTPOT.hourly, growth.ABSNJZH.2h, growth.ABSNJZH.6h, 
      growth.ABSNJZH.24h, growth.ABSNJZH.45h, growth.ABSNJZH.hourly, 
      growth.R_VALUE.2h, growth.R_VALUE.6h, growth.R_VALUE.24h, 
      growth.R_VALUE.45h, growth.R_VALUE.hourly, field.strong_neutral_line, 
      field.age, spots.area, spots.count, spots.extent, spots.age, 
      spot_growth.area, spot_growth.count, spots.zurich, spots.penumbra, 
      spots.compactness, magnetic_class.beta, magnetic_class.gamma, 
      magnetic_class.delta, position.foreshortening, position.latitude, 
      position.east_limb, position.gone_in_0.5d, position.gone_in_1.5d, 
      position.gone_in_2.5d, position.gone_in_5d, flares.small.6h, flares.c.6h, 
      flares.c5.6h, flares.m.6h, flares.power.6h, flares.likely_power.6h, 
      context.unnumbered.6h, flares.small.1d, flares.c.1d, flares.c5.1d, 
      flares.m.1d, flares.power.1d, flares.likely_power.1d, 
      context.unnumbered.1d, flares.small.4d, flares.c.4d, flares.c5.4d, 
      flares.m.4d, flares.power.4d, flares.likely_power.4d, 
      context.unnumbered.4d, flares.likely_power.90m, context.disk, 
      flares.for_how_long]
  dispersion: 1.0
disk:
  graph: disk.onnx
  features: [flares.c.4h, flares.c5.4h, flares.m.4h, flares.power.4h, 
      flares.fluence.4h, flares.unnumbered.4h, flares.size.4h, flares.c.12h, 
      flares.c5.12h, flares.m.12h, flares.power.12h, flares.fluence.12h, 
      flares.unnumbered.12h, flares.size.12h, flares.c.36h, flares.c5.36h, 
      flares.m.36h, flares.power.36h, flares.fluence.36h, flares.unnumbered.36h, 
      flares.size.36h, flares.c.4d, flares.c5.4d, flares.m.4d, flares.power.4d, 
      flares.fluence.4d, flares.unnumbered.4d, flares.size.4d, rotation.gone, 
      rotation.staying, rotation.arriving, background.1d, background.3d, 
      past.c.month, past.m.month, past.c.last_rotation, past.m.last_rotation, 
      past.c.far_side, past.m.far_side, regions.C1.0h-24h, regions.C1.48h-72h, 
      regions.M1.0h-24h, regions.M1.48h-72h, regions.X1.0h-24h, 
      regions.X1.48h-72h]
  dispersion: 2.0
