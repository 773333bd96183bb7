description: Flare rates and sizes from SHARP keywords, sunspot classes and flare history
method: consensus
region: {dispersion: 1, hidden: 6, ridge: 0.003, detail: 0.5}
disk: {dispersion: 2, hidden: 4, ridge: 0.03, detail: 0.6}
