description: A support vector machine on six statistics of 12 hours of each SHARP keyword
input:
  sharp: [USFLUX, TOTUSJH, TOTUSJZ, ABSNJZH, SAVNCPP, TOTPOT, R_VALUE, MEANGAM, MEANGBT, MEANGBZ,
    MEANGBH, MEANJZH, MEANJZD, MEANPOT, MEANSHR]
  steps: 60
preprocess: [interpolate, arcsinh, zscore]
representation: vstat
estimator: svm
sampling: {undersample: {limit: 750}}
