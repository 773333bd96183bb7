"""Steps that clean and scale windows of observations."""
