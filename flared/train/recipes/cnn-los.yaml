description: A small CNN on the line-of-sight field, with too little data to be relied on
method: cnn
architecture: small
class: C1
max_longitude: 60
input: {field: line-of-sight, size: 64}
schedule: {epochs: 40, learning_rate: 0.003}
augmentation: {polarity: true}
split: {validation_from: 2026-03-01, test_from: 2026-03-20}
