description: Flare rates and sizes from SHARP keywords, sunspot classes and flare history
method: consensus
region: {dispersion: 1.5}
disk: {dispersion: 3, hidden: 8, ridge: 0.002}
