description: SeMiner, naive Bayes on the moments that StarMiner picks from two days of X-ray flux
input: {flux: [long], steps: 576, cadence: 5m}
preprocess: [log, interpolate]
representation: [ss, {starminer: {keep: 192}}]
estimator: naive-bayes
windows: [24h-48h, 0h-24h]
