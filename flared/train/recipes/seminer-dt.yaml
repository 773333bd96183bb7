description: SeMiner, a decision tree on the moments that Relief picks from two days of X-ray flux
input: {flux: [long], steps: 576, cadence: 5m}
preprocess: [log, interpolate]
representation: [ss, {relief: {keep: 192}}]
estimator: {dt: {criterion: entropy, min_samples_leaf: 2}}
windows: [24h-48h, 0h-24h]
