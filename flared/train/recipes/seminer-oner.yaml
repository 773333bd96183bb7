description: SeMiner, OneR on the moments that Relief picks from two days of X-ray flux
input: {flux: [long], steps: 576, cadence: 5m}
preprocess: [log, interpolate]
representation: [ss, {relief: {keep: 192}}]
estimator: one-rule
windows: [24h-48h, 0h-24h]
