description: A time series forest on 12 hours of SHARP keywords
input:
  sharp: [USFLUX, TOTUSJH, TOTUSJZ, ABSNJZH, SAVNCPP, TOTPOT, R_VALUE, MEANGAM, MEANGBT, MEANGBZ,
    MEANGBH, MEANJZH, MEANJZD, MEANPOT, MEANSHR]
  steps: 60
preprocess: [interpolate, arcsinh]
representation: intervals
estimator:
  # Leaves of ten keep the model small, and give finer probabilities than pure ones.
  tsf: {min_samples_leaf: 10}
sampling: {undersample: {limit: 1000}}
