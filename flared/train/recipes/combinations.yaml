# The papers' models of SHARP windows. A recipe with a file of its own replaces the one made here.
shared:
  input:
    sharp: [USFLUX, TOTUSJH, TOTUSJZ, ABSNJZH, SAVNCPP, TOTPOT, R_VALUE, MEANGAM, MEANGBT, MEANGBZ,
      MEANGBH, MEANJZH, MEANJZD, MEANPOT, MEANSHR]
    steps: 60
  preprocess: [interpolate, arcsinh, zscore]
  sampling: {undersample: {limit: 1000}}

# Each of these on each representation below, named as in svm-vlt.
estimators:
  svm: A support vector machine
  knn: Five nearest neighbours
  mlp: A multilayer perceptron
  lr: Logistic regression
  dt: A decision tree

representations:
  vlt:
    description: the last value of each SHARP keyword
    representation: vlt
  vstat:
    description: six statistics of 12 hours of each SHARP keyword
    representation: vstat
  vstatn:
    description: six statistics of each SHARP keyword, z-scored within its window
    preprocess: &per-instance [interpolate, {zscore: {by: instance}}]
    representation: vstat
  corgnd:
    description: the node degrees of the keywords' correlation graph
    preprocess: *per-instance
    representation: [correlation-graph, degrees]
  dsgnd:
    description: the node degrees of the keywords' distance graph
    preprocess: *per-instance
    representation: [distance-graph, degrees]
  corlap:
    description: the Laplacian eigenmap of the keywords' correlation graph
    preprocess: *per-instance
    representation: [correlation-graph, eigenmap]
  dslap:
    description: the Laplacian eigenmap of the keywords' distance graph
    preprocess: *per-instance
    representation: [distance-graph, eigenmap]
  corn2v:
    description: the Node2Vec embedding of the keywords' correlation graph
    preprocess: *per-instance
    representation: [correlation-graph, node2vec]
  dsn2v:
    description: the Node2Vec embedding of the keywords' distance graph
    preprocess: *per-instance
    representation: [distance-graph, node2vec]

others:
  st-ts:
    description: A rotation forest on the shapelet transform of 12 hours of SHARP keywords
    representation: shapelets
    estimator: rotation-forest
  rocket-ts:
    description: A ridge classifier on ROCKET's convolutions of 12 hours of SHARP keywords
    representation: rocket
    estimator: ridge
  minirocket-ts:
    description: A ridge classifier on MiniRocket's convolutions of 12 hours of SHARP keywords
    representation: minirocket
    estimator: ridge
  rf-ts:
    description: A random forest on every value in 12 hours of SHARP keywords
    estimator: rf
  lstm-ts:
    description: An LSTM network on 12 hours of SHARP keywords
    estimator: lstm
  rnn-ts:
    description: A recurrent network on 12 hours of SHARP keywords
    estimator: rnn
  gcn-cor:
    description: A graph convolutional network on the keywords' correlation graph
    preprocess: *per-instance
    representation: {correlation-graph: {attributes: true}}
    estimator: gcn
  gcn-ds:
    description: A graph convolutional network on the keywords' distance graph
    preprocess: *per-instance
    representation: {distance-graph: {attributes: true}}
    estimator: gcn
