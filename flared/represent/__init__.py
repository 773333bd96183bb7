"""Steps that turn windows into what an estimator reads."""
