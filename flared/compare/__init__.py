"""The papers' experiments: sweeps of recipes, feature selection and SeMiner."""
