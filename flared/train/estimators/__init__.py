"""Estimators: fitted by scikit-learn, and exported as ONNX graphs."""
